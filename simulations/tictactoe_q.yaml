description: A Q-learner learns tic-tac-toe, and the whole game tree proves how good it is.
game: tictactoe
schedule: duel
agents: [q_learner]
