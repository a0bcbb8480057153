# Settings for every simulation. `playchain check` shows what is in force; docs/globals.md lists them all.
format: 1

seed: 0
repetitions: 1          # runs with fresh agents; two or more give confidence intervals
episodes: 1000          # matches or games in a duel
opponent: tit_for_tat   # `playchain list` shows the choice

# Matches
episode_length: 100     # rounds in a match
noise: 0.0              # chance that a move is flipped before it is scored and seen
payoffs: {reward: 3, sucker: 0, temptation: 5, punishment: 1}

# The learner
lookback: 2             # the Q-table has 4 ^ lookback states
warm_up: random         # the moves made before there is enough history: random, cooperate or learned
learning_rate: 0.1
learning_rate_decay: 0.0
discount_factor: 0.95
epsilon: 1.0
epsilon_decay: 0.005    # epsilon is multiplied by 1 - epsilon_decay after each episode
epsilon_min: 0.0

# A section overrides the top level for its game.
hex:
  size: 11                  # from 2 to 19
  opening_rule: no_centre   # White moves first, but not in the centre; or swap, or free
  opponent: hex_mcts
  seconds: 1.0              # a search's time for each move
  level: expert             # of hex_mcts: beginner, casual, club, strong or expert

tictactoe:
  episodes: 300000
  opponent: random
  side: second          # first is X, second is O, or alternate
  discount_factor: 0.9
  epsilon_decay: 0.00002
  mode: training        # training, play (explores by play_epsilon) or optimized (0.01, and no learning)
  play_epsilon: 0.1
  win_reward: 1.0
  loss_reward: -1.0
  draw_reward: 0.5
  move_reward: -0.01
