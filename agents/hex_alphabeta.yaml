description: Alpha-beta for Hex. hex_alphabeta:EVALUATION takes shortest_path, resistance or connections.
chain: [hex_alphabeta]
argument: evaluation
