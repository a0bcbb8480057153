description: Repeat d, d, c (Mittal and Deb 2009).
chain: [cycler]
globals: {cycle: ddc}
