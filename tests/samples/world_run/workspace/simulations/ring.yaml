schedule: activation
agents: {relay: 3}
globals: {grid_width: 3, grid_height: 3, steps: 10}
