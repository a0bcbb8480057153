chain: [hard_go_by_majority]
