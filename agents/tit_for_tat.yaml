chain: [tit_for_tat]
