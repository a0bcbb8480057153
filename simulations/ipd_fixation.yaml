description: How often one invader takes over a population, for each pair of five strategies.
game: ipd
schedule: fixation
agents: [cooperator, defector, tit_for_tat, win_stay_lose_shift, alternator]
