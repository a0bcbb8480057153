chain: [prober2]
