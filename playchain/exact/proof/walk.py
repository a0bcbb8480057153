"""The walk over every game that an agent can be led into."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from playchain.chain.blueprint import Blueprint, Entrant
from playchain.chain.kind import BEYOND_MOVES
from playchain.chain.records import END, RESIGN, START, TURN
from playchain.exact.proof.player import Memory, Player
from playchain.exact.proof.tree import MAX_POSITIONS, NotProvable, PartOfTree, Position, Tree, tree_of
from playchain.games.board import DRAW, ONGOING, BoardGame
from playchain.games.game import Game
from playchain.learning.freezing import frozen_values
from playchain.learning.q_table import is_indexed
from playchain.native import PlainArray

if TYPE_CHECKING:
    from playchain.driver import Driver

MAX_NODES = 2_000_000
_POSITIONS_WORTH_A_TIE = 5
"""The ways of breaking a tie double with each move in it, so in a large game they get a budget of their own."""


@dataclass(frozen=True)
class Proof:
    """One agent on one side. The chances are exact, against an opponent that picks any legal move as often."""

    agent: str
    side: str
    win: Fraction
    draw: Fraction
    loss: Fraction
    line: tuple[str, ...] | None
    """A shortest game that it loses, with both sides' moves. None if nobody can beat it."""
    best_without_losing: Fraction | None
    """The most that anyone can win on this side who never loses. None if this side can always be beaten."""
    best_accepting_losses: Fraction | None
    """Both are None where the game is too large to work them out."""

    @property
    def unbeatable(self) -> bool:
        return self.line is None

    def __str__(self) -> str:
        chances = f"wins {percent(self.win)}, draws {percent(self.draw)} and loses {percent(self.loss)}"
        verdict = "Nobody can beat it." if self.line is None else f"This game beats it: {' '.join(self.line)}"
        return f"{self.agent} as {self.side} {chances} against random. {verdict}"

    def as_json(self) -> dict[str, Any]:
        chances = {name: value for name, value in vars(self).items() if isinstance(value, Fraction)}
        return (
            vars(self)
            | {name: float(value) for name, value in chances.items()}
            | {"unbeatable": self.unbeatable, "line": self.line and list(self.line)}
            | {"fractions": {name: str(value) for name, value in chances.items() if value.denominator < 10**18}}
        )


def percent(chance: float | Fraction) -> str:
    """Only what never happens shows as 0%."""
    return "0%" if chance == 0 else "<0.01%" if chance < 0.00005 else f"{float(chance):.2%}"


def prove_entrant(
    entrant: Entrant, game: Game, side: int, *, exploring: bool = False, limit: int = MAX_POSITIONS
) -> Proof:
    """An agent as it is born. Give a table in `born_with`."""
    blueprint = Blueprint(entrant, game, None)
    return _prove(entrant, game, side, _copied(entrant, blueprint.newborn, exploring), limit)


def prove_individual(driver: "Driver", individual: int, side: int, *, exploring: bool = False) -> Proof:
    """An agent of a running model, as it stands. The agent itself is not touched."""
    population = driver.world.population
    entrant, game = population.blueprint(individual).entrant, driver.plan.game
    blueprint = Blueprint(entrant, game, None)
    values = _copied(entrant, blueprint.newborn, exploring)
    now = _copied(entrant, population.me(individual), exploring)
    values |= {name: now[name] for name in (*entrant.kind.globals, *entrant.kind.lasting_fields)}
    return _prove(entrant, game, side, values, MAX_POSITIONS)


def _copied(entrant: Entrant, me: Any, exploring: bool) -> dict[str, Any]:
    """Its globals and fields, with learning switched off, and for a learner exploration too unless it is wanted."""
    kind, values = entrant.kind, dict(entrant.values)
    for name in (*kind.globals, *kind.fields):
        if name in kind.layout.members:
            value = getattr(me, name)
            values[name] = np.array(value).view(PlainArray) if isinstance(value, np.ndarray) else value
    return values | frozen_values(kind, values, exploring=exploring)


def _prove(entrant: Entrant, game: Game, side: int, values: Mapping[str, Any], limit: int) -> Proof:
    if not isinstance(game, BoardGame):
        raise NotProvable(f"a proof walks the tree of a board game, which {game.name} is not.")
    if entrant.kind.is_worldly:
        raise NotProvable(f'"{entrant.name}" {BEYOND_MOVES}.')
    tree = _tree_for(entrant, game, limit)
    with closing(Player(entrant, game, side, values)) as player:
        if isinstance(tree, PartOfTree):
            player.spare_ways = limit // _POSITIONS_WORTH_A_TIE
        chances, line = _walk(tree, player)
        player.check_steady()
    perfect = Fraction(1) if chances[side] == 1 else None
    bests = (perfect, perfect) if isinstance(tree, PartOfTree) else tree.best[side]
    names = None if line is None else tuple("resign" if move == RESIGN else game.actions[0][move] for move in line)
    return Proof(entrant.name, game.players[side], chances[side], chances[DRAW], chances[1 - side], names, *bests)


def _tree_for(entrant: Entrant, game: BoardGame, limit: int) -> Tree | PartOfTree:
    """A table's best moves keep to a small part of a large game."""
    if not is_indexed(entrant):
        return tree_of(game.rules, limit)
    try:
        return tree_of(game.rules, limit)
    except NotProvable:
        return PartOfTree(game.rules)


def _walk(tree: Tree | PartOfTree, player: Player) -> tuple[list[Fraction], tuple[int, ...] | None]:
    """Carry the chance of being in each position forward, a move at a time, so the first loss met is a shortest."""
    positions = tree.positions
    started = player.ways(START, positions[0], player.fresh)
    level = {(0, memory): chance for (_, memory), chance in started.items()}
    lines: dict[tuple[int, Memory], tuple[int, ...]] = dict.fromkeys(level, ())
    ended, losing_line, nodes = [Fraction(0)] * ONGOING, None, 0
    while level:
        if isinstance(tree, PartOfTree):
            tree.open(number for number, _ in level)
        following: dict[tuple[int, Memory], Fraction] = {}
        following_lines: dict[tuple[int, Memory], tuple[int, ...]] = {}
        for (number, memory), chance in level.items():
            position = positions[number]
            for move, after, share in _moves(position, memory, chance, player):
                line = (*lines[number, memory], move)
                outcome = 1 - player.side if move == RESIGN else positions[position.after[move]].outcome
                if outcome == ONGOING:
                    node = position.after[move], after
                    following[node] = following[node] + share if node in following else share
                    following_lines.setdefault(node, line)
                    continue
                ended[outcome] += share
                losing_line = losing_line or (line if outcome == 1 - player.side else None)
                if move != RESIGN and player.kind.passes & END:  # to catch an agent that learns from the result
                    player.ways(END, positions[position.after[move]], after)
            if nodes + len(following) > MAX_NODES:
                raise NotProvable(f'"{player.entrant.name}" remembers too much of a game for all of them to be walked.')
        level, lines, nodes = following, following_lines, nodes + len(following)
    return ended, losing_line


def _moves(
    position: Position, memory: Memory, chance: Fraction, player: Player
) -> Iterator[tuple[int, Memory, Fraction]]:
    if position.turn % 2 == player.side:
        for (move, after), share in player.ways(TURN, position, memory).items():
            yield move, after, chance * share
    else:
        share = chance / len(position.after)
        for move in position.after:
            yield move, memory, share
