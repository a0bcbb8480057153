"""A match of a matrix game."""

import math
from typing import Any

from playchain.chain.records import UNLIMITED
from playchain.draws import advanced, fraction, subkey
from playchain.episodes.passes import ILLEGAL_MOVE, Family, choose


def prepare(arena: Any, first_seat: Any, second_seat: Any, key: int) -> None:
    arena.length = first_seat.length = second_seat.length = arena.longest
    if arena.log_of_going_on:
        pair = arena.keys[first_seat._individual] ^ arena.keys[second_seat._individual]
        more = math.log(1.0 - fraction(subkey(key, pair))) / arena.log_of_going_on
        arena.length = 1 + int(min(more, arena.longest - 1.0))
        first_seat.length = second_seat.length = UNLIMITED
    arena.over = False


def advance(
    arena: Any, first: Any, first_seat: Any, second: Any, second_seat: Any, first_move: int, second_move: int
) -> None:
    first_move = played_move(arena, first, first_seat, first_move)
    second_move = played_move(arena, second, second_seat, second_move)
    first_payoff = first_seat.payoffs[first_move, second_move]
    second_payoff = second_seat.payoffs[second_move, first_move]
    note_round(first, first_seat, first_move, second_move, first_payoff, second_payoff)
    note_round(second, second_seat, second_move, first_move, second_payoff, first_payoff)
    arena.over = first_seat.round == arena.length


def played_move(arena: Any, agent: Any, seat: Any, supplied: int) -> int:
    move, count = choose(agent, seat, supplied), seat._legal_count
    if not 0 <= move < count:
        raise ValueError(ILLEGAL_MOVE)
    seat._running = 0
    agent.meant = move
    if arena.noise:
        seat._noise_stream = advanced(seat._noise_stream)
        draw = fraction(seat._noise_stream)
        if draw < arena.noise:
            return int((move + 1 + min(int(draw / arena.noise * (count - 1)), count - 2)) % count)
    return move


def note_round(agent: Any, seat: Any, mine: int, theirs: int, my_payoff: float, their_payoff: float) -> None:
    agent.my_last, agent.their_last = mine, theirs
    seat._mine[seat.round] = mine
    seat.round = seat._seen = seat.round + 1
    seat.score += my_payoff
    seat.their_score += their_payoff


MATRIX = Family(prepare, advance)
