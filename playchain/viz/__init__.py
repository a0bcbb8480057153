"""Solara components over a `Simulation`, for Mesa's `SolaraViz`, a Solara app of your own, or a notebook."""

import warnings

# Solara finds fault with one of Mesa's own components as that is imported, and a user can do nothing about it.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", r".*mesa.visualization.*`use_state` found despite early return")
    from mesa.visualization.utils import force_update as refresh

from playchain.viz.components import Census, Chain, Plot, QTable, Ranking, RewardPlot, Shares, Space
from playchain.viz.parameters import model_params
from playchain.viz.world import World

__all__ = [
    "Census",
    "Chain",
    "Plot",
    "QTable",
    "Ranking",
    "RewardPlot",
    "Shares",
    "Space",
    "World",
    "model_params",
    "refresh",
]
