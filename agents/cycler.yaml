description: Repeat a sequence of c and d. cycler:cccd gives the sequence.
chain: [cycler]
argument: cycle
