format: 1
description: Evolved from state_machine against 1 opponent, with seed 0.
chain: [state_machine]
globals:
  machine:
    s0: {play: d, after_c: s0, after_d: s0}
