chain: [first_by_downing]
