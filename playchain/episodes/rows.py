"""Played episodes as a table, with a row for each side of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from playchain.base.tables import Labels, Table, labels_of
from playchain.chain.blueprint import Blueprint
from playchain.episodes.batches import Played
from playchain.episodes.population import Population
from playchain.games.board import BoardGame
from playchain.games.game import Game
from playchain.games.matrix import MatrixGame
from playchain.games.stage import StageGame

RESULTS = ("loss", "draw", "win")
MAX_COUNTED_ACTIONS = 16


class Members(NamedTuple):
    """All that rows need of a population, as it was when they were played."""

    types: np.ndarray
    blueprint_numbers: np.ndarray
    blueprints: list[Blueprint]


def counts_outcomes(game: Game) -> bool:
    """Has its table a column for each pair of moves?"""
    return isinstance(game, MatrixGame) and max(game.counts) <= (2 if game.numbered else MAX_COUNTED_ACTIONS)


def episode_rows(played: Played, game: Game, population: Population | Members, names: list[str]) -> Table:
    types, seats = population.types.take(played.pairs).astype(np.int32), game.seats
    table: Table = {
        "repetition": _for_each_seat(played.repetitions, seats),
        "episode": _for_each_seat(played.steps, seats),
        "agent": Labels(types.ravel(), names),
        **({"opponent": Labels(_from_the_other_side(types), names)} if seats == 2 else {}),
        "side": np.frombuffer(bytearray(np.arange(seats, dtype=np.int8)) * len(types), np.int8),
        "reward": played.scores.ravel(),
        **({"opponent_reward": _from_the_other_side(played.scores)} if seats == 2 else {}),
        "rounds": played.rounds.ravel(),
    }
    if not isinstance(game, StageGame):
        table["result"] = Labels(played.results.ravel() + 1, RESULTS)
    elif counts_outcomes(game):
        table |= _outcome_counts(played, game)
    for name, sums in (("cooperation_rate", played.first_actions), ("mean_action", played.action_sums)):
        if sums.shape[1]:
            table[name] = (sums / played.rounds).ravel()
    if played.moves.shape[2]:
        table["moves"] = _moves(played, game)
    return _rates(played, population, table)


def outcome_names(actions: Sequence[Sequence[str]]) -> list[str]:
    """Own move first. Where the sides' moves have different names, they go by the first side's move first."""
    own, other = actions
    joint = "" if all(len(name) == 1 for name in (*own, *other)) else "-"
    return [mine + joint + theirs for mine in own for theirs in other]


def _for_each_seat(by_episode: np.ndarray, seats: int) -> np.ndarray:
    return _interleaved(by_episode, by_episode) if seats == 2 else by_episode.repeat(seats)


def _from_the_other_side(by_side: np.ndarray) -> np.ndarray:
    return _interleaved(by_side[:, 1], by_side[:, 0])


def _interleaved(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    rows = np.empty(2 * len(firsts), dtype=firsts.dtype)
    rows[0::2], rows[1::2] = firsts, seconds
    return rows


def _outcome_counts(played: Played, game: StageGame) -> Table:
    counts, table = played.counts, {}
    mirrored = counts.transpose(0, 2, 1) if game.actions[0] == game.actions[1] else counts
    if counts.shape[1:] == (2, 2):
        first_moves = _interleaved(counts[:, 0, 0] + counts[:, 0, 1], counts[:, 0, 0] + counts[:, 1, 0])
        table["cooperation_rate"] = first_moves / played.rounds.ravel()
    for name, (mine, theirs) in zip(outcome_names(game.actions), np.ndindex(counts.shape[1:]), strict=True):
        table[name] = _interleaved(counts[:, mine, theirs], mirrored[:, mine, theirs])
    return table


def _moves(played: Played, game: Game) -> Labels:
    """A side's own moves in a matrix game, and the whole game on a board."""
    texts = []
    for moves, rounds in zip(played.moves, played.rounds, strict=True):
        if isinstance(game, BoardGame):
            texts += [game.moves_as_text(moves.T.ravel()[: rounds.sum()])] * 2
        else:
            texts += [game.moves_as_text(moves[side, : rounds[side]], side) for side in range(game.seats)]
    return labels_of(texts)


def _rates(played: Played, population: Population | Members, table: Table) -> Table:
    kinds = [blueprint.kind for blueprint in population.blueprints]
    by_row = played.rates.reshape(played.pairs.size, played.rates.shape[2])
    for name in dict.fromkeys(name for kind in kinds for name in kind.rates if name not in table):
        places = np.array([kind.rates.index(name) if name in kind.rates else -1 for kind in kinds])
        if all(place == places.max() or not kind.rates for place, kind in zip(places, kinds, strict=True)):
            table[name] = by_row[:, places.max()].copy()
        else:
            place_by_row = places[population.blueprint_numbers[played.pairs.ravel()]]
            table[name] = np.where(place_by_row < 0, np.nan, by_row[np.arange(len(by_row)), place_by_row])
    return table
