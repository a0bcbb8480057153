description: Take twice the opponent's gain over the punishment (Stewart and Plotkin 2012).
chain: [zero_determinant]
globals: {zd_phi: 1/9, zd_slope: 1/2, zd_baseline: punishment}
