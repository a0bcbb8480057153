description: How noise changes who wins the tournament of the classic strategies.
simulation: ipd_tournament
repetitions: 5
vary:
  noise: [0, 0.01, 0.02, 0.05, 0.1, 0.2]
maximize: mean_score
