chain: [two_tits_for_tat]
