description: Textbook Monte Carlo tree search, for any board game.
chain: [hex_uct]
