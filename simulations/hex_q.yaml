description: A Q-learner learns Hex on 3x3, with the same behaviors that learn tic-tac-toe.
game: hex
schedule: duel
agents: [q_learner, random]
globals:
  size: 3
  episodes: 50000
  epsilon_decay: 0.0002
