chain: [slow_tit_for_two_tats]
