description: Chicken. Driving straight wins against one who swerves, and is ruin against one who does not.
actions: [swerve, straight]
payoffs:           # the row's payoff; the game is symmetric
  - [0, -1]
  - [1, -10]
