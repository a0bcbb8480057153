"""Matches played from within a schedule's own kernel, and what each individual earns in them.

Two types that remember nothing and drew no random number must play the same match again, so a step plays it only once.
"""

from typing import Any

import numpy as np

from playchain.episodes import passes
from playchain.episodes.passes import agent_in, seat_at
from playchain.episodes.world import World
from playchain.games.stage import StageGame
from playchain.native import ArrayOf, Layout, call

REWARD, SCORE, ROUNDS, COOPERATIONS, MATCHES = range(5)
"""Sums over matches. A match's score is its reward per round, or on a board its whole reward."""
MEASURES = 5

MEETINGS = Layout(
    "meetings",
    {
        **dict.fromkeys(("stamp", "sides"), int),
        "per_round": bool,
        "steady": ArrayOf("bool"),
        "known_at": ArrayOf("int64", 2),
        "outcomes": ArrayOf("float64", 4),
        "ledger": ArrayOf("float64", 2),
        "by_type": ArrayOf("float64", 2),
    },
)


def new_meetings(world: World, *, reuse: bool) -> Any:
    """`outcomes` is [first's type, second's type, which of the two, measure], and `ledger` [individual, measure]."""
    population, kinds = world.population, len(world.names)
    certain = reuse and not (population.customised or world.arena.record.noise or world.arena.record.log_of_going_on)
    # A behavior that runs in Python may keep anything anywhere, so its matches are always played.
    steady = [certain and item.compiled and not item.kind.remembers for item in population.blueprints[:kinds]]
    return MEETINGS.new(
        stamp=1,
        sides=1 if world.game.symmetric else 2,
        per_round=isinstance(world.game, StageGame),
        steady=np.array(steady),
        known_at=np.zeros((kinds, kinds), dtype=np.int64),
        outcomes=np.zeros((kinds, kinds, 2, MEASURES)),
        ledger=np.zeros((len(population) + 1, MEASURES)),
        by_type=np.zeros((kinds, MEASURES)),
    )


def begin_step(arena: Any, meetings: Any, step: int) -> None:
    """A behavior can read the episode's number, so what was known of the last step is not known of this one."""
    arena.episode = step
    meetings.stamp += 1
    clear(meetings.by_type, 0, len(meetings.by_type))


def clear(sums: np.ndarray, start: int, stop: int) -> None:
    for row in range(start, stop):
        for measure in range(MEASURES):
            sums[row, measure] = 0.0


def is_known(meetings: Any, first_type: int, second_type: int) -> bool:
    return bool(meetings.known_at[first_type, second_type] == meetings.stamp)


def play(arena: Any, meetings: Any, first: int, second: int, key: int) -> None:
    """Play on each side that matters, and leave the result in `outcomes`."""
    first_type, second_type = arena.types[first], arena.types[second]
    first_seat, second_seat = seat_at(arena, 0), seat_at(arena, 1)
    steady = meetings.steady[first_type] and meetings.steady[second_type]
    for turned in range(meetings.sides):
        call(arena.play, arena, second if turned else first, first if turned else second, key)
        note(meetings, first_type, second_type, turned, first_seat, turned == 0)
        note(meetings, first_type, second_type, 1 - turned, second_seat, turned == 0)
        steady = steady and not (drew(arena, first_seat, second_seat, key) or drew(arena, second_seat, first_seat, key))
    meetings.known_at[first_type, second_type] = meetings.stamp if steady else 0


def note(meetings: Any, first_type: int, second_type: int, which: int, seat: Any, afresh: bool = False) -> None:
    outcomes, moves, cooperations = meetings.outcomes, seat._mine, 0
    for turn in range(seat.round):
        cooperations += moves[turn] == 0
    reward, rounds = seat.score, seat.round
    measures = reward, reward / rounds if meetings.per_round else reward, float(rounds), float(cooperations), 1.0
    for measure in range(MEASURES):
        before = 0.0 if afresh else outcomes[first_type, second_type, which, measure]
        outcomes[first_type, second_type, which, measure] = before + measures[measure]


def drew(arena: Any, seat: Any, other_seat: Any, key: int) -> bool:
    """Did this side draw a random number in the match just played?"""
    return bool(
        agent_in(seat)._stream != passes.first_stream(arena, seat, seat._individual, other_seat._individual, key)
    )


def meet(arena: Any, meetings: Any, first: int, second: int, key: int) -> None:
    """Both add the match to their ledgers."""
    first_type, second_type = arena.types[first], arena.types[second]
    if not is_known(meetings, first_type, second_type):
        play(arena, meetings, first, second, key)
    enter(meetings, first, first_type, second_type, 0)
    enter(meetings, second, first_type, second_type, 1)


def enter(meetings: Any, individual: int, first_type: int, second_type: int, which: int) -> None:
    ledger, outcomes = meetings.ledger, meetings.outcomes
    for measure in range(MEASURES):
        ledger[individual, measure] += outcomes[first_type, second_type, which, measure]


def mean_score(meetings: Any, individual: int) -> float:
    return float(meetings.ledger[individual, SCORE] / max(meetings.ledger[individual, MATCHES], 1.0))


def credit(arena: Any, meetings: Any, individual: int) -> None:
    """Add an individual's ledger to its type's sums, and to the totals that its Mesa agent shows."""
    ledger = meetings.ledger
    reward, score, rounds = ledger[individual, REWARD], ledger[individual, SCORE], ledger[individual, ROUNDS]
    cooperations, matches, own_type = (
        ledger[individual, COOPERATIONS],
        ledger[individual, MATCHES],
        arena.types[individual],
    )
    add_up(arena, meetings, individual, own_type, reward, score, rounds, cooperations, matches)


def add_up(
    arena: Any,
    meetings: Any,
    individual: int,
    own_type: int,
    reward: float,
    score: float,
    rounds: float,
    cooperations: float,
    matches: float,
) -> None:
    by_type, totals = meetings.by_type, arena.totals
    by_type[own_type, REWARD] += reward
    by_type[own_type, SCORE] += score
    by_type[own_type, ROUNDS] += rounds
    by_type[own_type, COOPERATIONS] += cooperations
    by_type[own_type, MATCHES] += matches
    totals[individual, passes.SCORE] += reward
    totals[individual, passes.ROUNDS] += rounds
    totals[individual, passes.EPISODES] += matches
    totals[individual, passes.LAST_SCORE] = reward / max(matches, 1.0)
