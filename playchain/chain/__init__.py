"""Behaviors, the chains that they form, and the memory of the agents that run them."""
