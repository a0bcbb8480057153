description: How lookback and learning rate change what a Q-learner learns.
simulation: ipd_q
repetitions: 10
globals: {episodes: 500}
vary:
  lookback: [1, 2, 3]
  learning_rate: {linspace: [0.05, 0.5], samples: 10}
maximize: final_reward
curves: true
