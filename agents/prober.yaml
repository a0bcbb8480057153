chain: [prober]
