description: Random, the Q-learner at several stages of its training, and minimax, each proved on both sides.
game: tictactoe
schedule: stages
agents: [q_learner]
globals:
  side: alternate
