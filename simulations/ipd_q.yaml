description: A Q-learner learns the prisoner's dilemma against the global opponent.
game: ipd
schedule: duel
agents: [q_learner]
