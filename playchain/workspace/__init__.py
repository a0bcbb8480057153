"""Finds, reads and validates a user's files and the bundled ones, and turns them into a plan for one simulation."""
