"""What every game's episodes share: seating the agents, running their chains, and the one loop over rounds."""

from collections.abc import Callable
from typing import Any, NamedTuple

from playchain.chain.records import AGENT, BLUEPRINT, END, NO_MOVE, SEAT, START, TURN
from playchain.games.draws import subkey
from playchain.native import (
    ArrayOf,
    Layout,
    call,
    copy_bytes,
    quicker_in_python,
    shift_right,
    struct_after,
    struct_at,
    unchecked,
)
from playchain.native.structs import WORD

SCORE, ROUNDS, EPISODES, LAST_SCORE = range(4)
"""The columns of `arena.totals`, which has a row for each individual."""
GO_ON = -1
"""In place of the individuals, it has `arena.play` play the next rounds of an episode that has begun."""
SEATED = -2
"""In their place, it has the episode played by the agents who have just taken their seats."""
ILLEGAL_MOVE = "illegal move"
TOO_LONG = "the match is too long to be played in one piece"
_RATES_AT = AGENT.size
_SEAT_SIZE = SEAT.size

ARENA = Layout(
    "arena",
    {
        **dict.fromkeys(("seats", "first_seat", "second_seat", "play", "episode", "length", "longest", "turn"), int),
        **dict.fromkeys(("clock", "room", "until", "all_keys", "payoffs", "watch", "watched", "specialised"), int),
        **dict.fromkeys(("over", "symmetric", "tallies", "stable"), bool),
        **dict.fromkeys(("noise", "log_of_going_on", "win_reward", "loss_reward", "draw_reward", "move_reward"), float),
        **dict.fromkeys(("addresses", "strides", "types", "keys", "opening", "last_moves"), ArrayOf("int64")),
        **dict.fromkeys(("totals", "values"), ArrayOf("float64", 2)),
        "start": ArrayOf("int8"),
    },
)
"""Its seats lie side by side from `first_seat` on. `room` is the number of moves that each seat's history holds."""
_FIRST_SEAT = ARENA.size
PLAY_ARGUMENTS = (ARENA, int, int, int)
"""The arena, the individuals in the first and the last seat, and a key. Any seats between have their `_individual`."""


class Family(NamedTuple):
    """How one family of games is played, a round at a time."""

    prepare: Callable[[Any, Any, Any, int], None]
    """(arena, first seat, last seat, key)"""
    advance: Callable[[Any, Any, Any, Any, Any, int, int], None]
    """(arena, first agent, its seat, last agent, its seat, a move supplied for each or NO_MOVE)"""


# Python takes long to make a view of a record, so it keeps those of the seats and of the agents in them.
def _kept_seat(arena: Any, side: int) -> Any:
    return arena._seats[side]


def _kept_agent(seat: Any) -> Any:
    return seat._seated


def _sit_and_keep(seat: Any, address: int) -> None:
    seat._agent, seat._seated = address, AGENT.at(address)


@quicker_in_python(_kept_seat)
@unchecked
def seat_at(arena: Any, side: int) -> Any:
    return struct_after(SEAT, arena, _FIRST_SEAT + side * _SEAT_SIZE)


@quicker_in_python(_kept_agent)
def agent_in(seat: Any) -> Any:
    return struct_at(AGENT, seat._agent)


@quicker_in_python(_sit_and_keep)
def sit(seat: Any, address: int) -> None:
    seat._agent = address


@unchecked
def ends(arena: Any, seats: int) -> tuple[Any, Any, Any, Any]:
    """The first and the last agent, each with its seat. A pair is a tenth quicker for having them at hand."""
    first_seat, last_seat = seat_at(arena, 0), seat_at(arena, seats - 1)
    return agent_in(first_seat), first_seat, agent_in(last_seat), last_seat


@unchecked
def run_pass(agent: Any, seat: Any, phase: int) -> None:
    """The start or the end pass. Between the two, every pass is a turn."""
    if seat._passes & phase:
        seat._phase = phase
        call(seat._step, agent, seat, phase)
    seat._phase, seat._running = TURN, 0


@unchecked
def run_all(arena: Any, seats: int, phase: int) -> None:
    for side in range(seats):
        seat = seat_at(arena, side)
        run_pass(agent_in(seat), seat, phase)


def run_both(first: Any, first_seat: Any, second: Any, second_seat: Any, phase: int) -> None:
    run_pass(first, first_seat, phase)
    run_pass(second, second_seat, phase)


def refuse_move(seat: Any) -> None:
    """A turn leaves `seat._running` set, so that a bad move is laid at its last behavior's door."""
    seat._running = max(seat._running, 1)
    raise ValueError(ILLEGAL_MOVE)


@unchecked
def first_stream(arena: Any, seat: Any, individual: int, opponent: int, key: int) -> int:
    """It follows from who meets whom, not from the order of work, nor from the side where that changes nothing."""
    own, side = arena.keys[individual], 0 if arena.symmetric else seat.side
    others = arena.keys[opponent] if arena.seats == 2 else arena.all_keys ^ own
    return subkey(key, own ^ shift_right(others, 1) ^ side)


@unchecked
def take_seat(arena: Any, seat: Any, individual: int, opponent: int, key: int) -> Any:
    """Clear what the agent keeps for one episode only, and start its random streams."""
    address = arena.addresses[individual] + arena.strides[individual] * arena.types[opponent]
    sit(seat, address)
    agent = agent_in(seat)
    blueprint = struct_at(BLUEPRINT, agent._blueprint)
    if blueprint.episode_size:
        copy_bytes(address + blueprint.episode_at, blueprint.fresh + blueprint.episode_at, blueprint.episode_size)
    if blueprint.rates and seat._rates_out:
        copy_bytes(seat._rates_out, address + _RATES_AT, WORD * blueprint.rates)
    agent.move = agent.meant = agent.my_last = agent.their_last = NO_MOVE
    arena.last_moves[seat.side] = seat._supplied = NO_MOVE
    agent._chain = blueprint.chain
    agent._stream = first_stream(arena, seat, individual, opponent, key)
    if agent._undrawn:
        call(blueprint.draw, agent, agent._stream)
    seat._noise_stream = subkey(agent._stream, 1) if arena.noise else 0
    seat._individual, seat._step, seat._passes = individual, blueprint.step, blueprint.passes
    seat.round = seat._seen = seat._dropped = seat._running = seat.result = 0
    seat.score = seat.their_score = seat._seconds = 0.0
    seat.episode, seat.terminal, seat.traced = arena.episode, False, False
    return agent


@unchecked
def take_seats(arena: Any, seats: int, key: int) -> None:
    """Each seat's `_individual` says who sits there."""
    all_keys = 0
    for side in range(seats):
        all_keys ^= arena.keys[seat_at(arena, side)._individual]
    arena.all_keys = all_keys
    for side in range(seats):
        seat = seat_at(arena, side)
        take_seat(arena, seat, seat._individual, seat_at(arena, seats - 1 - side)._individual, key)


@unchecked
def tally(arena: Any, seat: Any) -> None:
    if arena.tallies:
        totals, individual = arena.totals, seat._individual
        totals[individual, SCORE] += seat.score
        totals[individual, ROUNDS] += seat.round
        totals[individual, EPISODES] += 1
        totals[individual, LAST_SCORE] = seat.score


@unchecked
def end_episode(arena: Any, seats: int) -> None:
    for side in range(seats):
        seat_at(arena, side).traced = True
    run_all(arena, seats, END)
    for side in range(seats):
        tally(arena, seat_at(arena, side))


def episode_player(family: Family, known_seats: int = 2) -> Callable[[Any, int, int, int], None]:
    """Where the number of seats is known, the loops over them unroll. With 0, the arena gives it."""
    prepare, advance = family

    def play_episode(arena: Any, first_individual: int, second_individual: int, key: int) -> None:
        seats, whole = known_seats if known_seats > 0 else arena.seats, first_individual != GO_ON
        if first_individual >= 0:
            if arena.longest > arena.room:
                raise ValueError(TOO_LONG)
            seat_at(arena, 0)._individual, seat_at(arena, seats - 1)._individual = first_individual, second_individual
            take_seats(arena, seats, key)
        if arena.specialised and call(arena.specialised, arena, SEATED if whole else GO_ON, key):
            return
        if whole:
            prepare(arena, seat_at(arena, 0), seat_at(arena, seats - 1), key)
            run_all(arena, seats, START)
        first, first_seat, last, last_seat = ends(arena, seats)
        while not arena.over:
            advance(arena, first, first_seat, last, last_seat, NO_MOVE, NO_MOVE)
        if whole:
            end_episode(arena, seats)

    return play_episode
