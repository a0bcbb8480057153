format: 1
simulation: meeting
vary:
  episode_length: {range: [1, 4]}
