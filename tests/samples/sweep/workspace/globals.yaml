format: 1
episodes: 20
episode_length: 10
lookback: 1
noise: 0.05
opponent: moody
