chain: [first_by_graaskamp]
