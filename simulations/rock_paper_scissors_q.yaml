description: A Q-learner learns to beat an opponent that plays whatever beats its previous move.
game: rock_paper_scissors
schedule: duel
agents: [q_learner]
globals: {opponent: best_reply}
