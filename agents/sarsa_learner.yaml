description: The learner with SARSA in place of Q-learning.
agent: q_learner
use: {update_q: update_sarsa}
