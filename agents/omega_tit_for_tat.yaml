chain: [omega_tit_for_tat]
