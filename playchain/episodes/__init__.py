"""Agents in memory, and the loops that play their episodes. Each loop runs compiled, or as it stands in Python."""
