description: One Q-learner trains on both sides until nobody can beat it, and the whole game tree proves it.
game: tictactoe
schedule: duel
agents: [q_learner]
globals:
  side: alternate
  episodes: 500000
  # A random opponent often misses its win, so a risk can pay. A dear loss makes every risk a bad bargain,
  loss_reward: -20
  # long exploration finds each risk, and a falling learning rate keeps a run of luck from hiding one.
  epsilon_decay: 0.000003
  learning_rate: 0.25
  learning_rate_decay: 0.000005
