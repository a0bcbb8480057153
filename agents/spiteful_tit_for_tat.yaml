chain: [spiteful_tit_for_tat]
