description: The learner with Boltzmann exploration in place of epsilon.
agent: q_learner
use: {action: action_softmax}
