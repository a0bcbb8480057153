description: Tit for tat that defects on one cooperation in ten (Joss, in Axelrod 1980a).
chain: [memory_one]
globals: {vector: [0.9, 0, 0.9, 0], first_cooperation: 1}
