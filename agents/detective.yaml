chain: [detective]
