chain: [hard_prober]
