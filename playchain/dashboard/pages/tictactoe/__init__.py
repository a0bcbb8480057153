"""Tic-tac-toe: a game against the learner or minimax, and a page that compares how the two think."""
