chain: [minimax]
