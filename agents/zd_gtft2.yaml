description: Bear twice the opponent's shortfall from the reward (Stewart and Plotkin 2012).
chain: [zero_determinant]
globals: {zd_phi: 1/4, zd_slope: 1/2, zd_baseline: reward}
