description: Defect until the opponent defects three times running, then cooperate while it does (Ashlock and Ashlock 2006).
chain: [state_machine]
globals:
  machine:
    shut: {play: d, after_c: shut, after_d: one_knock}
    one_knock: {play: d, after_c: shut, after_d: two_knocks}
    two_knocks: {play: d, after_c: shut, after_d: open}
    open: {play: c, after_c: open, after_d: shut}
