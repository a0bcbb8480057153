chain: [first_by_tullock]
