chain: [first_by_shubik]
