"""Which of a learner's rates it explores by."""

from collections.abc import Collection, Iterable

UNDECLARED = {"epsilon": 0.0, "play_epsilon": 0.0, "temperature": 0.0}
"""Copies of the first release's learning behaviors, in saved runs and in workspaces, declare nothing."""


def exploration_rates(rates: Iterable[str], declared: Collection[str]) -> list[str]:
    return [name for name in rates if name in declared or name in UNDECLARED]
