"""The kernels of the spatial schedule: play the neighbours, then copy one of them."""

import math
from typing import Any

import numpy as np

from playchain.episodes.batches import step_key
from playchain.games.draws import fraction, subkey
from playchain.native import ArrayOf, Layout, call, kernel
from playchain.schedules.births import conceive, deliver, make_double
from playchain.schedules.evolving import is_recorded, take_census
from playchain.schedules.gatherings import EVERYONE
from playchain.schedules.meetings import (
    COOPERATIONS,
    MEASURES,
    REWARD,
    ROUNDS,
    SCORE,
    add_up,
    begin_step,
    clear,
    credit,
    enter,
    is_known,
    mean_score,
    meet,
    play,
)

_MATCHES_KEY, _CHOICE_KEY, _MUTATION_KEY, _PLACE_KEY = range(4)
_ROUNDING = 1e-12
"""The same scores, added in another order, are still a tie."""

PLACES = Layout(
    "places",
    {
        **dict.fromkeys(("size", "scorer", "scorers_record"), int),
        **dict.fromkeys(("self_play", "fermi", "synchronous", "averaged", "weighted"), bool),
        "strength": float,
        "starts": ArrayOf("int64"),
        "neighbours": ArrayOf("int32"),
        **dict.fromkeys(("weights", "scores"), ArrayOf("float64")),
        **dict.fromkeys(("examples", "changed", "models", "tied"), ArrayOf("int64")),
        "table": ArrayOf("float64", 2),
    },
)

"""`table` has a row of measures for each own type, other's type, and whether the other goes first."""


@kernel(checked=False, from_the_end=False, label="the grid")
def spatial_steps(
    arena: Any,
    meetings: Any,
    nursery: Any,
    places: Any,
    seed: int,
    repetition: int,
    first_step: int,
    steps: int,
    census: np.ndarray,
) -> None:
    row = 0
    for step in range(first_step, first_step + steps):
        key = step_key(seed, repetition, step)
        begin_step(arena, meetings, step)
        if places.synchronous:
            score_all(arena, meetings, nursery, places, subkey(key, _MATCHES_KEY))
            update_all(arena, nursery, places, key)
        else:
            for update in range(places.size):
                update_one(arena, meetings, nursery, places, subkey(key, update))
        if is_recorded(step + 1):
            take_census(arena, meetings, places.size, census, row)
            row += 1


def score_all(arena: Any, meetings: Any, nursery: Any, places: Any, key: int) -> None:
    if places.scorer:
        call(places.scorer, arena, meetings, places.scorers_record, EVERYONE, key)
    elif not places.weighted and learn_all_outcomes(arena, meetings, nursery, places, key):
        look_up_all_links(arena, meetings, places)
    else:
        play_all_links(arena, meetings, nursery, places, key)


def learn_all_outcomes(arena: Any, meetings: Any, nursery: Any, places: Any, key: int) -> bool:
    """Play a match for each pair of the types that are left, and fill `table`. False as soon as one can vary."""
    examples, table, types, kinds = places.examples, places.table, arena.types, len(places.examples)
    if not kinds:
        return False
    for own_type in range(kinds):
        examples[own_type] = -1
    for node in range(places.size):
        examples[types[node]] = node
    for first in range(kinds):
        for second in range(kinds):
            if examples[first] >= 0 and examples[second] >= 0:
                if not (meetings.steady[first] and meetings.steady[second]):
                    return False
                play(arena, meetings, examples[first], make_double(arena, nursery, examples[second]), key)
                if not is_known(meetings, first, second):
                    return False
                for measure in range(MEASURES):
                    table[2 * (first * kinds + second), measure] = meetings.outcomes[first, second, 0, measure]
                    table[2 * (second * kinds + first) + 1, measure] = meetings.outcomes[first, second, 1, measure]
    return True


def look_up_all_links(arena: Any, meetings: Any, places: Any) -> None:
    """What `play_all_links` comes to, added in the same order, with the sums held in registers."""
    starts, neighbours, table, scores, types = (
        places.starts,
        places.neighbours,
        places.table,
        places.scores,
        arena.types,
    )
    self_play, sides, kinds = places.self_play, meetings.sides, len(places.examples)
    for node in range(places.size):
        own_type, start, stop = types[node], starts[node], starts[node + 1]
        reward = score = rounds = cooperations = 0.0
        rows = 2 * kinds * own_type
        for link in range(start, stop):
            other = neighbours[link]
            row = 2 * types[other] + (other < node) + rows
            reward, score = reward + table[row, REWARD], score + table[row, SCORE]
            rounds, cooperations = rounds + table[row, ROUNDS], cooperations + table[row, COOPERATIONS]
        if self_play:
            row = 2 * own_type + rows
            reward, score = reward + table[row, REWARD], score + table[row, SCORE]
            rounds, cooperations = rounds + table[row, ROUNDS], cooperations + table[row, COOPERATIONS]
        matches = float((stop - start + self_play) * sides)
        scores[node] = score / max(matches, 1.0) if places.averaged else score
        add_up(arena, meetings, node, own_type, reward, score, rounds, cooperations, matches)


def play_all_links(arena: Any, meetings: Any, nursery: Any, places: Any, key: int) -> None:
    """Each link is one match, which counts for both ends."""
    starts, neighbours = places.starts, places.neighbours
    clear(meetings.ledger, 0, places.size)
    for node in range(places.size):
        for link in range(starts[node], starts[node + 1]):
            other = int(neighbours[link])
            if other > node and places.weighted:
                meet_with_weight(arena, meetings, node, other, places.weights[link], key)
            elif other > node:
                meet(arena, meetings, node, other, key)
        finish_scoring(arena, meetings, nursery, places, node, key)
        credit(arena, meetings, node)


def meet_with_weight(arena: Any, meetings: Any, first: int, second: int, weight: float, key: int) -> None:
    first_type, second_type = arena.types[first], arena.types[second]
    if not is_known(meetings, first_type, second_type):
        play(arena, meetings, first, second, key)
    enter_with_weight(meetings, first, first_type, second_type, 0, weight)
    enter_with_weight(meetings, second, first_type, second_type, 1, weight)


def enter_with_weight(meetings: Any, node: int, first_type: int, second_type: int, which: int, weight: float) -> None:
    """A weight multiplies what a match pays, and not its rounds."""
    for measure in range(MEASURES):
        factor = weight if measure in (REWARD, SCORE) else 1.0
        meetings.ledger[node, measure] += factor * meetings.outcomes[first_type, second_type, which, measure]


def finish_scoring(arena: Any, meetings: Any, nursery: Any, places: Any, node: int, key: int) -> None:
    if places.self_play:
        own_type = arena.types[node]
        if not is_known(meetings, own_type, own_type):
            play(arena, meetings, node, make_double(arena, nursery, node), key)
        enter(meetings, node, own_type, own_type, 0)
    places.scores[node] = mean_score(meetings, node) if places.averaged else meetings.ledger[node, SCORE]


def update_all(arena: Any, nursery: Any, places: Any, key: int) -> None:
    choice_key, mutation_key = subkey(key, _CHOICE_KEY), subkey(key, _MUTATION_KEY)
    blueprints, distinct, mutates = nursery.blueprints, nursery.distinct, nursery.mutation > 0
    changed, models, count = places.changed, places.models, 0
    for node in range(places.size):
        # Listing every node and keeping only some takes no branch, which a busy lattice would mispredict.
        model = model_for(places, node, subkey(choice_key, node))
        changed[count], models[count] = node, model
        count += (blueprints[model] != blueprints[node]) | distinct[blueprints[node]] | mutates
    for place in range(count):
        imitate(arena, nursery, changed[place], models[place], mutation_key)
    for place in range(count):
        deliver(arena, nursery, changed[place])


def update_one(arena: Any, meetings: Any, nursery: Any, places: Any, key: int) -> None:
    """One node at random. It and those that it may copy are scored afresh, so each sees the latest changes."""
    node, choice_key = int(fraction(subkey(key, _PLACE_KEY)) * places.size), subkey(key, _CHOICE_KEY)
    score_afresh(arena, meetings, nursery, places, node, key)
    credit(arena, meetings, node)
    watched = any_neighbour(places, node, choice_key)
    for link in range(places.starts[node], places.starts[node + 1]):
        if not places.fermi or places.neighbours[link] == watched:
            score_afresh(arena, meetings, nursery, places, int(places.neighbours[link]), key)
    imitate(arena, nursery, node, model_for(places, node, choice_key), subkey(key, _MUTATION_KEY))
    deliver(arena, nursery, node)


def score_afresh(arena: Any, meetings: Any, nursery: Any, places: Any, node: int, update_key: int) -> None:
    key, own_type = subkey(subkey(update_key, _MATCHES_KEY), node), arena.types[node]
    if places.scorer:
        call(places.scorer, arena, meetings, places.scorers_record, node, key)
        return
    clear(meetings.ledger, node, node + 1)
    for link in range(places.starts[node], places.starts[node + 1]):
        other = int(places.neighbours[link])
        if not is_known(meetings, own_type, arena.types[other]):
            play(arena, meetings, node, other, key)
        if places.weighted:
            enter_with_weight(meetings, node, own_type, arena.types[other], 0, places.weights[link])
        else:
            enter(meetings, node, own_type, arena.types[other], 0)
    finish_scoring(arena, meetings, nursery, places, node, key)


def imitate(arena: Any, nursery: Any, node: int, model: int, key: int) -> None:
    """Copying one of its own kind changes nothing, unless there is a table to inherit or a birth pass."""
    alike = nursery.blueprints[model] == nursery.blueprints[node] and not nursery.distinct[nursery.blueprints[node]]
    conceive(arena, nursery, node, node if alike else model, key)


def model_for(places: Any, node: int, key: int) -> int:
    """The neighbour that a node copies, or the node itself."""
    if not places.fermi:
        return best_nearby(places, node, key)
    watched = any_neighbour(places, node, key)
    lead = places.strength * (places.scores[watched] - places.scores[node])
    chance = 1.0 / (1.0 + math.exp(min(-lead, 700.0)))
    return watched if fraction(subkey(key, 1)) < chance else node


def any_neighbour(places: Any, node: int, key: int) -> int:
    start, count = places.starts[node], places.starts[node + 1] - places.starts[node]
    return int(places.neighbours[start + int(fraction(key) * count)]) if count else node


def best_nearby(places: Any, node: int, key: int) -> int:
    """The node itself wins a tie. A tie between neighbours is broken at random."""
    scores, neighbours, start, stop = places.scores, places.neighbours, places.starts[node], places.starts[node + 1]
    best = scores[node]
    for link in range(start, stop):
        score = scores[neighbours[link]]
        best = score if score > best else best
    bar, tied, ties = best - _ROUNDING * abs(best), places.tied, 0
    for link in range(start, stop):
        tied[ties] = neighbours[link]
        ties += scores[neighbours[link]] >= bar
    chosen = tied[int(fraction(key) * ties)]
    return node if scores[node] >= bar else int(chosen)
