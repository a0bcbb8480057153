format: 1
actions: [dove, hawk]
payoffs:
  - [[2, 2], [1, 4]]
  - [[4, 1], [-3, -3]]
