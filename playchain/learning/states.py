"""How a learner's states and actions are numbered, and what they are called in files and on screen."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from playchain.games.board import BoardGame
from playchain.games.game import Game

# Larger powers are refused all the same, and would take long to work out.
_LARGEST_EXPONENT = 1000


class StateSpace:
    count: int
    actions: tuple[str, ...]
    """The keys of a state's actions in a file."""
    example: str
    facts: Mapping[str, Any] = {}
    """What saved tables and runs keep of it, as JSON."""

    def name(self, state: int) -> str:
        raise NotImplementedError

    def index(self, name: str) -> int:
        """Raises ValueError for what is not the name of a state."""
        raise NotImplementedError

    def legal(self, state: int) -> list[int]:
        return list(range(len(self.actions)))


class HistoryStates(StateSpace):
    """The last `lookback` rounds, oldest first, each as one digit: "cc,cd".

    A round is the learner's own move and then the others' in the order of their seats, or else their total.
    With `short` the shorter histories at a match's start follow the full ones, shortest first.
    """

    def __init__(self, game: Game, lookback: int, short: bool) -> None:
        own, self.seats = game.actions[0], game.seats
        self.by_total = self.seats > 2 and getattr(game, "by_total", False)
        self.lookback, self.short, self.facts = lookback, short, {"lookback": lookback}
        if self.seats != 2:
            self.facts |= {"players": self.seats, "by_total": self.by_total}
        self.actions = own if len(set(game.actions)) == 1 else tuple(map(str, range(max(map(len, game.actions)))))
        totals = tuple(map(str, range((self.seats - 1) * (len(self.actions) - 1) + 1)))
        self._parts = [self.actions, totals] if self.by_total else [self.actions] * self.seats
        self._joint = "+" if self.by_total else "" if all(len(name) == 1 for name in self.actions) else "-"
        self.base = math.prod(map(len, self._parts))
        """How many different rounds there are."""
        self.full = self.base ** min(lookback, _LARGEST_EXPONENT)
        self.count = self.full + ((self.full - 1) // (self.base - 1) if short else 0)

    @property
    def example(self) -> str:  # type: ignore[override]
        return self.name(min(1, self.full - 1))

    @property
    def outcomes(self) -> list[str]:
        """The name of each round, by its digit."""
        return [self._joint.join(parts) for parts in product(*self._parts)]

    def outcome(self, moves: Any, seat: int) -> Any:
        """A round's digit for the learner in this seat. The last axis of `moves` is the seat."""
        by_seat = list(np.moveaxis(moves, -1, 0))
        digit = by_seat.pop(seat)
        for part, move in zip(self._parts[1:], [sum(by_seat)] if self.by_total else by_seat, strict=True):
            digit = digit * len(part) + move
        return digit

    def following(self, state: Any, moves: Any, seat: int) -> Any:
        """The state that a round leads to from one with a full history. It takes arrays too."""
        if not self.lookback:
            return state * 0
        return (state * self.base + self.outcome(moves, seat)) % self.full

    def rounds(self, state: int) -> list[int]:
        """The outcomes that a state stands for."""
        base, length = self.base, self.lookback
        if state >= self.full:
            state, length = state - self.full, 0
            while state >= base**length:
                state, length = state - base**length, length + 1
        return [state // base**back % base for back in reversed(range(length))]

    def after(self, rounds: list[int]) -> int:
        """The state after these outcomes."""
        base, recent = self.base, rounds[max(len(rounds) - self.lookback, 0) :]
        state = sum(outcome * base**back for back, outcome in enumerate(reversed(recent)))
        return state if len(recent) == self.lookback else self.full + (base ** len(recent) - 1) // (base - 1) + state

    def name(self, state: int) -> str:
        return ",".join(map(self._round_name, self.rounds(state))) or self._no_history

    def index(self, name: str) -> int:
        rounds = [] if name == self._no_history else [self._round_named(part.strip()) for part in name.split(",")]
        if len(rounds) > self.lookback or (len(rounds) < self.lookback and not self.short):
            raise ValueError(name)
        return self.after(rounds)

    def _round_name(self, digit: int) -> str:
        names = []
        for part in reversed(self._parts):
            digit, move = divmod(digit, len(part))
            names.append(part[move])
        return self._joint.join(reversed(names))

    def _round_named(self, name: str) -> int:
        for digit in self._readings(name.split(self._joint) if self._joint else list(name), 0, 0):
            return digit
        raise ValueError(name)

    def _readings(self, pieces: Sequence[str], place: int, digit: int) -> Iterator[int]:
        """An action's name may itself hold the sign that joins the names, as "-1" does."""
        if place == len(self._parts):
            yield from () if pieces else (digit,)
            return
        part = self._parts[place]
        for taken in range(1, len(pieces) + 1):
            if (name := self._joint.join(pieces[:taken])) in part:
                yield from self._readings(pieces[taken:], place + 1, digit * len(part) + part.index(name))

    @property
    def _no_history(self) -> str:
        return "start" if self.lookback else "any"


def legend_for(facts: Mapping[str, Any]) -> str:
    """How to read the names of a space's states, if that needs saying."""
    others = " + the others' total" if facts.get("by_total") else " first"
    return f"A state is the last rounds, oldest first, each with its own move{others}." if facts.get("lookback") else ""


class BoardStates(StateSpace):
    """The board's cells as the digits of one number: "102010020"."""

    def __init__(self, game: BoardGame) -> None:
        self.rules = rules = game.rules
        self.count = rules.marks ** min(rules.cells, _LARGEST_EXPONENT)
        self.actions = tuple(map(str, range(rules.moves)))
        self._joint = "" if rules.marks <= 10 else ","
        self.example = self._joint.join(map(str, rules.start[: rules.cells]))

    def cells(self, state: int) -> list[int]:
        marks = self.rules.marks
        return [state // marks**place % marks for place in reversed(range(self.rules.cells))]

    def cells_of(self, states: Sequence[int]) -> np.ndarray:
        """[state, cell]"""
        left = np.array(states, dtype=np.int64 if self.count < 2**63 else object)
        cells = np.zeros((len(states), self.rules.cells), dtype=np.int8)
        for cell in reversed(range(self.rules.cells)):
            cells[:, cell], left = left % self.rules.marks, left // self.rules.marks
        return cells

    def of_board(self, board: Any) -> int:
        state = 0
        for mark in board[: self.rules.cells]:
            state = state * self.rules.marks + int(mark)
        return state

    def name(self, state: int) -> str:
        return self._joint.join(map(str, self.cells(state)))

    def index(self, name: str) -> int:
        if not self._joint and len(name) == self.rules.cells <= _LARGEST_EXPONENT and name.isdigit():
            return int(name, self.rules.marks)  # the same, but a large table is read sooner
        cells = [int(part) for part in (name.split(",") if self._joint else name)]
        if len(cells) != self.rules.cells or not all(0 <= mark < self.rules.marks for mark in cells):
            raise ValueError(name)
        return self.of_board(cells)

    def legal(self, state: int) -> list[int]:
        """A state does not say who is to move, so these are the moves open to either player."""
        rules = self.rules
        board = np.array([*self.cells(state), *rules.start[rules.cells :]], dtype=np.int8)
        return [move for move in range(rules.moves) if rules.legal(board, 0, move) or rules.legal(board, 1, move)]


class NumberedStates(StateSpace):
    """States and actions that go by their numbers."""

    def __init__(self, count: int, actions: int) -> None:
        self.count, self.actions, self.example = count, tuple(map(str, range(actions))), "0"

    def name(self, state: int) -> str:
        return str(state)

    def index(self, name: str) -> int:
        if not 0 <= int(name) < self.count:
            raise ValueError(name)
        return int(name)


@dataclass(frozen=True)
class States:
    """As the first length of a learner's table, it declares what the rows stand for."""

    space: Callable[[Mapping[str, Any], Game], StateSpace]

    def __call__(self, settings: Mapping[str, Any], game: Game) -> int:
        return self.space(settings, game).count


def state_space(game: Game, settings: Mapping[str, Any]) -> StateSpace:
    """That of the bundled learner, and of a table which declares no `States`."""
    if isinstance(game, BoardGame):
        return BoardStates(game)
    return HistoryStates(game, settings["lookback"], short=settings.get("warm_up") == "learned")
