description: Cooperators and defectors on a torus copy their best neighbour (Nowak and May 1992).
game: ipd
schedule: spatial
agents:
  cooperator: 90
  defector: 10
globals:
  grid_width: 200
  grid_height: 200
  self_play: true
  episode_length: 1
  payoffs: {reward: 1, sucker: 0, temptation: 1.9, punishment: 0}
