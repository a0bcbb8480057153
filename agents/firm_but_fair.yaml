description: Tit for tat that mostly cooperates after mutual defection (Frean 1994).
chain: [memory_one]
globals: {vector: [1, 0, 1, 2/3], first_cooperation: 1}
