description: Hex engines compared over a set of openings, each played from both sides.
game: hex
schedule: round_robin
agents: [hex_mcts, hex_uct, hex_alphabeta]
globals:
  seconds: 0.03
  steps: 4
  openings: [a2, a3, b1, c1]
