description: Stag hunt. The stag pays most, but only if both hunt it; the hare is safe.
actions: [stag, hare]
payoffs:           # the row's payoff; the game is symmetric
  - [4, 0]
  - [3, 3]
