# Run it with: playchain run my_duel
format: 1
description: The bundled learner against my agent.
game: ipd
schedule: duel          # or round_robin, with more agents
agents: [q_learner, my_agent]
