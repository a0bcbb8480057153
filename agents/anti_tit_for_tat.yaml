chain: [anti_tit_for_tat]
