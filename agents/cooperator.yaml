chain: [cooperator]
