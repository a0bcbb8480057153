description: Bear twice the opponent's shortfall from 3 (Kuhn 2017).
chain: [zero_determinant]
globals: {zd_phi: 1/8, zd_slope: 1/2, zd_baseline: 3}
