description: Two Q-learners learn against each other. With repetitions, it counts how they end.
game: ipd
schedule: duel
agents: [q_learner, q_learner]
