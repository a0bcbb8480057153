"""Who replaces whom in a step of the Moran process or its kin, once all have their scores."""

import math
from typing import Any

from playchain.exact.fixation import fitness_of
from playchain.games.draws import fraction, subkey
from playchain.native import window
from playchain.schedules.births import conceive, deliver, plan_child

MORAN_STEP, WRIGHT_FISHER, PAIRWISE_COMPARISON = range(3)
NOBODY = -1
_PARENT_KEY, _DEATH_KEY, _MUTATION_KEY, _COPYING_KEY = range(1, 5)


def replace(arena: Any, nursery: Any, moran: Any, key: int) -> None:
    mutation_key = subkey(key, _MUTATION_KEY)
    if moran.process == WRIGHT_FISHER:
        conceive_all(arena, nursery, moran, subkey(key, _PARENT_KEY), mutation_key)
        first, last = 0, moran.size
    else:
        leaving, parent = pick_pair(moran, key)
        if moran.process == PAIRWISE_COMPARISON and not copies(moran, leaving, parent, key):
            conceive(arena, nursery, leaving, leaving, mutation_key)
        else:
            beget(arena, nursery, leaving, parent, mutation_key)
        first, last = leaving, leaving + 1
    for child in range(first, last):
        moran.counts[arena.types[child]] -= 1
        deliver(arena, nursery, child)
        moran.counts[arena.types[child]] += 1


def pick_pair(moran: Any, key: int) -> tuple[int, int]:
    """The one whose place is at stake, and the one who may take it. With no rival, they are the same."""
    death_draw, parent_draw = fraction(subkey(key, _DEATH_KEY)), fraction(subkey(key, _PARENT_KEY))
    if moran.on_graph and moran.process == MORAN_STEP and not moran.death_first:
        weigh(moran, 0, moran.size, NOBODY)
        parent = pick_by_fitness(moran, 0, moran.size, NOBODY, parent_draw)
        return pick_evenly(moran, moran.firsts[parent], moran.lasts[parent], NOBODY, death_draw, parent), parent
    leaving = int(death_draw * moran.size)
    first, last = moran.firsts[leaving], moran.lasts[leaving]
    stands_aside = (moran.death_first or moran.process == PAIRWISE_COMPARISON) and not moran.on_graph
    excluded = leaving if stands_aside else NOBODY
    if moran.process == PAIRWISE_COMPARISON or last - first == stands_aside:
        return leaving, pick_evenly(moran, first, last, excluded, parent_draw, leaving)
    weigh(moran, first, last, excluded)
    return leaving, pick_by_fitness(moran, first, last, excluded, parent_draw)


def copies(moran: Any, learner: int, model: int, key: int) -> bool:
    """By the Fermi rule."""
    lead = moran.strength * (moran.scores[model] - moran.scores[learner])
    return model != learner and fraction(subkey(key, _COPYING_KEY)) < 1.0 / (1.0 + math.exp(min(-lead, 700.0)))


def conceive_all(arena: Any, nursery: Any, moran: Any, key: int, mutation_key: int) -> None:
    for child in range(moran.size):
        first, last = moran.firsts[child], moran.lasts[child]
        if child == 0 or first != moran.firsts[child - 1]:
            weigh(moran, first, last, NOBODY)
        parent = pick_by_fitness(moran, first, last, NOBODY, fraction(subkey(key, child)))
        beget(arena, nursery, child, parent, mutation_key)


def beget(arena: Any, nursery: Any, child: int, parent: int, key: int) -> None:
    """A child in its own parent's place still has its birth pass."""
    conceive(arena, nursery, child, parent, key)
    if parent == child and nursery.born[nursery.blueprints[child]] and not nursery.sources[child]:
        plan_child(arena, nursery, child, parent)


def weigh(moran: Any, first: int, last: int, excluded: int) -> None:
    """Leave in `fitness` the running total over these places of `rivals`."""
    rivals, fitness = window(moran.rivals, first, last), window(moran.fitness, first, last)
    scores, floor, strength, exponential = moran.scores, moran.floor, moran.strength, moran.exponential
    best, total = -math.inf, 0.0
    for place in range(len(rivals)):
        fitness[place] = -math.inf if first + place == excluded else scores[rivals[place]]
        best = max(best, fitness[place])
    for place in range(len(rivals)):
        if first + place != excluded:
            total += fitness_of(fitness[place], best, floor, strength, exponential)
        fitness[place] = total


def pick_by_fitness(moran: Any, first: int, last: int, excluded: int, draw: float) -> int:
    """In proportion to fitness, or at random if nobody has any."""
    fitness, total = moran.fitness, moran.fitness[last - 1]
    if total == 0:
        return pick_evenly(moran, first, last, excluded, draw, NOBODY)
    last -= 1
    while first < last:
        middle = (first + last) >> 1
        if fitness[middle] <= draw * total and fitness[middle] < total:
            first = middle + 1
        else:
            last = middle
    return int(moran.rivals[first])


def pick_evenly(moran: Any, first: int, last: int, excluded: int, draw: float, otherwise: int) -> int:
    count = last - first - (excluded != NOBODY)
    place = first + int(draw * count)
    return int(moran.rivals[place + (NOBODY < excluded <= place)]) if count else otherwise
