format: 1
episode_length: 4
tictactoe:
  epsilon: 1/4
