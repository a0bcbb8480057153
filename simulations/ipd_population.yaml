description: Five hundred agents, a fifth of them learners, are paired afresh at each step.
game: ipd
schedule: random_pairing
agents:
  tit_for_tat: 150
  win_stay_lose_shift: 100
  defector: 75
  cooperator: 50
  random: 25
  q_learner: 100
