description: Take three times the opponent's gain over 1 (Press and Dyson 2012).
chain: [zero_determinant]
globals: {zd_phi: 3/26, zd_slope: 1/3, zd_baseline: 1}
