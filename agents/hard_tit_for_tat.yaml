chain: [hard_tit_for_tat]
