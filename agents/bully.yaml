chain: [bully]
