"""Searches that know Hex."""
