description: Eight strategies in an endless population, each growing with its score.
game: ipd
schedule: replicator
agents: [cooperator, defector, tit_for_tat, grudger, win_stay_lose_shift, generous_tit_for_tat, random, prober]
