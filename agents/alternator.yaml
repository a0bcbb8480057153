chain: [alternator]
