description: A Moran process of twenty agents, until one of five strategies has taken over.
game: ipd
schedule: moran
agents:
  cooperator: 4
  defector: 4
  tit_for_tat: 4
  grudger: 4
  random: 4
