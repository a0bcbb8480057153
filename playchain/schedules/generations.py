"""One step of the Moran process or its kin, for their kernels: all play, and then some are replaced."""

from typing import Any

import numpy as np

from playchain.episodes.world import World
from playchain.games.draws import subkey
from playchain.native import ArrayOf, Layout, call, kernel, struct_at
from playchain.schedules.gatherings import EVERYONE, Scorer
from playchain.schedules.meetings import MEASURES, SCORE, begin_step, clear, credit, is_known, mean_score, meet, play
from playchain.schedules.mixing import mixed_scorer
from playchain.schedules.mutation import sides_of
from playchain.schedules.neighbourhoods import neighbourhood_scorer
from playchain.schedules.processes import PROCESSES
from playchain.schedules.replacement import NOBODY as NOBODY
from playchain.schedules.replacement import WRIGHT_FISHER, pick_by_fitness, replace, weigh
from playchain.schedules.selection import score_floor
from playchain.spaces.space import Space

_MATCHES_KEY = 0

MORAN = Layout(
    "moran",
    {
        **dict.fromkeys(("size", "scorer", "scorers_record", "process", "populations"), int),
        **dict.fromkeys(("exponential", "death_first", "on_graph", "averaged"), bool),
        **dict.fromkeys(("strength", "floor"), float),
        **dict.fromkeys(("counts", "ends", "members", "sides", "starts", "firsts", "lasts"), ArrayOf("int64")),
        **dict.fromkeys(("neighbours", "rivals"), ArrayOf("int32")),
        **dict.fromkeys(("shared", "usual"), ArrayOf("float64", 2)),
        **dict.fromkeys(("scores", "fitness"), ArrayOf("float64")),
    },
)
"""`rivals` begins with everyone. Those who compete for an individual's place are in it from `firsts` up to `lasts`."""
LINKS = Layout("links", dict.fromkeys(("gathering", "moran"), int))


def new_moran(world: World, space: Space | None = None) -> Any:
    """`members` lists the individuals type by type. `shared` is what each of a type earns from the usual matches."""
    size, kinds, settings = len(world.population), len(world.names), world.settings
    process, sides = list(PROCESSES).index(settings["process"]), sides_of(world.names, settings)
    starts, neighbours = space.adjacency if space else (np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int32))
    rivals = _rivals_on(space, own_place=process == WRIGHT_FISHER) if space else _rivals_by(sides[world.types])
    moran = MORAN.new(
        size=size,
        process=process,
        populations=int(sides.max()) + 1,
        exponential=settings["fitness"] == "exponential",
        death_first=settings["order"] == "death_birth",
        on_graph=bool(space),
        averaged=settings["scoring"] == "mean",
        strength=settings["selection_strength"],
        floor=score_floor(world.game),
        counts=np.zeros(kinds, dtype=np.int64),
        ends=np.zeros(kinds, dtype=np.int64),
        members=np.zeros(size, dtype=np.int64),
        sides=sides,
        starts=starts,
        neighbours=neighbours,
        **rivals,
        shared=np.zeros((kinds, MEASURES)),
        usual=np.zeros((2, MEASURES)),
        scores=np.zeros(size),
        fitness=np.zeros(len(rivals["rivals"])),
    )
    if world.game.seats != 2:
        (neighbourhood_scorer if space else mixed_scorer)(world, moran).serve(moran)
    elif space:
        Scorer(world, score_links, LINKS, moran=moran._address).serve(moran)
    return moran


def _rivals_by(sides: np.ndarray) -> dict[str, np.ndarray]:
    """All of its own population, the first of which has the lowest numbers."""
    firsts, lasts = np.searchsorted(sides, sides), np.searchsorted(sides, sides, side="right")
    return {"rivals": np.arange(len(sides), dtype=np.int32), "firsts": firsts, "lasts": lasts}


def _rivals_on(space: Space, *, own_place: bool) -> dict[str, np.ndarray]:
    (starts, around), nodes = space.adjacency, np.arange(space.size, dtype=np.int32)
    if own_place:
        starts, around = starts + np.arange(len(starts)), np.insert(around, starts[:-1], nodes)
    return {"rivals": np.append(nodes, around), "firsts": space.size + starts[:-1], "lasts": space.size + starts[1:]}


def generation(arena: Any, meetings: Any, nursery: Any, moran: Any, step: int, key: int) -> bool:
    """Returns whether each population is now of one type."""
    begin_step(arena, meetings, step)
    sort_by_type(arena, moran)
    if moran.scorer:
        call(moran.scorer, arena, meetings, moran.scorers_record, EVERYONE, subkey(key, _MATCHES_KEY))
    else:
        play_all_pairs(arena, meetings, moran, subkey(key, _MATCHES_KEY))
    for individual in range(0 if moran.on_graph else moran.size):
        moran.scores[individual] = mean_score(meetings, individual)
    replace(arena, nursery, moran, key)
    alive = 0
    for own_type in range(len(moran.counts)):
        alive += moran.counts[own_type] > 0
    return bool(alive == moran.populations)


def pick_parent(meetings: Any, moran: Any, excluded: int, draw: float) -> int:
    """From everyone, by the scores in the ledger."""
    for individual in range(moran.size):
        moran.scores[individual] = mean_score(meetings, individual)
    weigh(moran, 0, moran.size, excluded)
    return pick_by_fitness(moran, 0, moran.size, excluded, draw)


@kernel(checked=False, from_the_end=False, label="the graph")
def score_links(arena: Any, meetings: Any, address: int, everyone: int, key: int) -> None:
    """Each link is one match, which counts for both ends."""
    moran = struct_at(MORAN, struct_at(LINKS, address).moran)
    clear(meetings.ledger, 0, moran.size)
    for node in range(moran.size):
        for link in range(moran.starts[node], moran.starts[node + 1]):
            if moran.neighbours[link] > node:
                meet(arena, meetings, node, int(moran.neighbours[link]), key)
        moran.scores[node] = mean_score(meetings, node) if moran.averaged else meetings.ledger[node, SCORE]
        credit(arena, meetings, node)


def sort_by_type(arena: Any, moran: Any) -> None:
    counts, ends, types, place = moran.counts, moran.ends, arena.types, 0
    for own_type in range(len(counts)):
        counts[own_type] = 0
    for individual in range(moran.size):
        counts[types[individual]] += 1
    for own_type in range(len(counts)):
        ends[own_type] = place
        place += counts[own_type]
    for individual in range(moran.size):
        moran.members[ends[types[individual]]] = individual
        ends[types[individual]] += 1


def play_all_pairs(arena: Any, meetings: Any, moran: Any, key: int) -> None:
    kinds = len(moran.counts)
    clear(meetings.ledger, 0, moran.size)
    clear(moran.shared, 0, kinds)
    for first_type in range(kinds):
        for second_type in range(first_type, kinds if moran.counts[first_type] else 0):
            meets = moran.populations == 1 or moran.sides[first_type] != moran.sides[second_type]
            if meets and moran.counts[second_type] > (first_type == second_type):
                one, other = (second_type, first_type) if moran.sides[first_type] else (first_type, second_type)
                play_groups(arena, meetings, moran, one, other, key)
    for individual in range(moran.size):
        for measure in range(MEASURES):
            meetings.ledger[individual, measure] += moran.shared[arena.types[individual], measure]
        credit(arena, meetings, individual)


def play_groups(arena: Any, meetings: Any, moran: Any, first_type: int, second_type: int, key: int) -> None:
    """Every match counts as the first one, plus its difference from that.

    Where none can differ, the rest need not be played, and the sums are the same to the last bit.
    """
    members, counts, ends, same = moran.members, moran.counts, moran.ends, first_type == second_type
    first_start, second_start = ends[first_type] - counts[first_type], ends[second_type] - counts[second_type] + same
    play(arena, meetings, members[first_start], members[second_start], key)
    if share_out(meetings, moran, first_type, second_type) and is_known(meetings, first_type, second_type):
        return
    for first in range(first_start, ends[first_type]):
        for second in range(first + 1 if same else second_start, ends[second_type]):
            if (first > first_start or second > second_start) and not is_known(meetings, first_type, second_type):
                play(arena, meetings, members[first], members[second], key)
            enter_difference(meetings, moran, members[first], first_type, second_type, 0)
            enter_difference(meetings, moran, members[second], first_type, second_type, 1)


def share_out(meetings: Any, moran: Any, first_type: int, second_type: int) -> bool:
    """Take the match just played as the usual one. False if two of one type fared differently in it."""
    outcomes, usual, same, even = meetings.outcomes, moran.usual, first_type == second_type, True
    for measure in range(MEASURES):
        usual[0, measure] = outcomes[first_type, second_type, 0, measure]
        usual[1, measure] = outcomes[first_type, second_type, 0 if same else 1, measure]
        even &= usual[1, measure] == outcomes[first_type, second_type, 1, measure]
        moran.shared[first_type, measure] += (moran.counts[second_type] - same) * usual[0, measure]
        if not same:
            moran.shared[second_type, measure] += moran.counts[first_type] * usual[1, measure]
    return even


def enter_difference(meetings: Any, moran: Any, individual: int, first_type: int, second_type: int, which: int) -> None:
    ledger, outcomes, usual = meetings.ledger, meetings.outcomes, moran.usual
    for measure in range(MEASURES):
        ledger[individual, measure] += outcomes[first_type, second_type, which, measure] - usual[which, measure]
