chain: [generous_tit_for_tat]
