description: Repeat c, c, d (Mittal and Deb 2009).
chain: [cycler]
globals: {cycle: ccd}
