description: The iterated prisoner's dilemma, scored by the global payoffs.
actions: [c, d]
