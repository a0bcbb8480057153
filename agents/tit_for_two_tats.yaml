chain: [tit_for_two_tats]
