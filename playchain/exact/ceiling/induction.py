"""The best total against one opponent: list what a player can know in each round, then work back from the last."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from playchain.base.garbage import collector_paused
from playchain.chain.blueprint import Entrant
from playchain.exact.ceiling.opponent import Opponent
from playchain.exact.ceiling.reads import Mind, NoCeiling, Past, Reads, new_tuple
from playchain.games.matrix import MatrixGame

MAX_STATES = 200_000
"""Over all rounds."""
MAX_ROUNDS = 30_000
MAX_WIDE_OUTCOMES = 5_000_000
"""Pairs of moves over all rounds. With up to `_FEW_ACTIONS`, the limit on states is enough."""
_FEW_ACTIONS = 16
NEGLIGIBLE_TAIL = 1e-12
"""A match that ends by chance is followed until it is this unlikely to be going on."""
_CHANCE_DIGITS = 12
_REPEATED_ROUNDS = 64

Minds = dict[Mind, float]


class Belief(NamedTuple):
    """What a player can know: the moves played, and the chance of each state of mind that they leave possible."""

    past: Past
    minds: Minds


class Layer(NamedTuple):
    """One round. An edge is a belief, and one of the moves that the opponent can play from it."""

    beliefs: list[int]
    moves: list[int]
    chances: list[float]
    children: list[int]
    """For each edge and each of the player's moves, a belief of the next round."""


class TooManyStates(NoCeiling):
    def __init__(self) -> None:
        super().__init__(f"can reach too many states (the limit is {MAX_STATES:,}, over all rounds)")


def best_total(entrant: Entrant, game: MatrixGame, side: int) -> float:
    """For a player on `side`. Raises NoCeiling."""
    actions = max(map(len, game.actions))
    reads = Reads(actions)
    try:
        return Induction(entrant, game, side, reads).solve()
    except TooManyStates:
        if not any(reads.pinned):
            raise
    return Induction(entrant, game, side, Reads(actions, window=MAX_ROUNDS)).solve()


class Induction:
    def __init__(self, entrant: Entrant, game: MatrixGame, side: int, reads: Reads) -> None:
        self.reads, self.opponent = reads, Opponent(entrant, game, 1 - side, reads)
        self.payoffs = game.payoffs[side]
        self.own_noise, their_noise = (noise_matrix(count, game.settings["noise"]) for count in self.payoffs.shape)
        self.played_as = [[(move, chance) for move, chance in enumerate(row) if chance] for row in their_noise.tolist()]
        # By the opponent's move and then the player's: the player's move as a character, and each side's payoff.
        self.outcomes = [
            list(zip(map(chr, range(len(own))), theirs, own, strict=True))
            for theirs, own in zip(game.payoffs[1 - side].tolist(), self.payoffs.T.tolist(), strict=True)
        ]
        self.going_on, self.rounds = 1.0 - game.settings["end_probability"], horizon(game)
        self.states_listed = 0
        # A state has an edge for each move and, with noise, for each pair of moves.
        edges = self.payoffs.size / _FEW_ACTIONS if game.settings["noise"] else len(self.payoffs)
        self.weight = math.ceil(edges / _FEW_ACTIONS)

    @collector_paused()
    def solve(self) -> float:
        while (layers := self._list_rounds()) is None:
            self.reads.widened = False
        self.opponent.check_unchanged()
        values = np.zeros(1)
        for layer in reversed(layers):
            values = self._values_before(layer, values)
        return float(values[0])

    def _list_rounds(self) -> list[Layer] | None:
        """None if the opponent read more than was thought, so that states may have been merged wrongly."""
        beliefs, layers = [Belief(Past(), self.opponent.start())], []
        for number in range(self.rounds):
            width = sum(len(belief.minds) for belief in beliefs) * self.weight
            # States seldom grow fewer as a match goes on, so a hopeless case is known early.
            if self.states_listed + width * (self.rounds - number) > MAX_STATES:
                raise TooManyStates
            self.states_listed += width
            if number < _REPEATED_ROUNDS:
                self._check_repeatable(beliefs[-1])
            layer, beliefs = self._next_round(beliefs, is_last=number + 1 == self.rounds)
            if self.reads.widened:
                return None
            layers.append(layer)
            pairs = min(len(layer.children), len(layers[max(number - 1, 0)].children)) * (self.rounds - number - 1)
            if max(self.payoffs.shape) > _FEW_ACTIONS and pairs > MAX_WIDE_OUTCOMES:
                raise NoCeiling(
                    f"has too many pairs of moves to follow (the limit is {MAX_WIDE_OUTCOMES:,}, over all rounds)"
                )
        return layers

    def _next_round(self, beliefs: list[Belief], is_last: bool) -> tuple[Layer, list[Belief]]:
        layer = Layer([], [], [], [])
        following: list[Belief] = []
        numbers: dict[Hashable, int] = {}
        key_of, add_child = self.reads.key, layer.children.append
        for number, belief in enumerate(beliefs):
            mine, theirs, score, their_score = belief.past
            for move, minds in self._minds_by_move(belief).items():
                first, is_mixed = next(iter(minds)), len(minds) > 1
                sure = {first: 1.0}  # as is usual, and then there is nothing to merge
                layer.beliefs.append(number)
                layer.moves.append(move)
                layer.chances.append(sum(minds.values()))
                played = mine + chr(move)
                for reply, payoff, their_payoff in self.outcomes[move]:
                    past = new_tuple(Past, (played, theirs + reply, score + payoff, their_score + their_payoff))
                    if is_last:
                        key, merged = None, minds
                    else:
                        key, merged = self._merged(minds, past) if is_mixed else (key_of(first, past), sure)
                    add_child(child := numbers.setdefault(key, len(following)))
                    if child == len(following):
                        following.append(new_tuple(Belief, (past, merged)))
            if self.opponent.passes_run > 4 * MAX_STATES or len(following) * self.weight > MAX_STATES:
                raise TooManyStates
        return layer, following

    def _minds_by_move(self, belief: Belief) -> dict[int, Minds]:
        """The player sees only the move as played, so all that leads to one move stays together."""
        by_move: dict[int, Minds] = {}
        for mind, weight in belief.minds.items():
            for after, chance in self.opponent.turn(mind, belief.past).items():
                for move, noise in self.played_as[after.meant]:
                    minds = by_move.setdefault(move, {})
                    minds[after] = minds.get(after, 0.0) + weight * chance * noise
        return by_move

    def _merged(self, minds: Minds, past: Past) -> tuple[Hashable, Minds]:
        """A belief's key, and its chances scaled to add up to 1."""
        if len(minds) > 1 and (total := sum(minds.values())):
            alike: dict[Hashable, Mind] = {}
            merged: Minds = {}
            for mind, weight in minds.items():
                first = alike.setdefault(self.reads.key(mind, past), mind)
                merged[first] = merged.get(first, 0.0) + weight / total
            if len(merged) > 1:
                # Significant digits, since later evidence can make much of a tiny chance.
                return frozenset((key, f"{merged[mind]:.{_CHANCE_DIGITS}e}") for key, mind in alike.items()), merged
        mind = next(iter(minds))
        return self.reads.key(mind, past), {mind: 1.0}

    def _values_before(self, layer: Layer, later: np.ndarray) -> np.ndarray:
        children = np.array(layer.children).reshape(len(layer.moves), -1)
        by_edge = (self.payoffs.T[layer.moves] + self.going_on * later[children]) * np.array(layer.chances)[:, None]
        as_played = np.zeros((layer.beliefs[-1] + 1, len(self.payoffs)))
        np.add.at(as_played, layer.beliefs, by_edge)
        return np.asarray((as_played @ self.own_noise).max(axis=1))

    def _check_repeatable(self, belief: Belief) -> None:
        mind = next(iter(belief.minds))
        if self.opponent.turn(mind, belief.past) != self.opponent.turn(mind, belief.past):
            raise NoCeiling("plays differently from one state twice, so it depends on more than me and ctx")


def noise_matrix(actions: int, noise: float) -> np.ndarray:
    """The chance of each move as played, for each move as meant."""
    return np.where(np.eye(actions, dtype=bool), 1.0 - noise, noise / (actions - 1))


def horizon(game: MatrixGame) -> int:
    ending, rounds = game.settings["end_probability"], game.settings["episode_length"]
    if ending:
        rounds = 1 if ending == 1 else math.log(NEGLIGIBLE_TAIL) / math.log1p(-ending)
    if rounds > MAX_ROUNDS:
        raise NoCeiling(f"would have to be followed for too many rounds (the limit is {MAX_ROUNDS:,})")
    return math.ceil(rounds)
