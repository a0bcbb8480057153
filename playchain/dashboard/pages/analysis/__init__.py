"""The first page: watch an agent learn a matrix game."""

from playchain.dashboard.pages.analysis.page import Analysis

__all__ = ["Analysis"]
