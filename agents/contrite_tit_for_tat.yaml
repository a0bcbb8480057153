chain: [contrite_tit_for_tat]
