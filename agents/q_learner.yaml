description: Learns by Q-learning, exploring by epsilon. q_learner:FILE starts from a saved table.
chain: [reward, strategy_q]
argument: q_table
