"""Hex: a game against people or engines, the tutorial and the puzzles, all on one board component."""
