chain: [collective_strategy]
