description: A Q-learner learns chicken against the global opponent, for whom c is to swerve.
game: chicken
schedule: duel
agents: [q_learner]
