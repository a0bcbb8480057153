chain: [suspicious_tit_for_tat]
