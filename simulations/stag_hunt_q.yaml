description: A Q-learner learns the stag hunt against the global opponent, for whom c is the stag.
game: stag_hunt
schedule: duel
agents: [q_learner]
