description: Rock-paper-scissors. Each action beats the one before it.
actions: [rock, paper, scissors]
payoffs:           # the row's payoff; the game is symmetric
  - [0, -1, 1]
  - [1, 0, -1]
  - [-1, 1, 0]
