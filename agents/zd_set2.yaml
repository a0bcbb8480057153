description: Hold the opponent to 2 a round, whatever it does (Kuhn 2017).
chain: [zero_determinant]
globals: {zd_phi: 1/4, zd_slope: 0, zd_baseline: 2}
