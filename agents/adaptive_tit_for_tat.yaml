chain: [adaptive_tit_for_tat]
