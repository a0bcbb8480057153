format: 1
game: hawk_dove
schedule: duel
agents:
  - hawk
  - {chain: [cooperator], name: dove}
globals: {episodes: 1}
