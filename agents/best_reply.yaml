chain: [best_reply]
