"""Many agents at once: a tournament, evolution, and a grid."""

from playchain.dashboard.pages.population.page import Population

__all__ = ["Population"]
