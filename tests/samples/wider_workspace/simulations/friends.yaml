schedule: spatial
agents: [cooperator, defector]
globals: {space: friends.csv, weights: true, placement: [cooperator, defector, cooperator], episode_length: 1, steps: 1}
