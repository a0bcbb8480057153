"""Every entrant against every other, or against its neighbours on a graph."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from playchain.errors import InputError, suggest
from playchain.games.board import ONGOING, BoardGame
from playchain.games.game import Game
from playchain.schedules.replays import Replays
from playchain.schedules.schedule import MAX_STEPS, Schedule
from playchain.search.thinker import Thinker
from playchain.settings import Global, shown
from playchain.spaces.structures import NONE, STRUCTURE, remarks_on_structure, structure_in

MAX_ENTRANTS = 2000
TABLES = Global("shared", "A learner keeps one table, or one for each opponent", choices=("shared", "per_opponent"))


def _openings(value: Any) -> list[str]:
    openings = list(value) if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
    if not all(isinstance(opening, str | int) for opening in openings):
        raise ValueError(f'must be a list such as [a2, "c3 f6"], not {shown(value)}')
    return [str(opening) for opening in openings]


class RoundRobin(Schedule):
    """In a step each pair meets once, or once on each side where the side matters."""

    seats_groups = False
    for_groups = (
        "It ranks agents by their matches in pairs. Use random_pairing to rank them in groups drawn at random, "
        "or schedule: group for one group."
    )
    reported_by = {"matrix": "round_robin.RoundRobinReport", "board": "board_round_robin.BoardRoundRobinReport"}
    globals = {
        "steps": Global(1, "Rounds of the tournament; learners carry on from one to the next", min=1, max=MAX_STEPS),
        "self_play": Global(False, "Each agent also meets a copy of itself, which counts in no ranking"),
        "tables": TABLES,
    }
    named_copies = allows_removal = True

    @classmethod
    def declared(cls, family: str) -> dict[str, Any]:
        openings = Global([], "First moves of board games: each step plays the next", parse=_openings)
        return super().declared(family) | STRUCTURE | ({"openings": openings} if family == BoardGame.family else {})

    @classmethod
    def check(cls, game: Game, counts: Mapping[str, int], settings: Mapping[str, Any]) -> None:
        if len(counts) > MAX_ENTRANTS:
            raise InputError(f"a round robin takes at most {MAX_ENTRANTS:,} agents, not {len(counts):,}.")
        if isinstance(game, BoardGame):
            for opening in settings["openings"]:
                _moves_of(opening, game)
        if settings["space"] != NONE:
            for alone in np.setdiff1d(np.arange(len(counts)), _links(list(counts), settings))[:1]:
                raise InputError(f'"{list(counts)[alone]}" has no link in the space, and so no match to be ranked by.')

    @classmethod
    def goes_by_order(cls, settings: Mapping[str, Any]) -> bool:
        return bool(settings["space"] != NONE)

    @classmethod
    def remarks_on(cls, settings: Mapping[str, Any]) -> list[tuple[str, str]]:
        return remarks_on_structure(settings)

    def members(self) -> np.ndarray:
        """With self-play each entrant has a second individual, which shares nothing with the first."""
        return np.tile(np.arange(len(self.world.entrants)), 2 if self.settings["self_play"] else 1)

    def remove(self, individual: int) -> None:
        """The copy that an entrant meets in self-play leaves with it."""
        for leaving in range(individual, len(self.world.population), len(self.world.entrants)):
            super().remove(leaving)
        self.pairs = self.pairs[~np.isin(self.pairs, list(self.world.removed)).any(axis=1)]

    @cached_property
    def pairs(self) -> np.ndarray:
        count = len(self.world.entrants)
        pairs = _links(self.world.names, self.settings)
        if not self.world.game.symmetric:
            pairs = np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
        copies = np.column_stack([np.arange(count), count + np.arange(count)])
        return np.concatenate([pairs, copies]) if self.settings["self_play"] else pairs

    @property
    def episodes_per_step(self) -> int:
        return len(self.pairs)

    def step(self) -> None:
        world, game = self.world, self.world.game
        if not isinstance(game, BoardGame):
            return self._play_matches([world.step])
        openings = self.settings["openings"] or [""]
        world.arena.open_with(_moves_of(openings[world.step % len(openings)], game))
        world.arena.time_moves()
        played = world.play(self.pairs, keep_moves=True)
        self._record_searches()
        return world.record_episodes(played, seconds=played.seconds.ravel())

    def run(self, steps: int) -> None:
        if isinstance(self.world.game, BoardGame):
            return super().run(steps)
        self._play_matches(self.world.step + np.arange(steps))
        self.world.step += steps
        return None

    def run_repetitions(self, count: int) -> bool:
        if self.world.remembers or isinstance(self.world.game, BoardGame):
            return False
        steps = np.arange(self.settings["steps"])
        matches = np.tile(self.pairs, (len(steps), 1)), steps.repeat(len(self.pairs))
        self.world.record_episodes(self._replays.play(*matches, self.world.repetition + np.arange(count)))
        return True

    @cached_property
    def _replays(self) -> Replays:
        return Replays(self.world)

    def _record_searches(self) -> None:
        world, population = self.world, self.world.population
        for individual in sorted(set(range(len(world.entrants))) - world.removed):
            for me in population.records(individual):
                for resource in population.blueprint(individual).resources(me).values():
                    if isinstance(resource, Thinker):
                        agent = world.labels(world.types[[individual]])
                        world.record("searches", episode=world.step, agent=agent, **resource.take_usage()._asdict())

    def _play_matches(self, steps: Any) -> None:
        played = self.world.play(np.tile(self.pairs, (len(steps), 1)), steps=np.repeat(steps, len(self.pairs)))
        self.world.record_episodes(played)


def _links(names: Sequence[str], settings: Mapping[str, Any]) -> np.ndarray:
    """The pairs that meet. Entrants take the nodes that bear their names, or else the nodes in order."""
    if not (space := structure_in(settings, len(names))):
        return np.column_stack(np.triu_indices(len(names), 1))
    if space.size != len(names):
        raise InputError(
            f"the space has {space.size:,} nodes, and a round robin needs one for each of its {len(names):,} agents."
        )
    numbers, labels = {name: number for number, name in enumerate(names)}, space.positions()
    strangers = [label for label in labels if label not in numbers]
    if 0 < len(strangers) < len(names):
        hint = suggest(str(strangers[0]), names)
        raise InputError(f"some nodes of the space bear agents' names, but {shown(strangers[0])} does not.{hint}")
    return space.links() if strangers else np.sort(np.array([numbers[label] for label in labels])[space.links()])


def _moves_of(opening: str, game: BoardGame) -> list[int]:
    rules, board, moves = game.rules, game.rules.new_board(), []
    names = [name.lower() for name in rules.move_names]
    for turn, name in enumerate(opening.lower().split()):
        if name not in names or not rules.legal(board, turn % 2, names.index(name)):
            raise InputError(f'in the opening "{opening}", {name} is not a legal move of {game.name}.')
        moves.append(names.index(name))
        rules.apply(board, turn % 2, moves[-1])
        if rules.outcome(board, turn % 2, moves[-1]) != ONGOING:
            raise InputError(f'the opening "{opening}" ends the game.')
    return moves
