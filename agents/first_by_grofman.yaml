description: Cooperate after equal moves, and otherwise two times in seven (Grofman, in Axelrod 1980a).
chain: [memory_one]
globals: {vector: [1, 2/7, 2/7, 1], first_cooperation: 1}
