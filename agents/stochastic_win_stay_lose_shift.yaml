description: Win-stay lose-shift that errs one time in twenty (Amaral et al. 2016).
chain: [memory_one]
globals: {vector: [0.95, 0.05, 0.05, 0.95], first_cooperation: 1}
