"""What an opponent has been seen to read of a match so far. Two pasts that agree on that much are one state."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from playchain.chain.records import NO_MOVE

OWN, OTHER = 0, 1
USUAL_WINDOW = 3


new_tuple: Any = tuple.__new__
"""Makes a named tuple in half the time of its own constructor."""


class NoCeiling(Exception):
    """The text says why, and follows the opponent's name."""


class Mind(NamedTuple):
    """What an agent carries from one pass to the next, apart from the moves played."""

    fields: bytes
    chain: int
    meant: int = NO_MOVE


class Past(NamedTuple):
    """The match so far, from the opponent's side. A move is a character: `chr` of its number.

    In a group, a character of `theirs` stands for the moves of all the others.
    """

    mine: str = ""
    theirs: str = ""
    score: float = 0.0
    their_score: float = 0.0

    def moves(self, side: int) -> str:
        return self.theirs if side == OTHER else self.mine


class Reads:
    """It starts with nothing, and widens whenever a behavior reads what it does not cover."""

    def __init__(self, actions: int, window: int = USUAL_WINDOW) -> None:
        """An index from a history's start may mean a recent round or an early one.

        Up to `window` rounds back it is taken for the first. A wrong guess costs states, but never exactness.
        """
        self.actions, self.window = actions, window
        self._later_moves = "".join(map(chr, range(1, actions)))
        self.depths = [0, 0]
        self.pinned: tuple[list[int], list[int]] = [], []
        self.counted: list[int] = []
        self.flags: set[str] = set()
        self.widened = False

    def note_recent(self, side: int, depth: int) -> None:
        if depth > self.depths[side]:
            self.depths[side], self.widened = depth, True

    def note_place(self, side: int, place: int, rounds: int) -> None:
        """A move was read by its distance from the start."""
        back = rounds - place
        if back <= self.depths[side] or place in self.pinned[side]:
            return
        if back > max(place, self.window):
            self.pinned[side].append(place)
            self.widened = True
        else:
            self.note_recent(side, back)

    def note_counts(self, side: int) -> None:
        if side not in self.counted:
            self.counted.append(side)
            self.widened = True

    def note_length(self) -> None:
        """That of a history from its start. The round is always part of a ceiling's state."""

    def note(self, name: str) -> None:
        """One of "meant", "score" and "their_score"."""
        if name not in self.flags:
            self.flags.add(name)
            self.widened = True

    def key(self, mind: Mind, past: Past) -> Hashable:
        """The next round's key follows from this one and the moves, which is what makes merging on it exact."""
        own, other = self.depths
        key: tuple[Hashable, ...] = (mind.fields, mind.chain, own and past.mine[-own:], other and past.theirs[-other:])
        if self.pinned[OWN] or self.pinned[OTHER]:
            for side in (OWN, OTHER):
                key += tuple(past.moves(side)[place : place + 1] for place in self.pinned[side])
        for side in self.counted:
            key += tuple(map(past.moves(side).count, self._later_moves))
        for name in self.flags:
            key += (mind.meant if name == "meant" else getattr(past, name),)
        return key
