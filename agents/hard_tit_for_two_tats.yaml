chain: [hard_tit_for_two_tats]
