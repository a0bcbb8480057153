chain: [grudger]
