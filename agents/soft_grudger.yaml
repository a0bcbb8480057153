chain: [soft_grudger]
