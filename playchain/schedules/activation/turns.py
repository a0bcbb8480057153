"""One agent's step, the births that follow it, and the episodes that it has asked for."""

from typing import Any

from playchain.chain.habitat import CONCEIVED, OWN_END, OWN_START, STEP, publish
from playchain.chain.records import AGENT, BLUEPRINT, END, SEAT, START
from playchain.episodes.habitat import run_outside, world_kernel
from playchain.episodes.passes import ARENA, seat_at
from playchain.games.draws import fraction, subkey
from playchain.native import call, copy_bytes, quicker_in_python, struct_at

FIXED, RANDOM, BY_TYPE = range(3)
EPISODES, SCORE, ROUNDS, COOPERATIONS, MEASURES = range(5)
"""Of `habitat.met`, which has a row for each type."""
ENDING_FACTS = ("blueprint", "id", "episode", "step", "reward", "rounds")
"""A row of `habitat.endings` has these, and then the agent's rates."""
_FACTS = len(ENDING_FACTS)
_RATES_AT = AGENT.size >> 3
_ORDER_KEY, _MATCH_KEY = -2, -3


def act(habitat: Any, slot: int) -> None:
    """Its random numbers follow from the step and its id, whoever has acted before it."""
    address = habitat.memory + slot * habitat.row_size
    agent = struct_at(AGENT, address)
    agent._stream = subkey(habitat.key, habitat.ids[slot])
    struct_at(SEAT, habitat.seat)._individual = slot
    habitat.turn += 1
    if habitat.actions[habitat.blueprints[slot]]:
        act_and_learn(habitat, slot, agent)
    else:
        run_outside(habitat, agent, STEP, STEP)
    if not habitat.deferred:
        publish(habitat, slot, address)
        run_births(habitat)


def run_births(habitat: Any) -> None:
    """A birth pass may add to the line."""
    born = 0
    while born < habitat.counts[CONCEIVED]:
        child = habitat.newborns[born]
        if habitat.alive[child]:
            call(habitat.bear, habitat, child, subkey(habitat.birth_key, habitat.ids[child]), habitat.is_heir[child])
        born += 1
    habitat.counts[CONCEIVED] = 0


def act_and_learn(habitat: Any, slot: int, agent: Any) -> None:
    """The step is a round of an episode of the agent's own."""
    seat, number = struct_at(SEAT, habitat.seat), habitat.blueprints[slot]
    seat.actions = seat._legal_count = habitat.actions[number]
    seat.round, seat.episode = habitat.rounds[slot], habitat.episodes[slot]
    habitat.died = habitat.episode_over = False
    if seat.round == 0:
        fresh = struct_at(BLUEPRINT, agent._blueprint).fresh
        for span in range(habitat.span_starts[number], habitat.span_starts[number + 1], 2):
            offset = habitat.spans[span]
            copy_bytes(habitat.addresses[slot] + offset, fresh + offset, habitat.spans[span + 1])
        run_outside(habitat, agent, OWN_START, START)
    if not habitat.died:
        habitat.learning = True
        run_outside(habitat, agent, STEP, STEP)
        habitat.learning = False
    seat.round = habitat.rounds[slot] = seat.round + 1
    if habitat.episode_over:
        note_ending(habitat, slot, agent)
        seat.terminal, seat.traced, seat.score = habitat.terminal, True, habitat.reward
        run_outside(habitat, agent, OWN_END, END)
        habitat.rounds[slot], habitat.episodes[slot] = 0, seat.episode + 1
    seat.actions = seat._legal_count = seat.round = seat.episode = 0
    seat.terminal, seat.traced, seat.score = False, False, 0.0


def note_ending(habitat: Any, slot: int, agent: Any) -> None:
    endings, row = habitat.endings, habitat.finished
    endings[row, 0], endings[row, 1], endings[row, 2] = (
        habitat.blueprints[slot],
        habitat.ids[slot],
        habitat.episodes[slot],
    )
    endings[row, 3], endings[row, 4], endings[row, 5] = habitat.step, habitat.reward, habitat.rounds[slot]
    rates_at = (slot * habitat.row_size >> 3) + _RATES_AT
    for rate in range(struct_at(BLUEPRINT, agent._blueprint).rates):
        endings[row, _FACTS + rate] = habitat.reals[rates_at + rate]
    habitat.finished = row + 1


@quicker_in_python(lambda habitat: habitat._arena)
def arena_of(habitat: Any) -> Any:
    return struct_at(ARENA, habitat.arena)


@world_kernel
def play_meetings(habitat: Any) -> None:
    """In a random order, unless the agents' is fixed. An episode may ask for another, which joins the line."""
    arena, pairs, played = arena_of(habitat), habitat.pairs, 0
    arena.episode = habitat.step
    order_key, match_key = subkey(habitat.key, _ORDER_KEY), subkey(habitat.key, _MATCH_KEY)
    while played < habitat.meetings:
        ahead = (
            0 if habitat.ordering == FIXED else int(fraction(subkey(order_key, played)) * (habitat.meetings - played))
        )
        drawn = 2 * (played + ahead)
        first, second = pairs[drawn], pairs[drawn + 1]
        pairs[drawn], pairs[drawn + 1] = pairs[2 * played], pairs[2 * played + 1]
        played += 1
        if habitat.alive[first] and habitat.alive[second]:
            call(arena.play, arena, int(first), int(second), subkey(match_key, played))
            for side in range(2):
                note_meeting(habitat, seat_at(arena, side))
            run_births(habitat)
    habitat.meetings = 0


def note_meeting(habitat: Any, seat: Any) -> None:
    publish(habitat, seat._individual, seat._agent)
    met, row, moves = habitat.met, habitat.types[seat._individual] * MEASURES, seat._mine
    met[row + EPISODES] += 1
    met[row + SCORE] += seat.score
    met[row + ROUNDS] += seat.round
    for turn in range(seat.round):
        met[row + COOPERATIONS] += moves[turn] == 0
