chain: [go_by_majority]
