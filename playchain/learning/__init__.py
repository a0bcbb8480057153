"""Q-tables as values: taken from agents, read as policies, and kept in files."""
