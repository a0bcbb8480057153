# An agent is a chain of behaviors, run left to right on each turn.
format: 1
chain: [my_strategy]
# Values given here hold for this agent, whatever globals.yaml says.
# globals: {patience: 5}
