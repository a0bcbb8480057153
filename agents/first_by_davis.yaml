chain: [first_by_davis]
