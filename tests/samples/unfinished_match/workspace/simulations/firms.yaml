game: market
schedule: group
agents: [q_learner]
globals: {lookback: 1, episodes: 4, episode_length: 5}
