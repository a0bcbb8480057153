description: The strong Hex engine. hex_mcts:LEVEL plays as a beginner, casual, club, strong or expert.
chain: [hex_mcts]
argument: level
