chain: [prober3]
