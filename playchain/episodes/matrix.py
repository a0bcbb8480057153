"""A match of a stage game."""

import math
from typing import Any

from playchain.chain.records import NO_MOVE, TURN, UNLIMITED
from playchain.episodes.passes import Family, agent_in, refuse_move, seat_at
from playchain.games.draws import advanced, fraction, subkey
from playchain.games.native_payoffs import PAYOFFS, pay
from playchain.native import call, struct_at


def prepare(arena: Any, first_seat: Any, second_seat: Any, key: int) -> None:
    players = arena.keys[first_seat._individual] ^ arena.keys[second_seat._individual]
    first_seat.length = second_seat.length = draw_length(arena, key, players)


def prepare_group(arena: Any, first_seat: Any, last_seat: Any, key: int) -> None:
    length = draw_length(arena, key, arena.all_keys)
    for side in range(arena.seats):
        seat_at(arena, side).length = length


def draw_length(arena: Any, key: int, players: int) -> int:
    """Returns the length that the players are told."""
    length: int = arena.longest
    if arena.log_of_going_on:
        more = math.log(1.0 - fraction(subkey(key, players))) / arena.log_of_going_on
        length = 1 + int(min(more, arena.longest - 1.0))
    arena.length = arena.until = length
    arena.over = False
    return UNLIMITED if arena.log_of_going_on else length


def advance(
    arena: Any, first: Any, first_seat: Any, second: Any, second_seat: Any, first_move: int, second_move: int
) -> None:
    first_move = played_move(arena, first, first_seat, first_move)
    second_move = played_move(arena, second, second_seat, second_move)
    pay_pair(arena, (first, first_seat, second, second_seat), first_move, second_move)
    end_round(arena, first_seat)


def advance_group(
    arena: Any, first: Any, first_seat: Any, last: Any, last_seat: Any, first_move: int, last_move: int
) -> None:
    """Each seat's `_supplied` holds its supplied move."""
    for side in range(arena.seats):
        seat = seat_at(arena, side)
        seat._move = played_move(arena, agent_in(seat), seat, seat._supplied)
    pay_group(arena, arena.seats)
    end_round(arena, first_seat)


def end_round(arena: Any, seat: Any) -> None:
    arena.over = seat.round == arena.until
    if arena.watch and call(arena.watch, arena.watched):
        arena.over = arena.stable = True


def pay_pair(arena: Any, pair: Any, first_move: int, second_move: int) -> None:
    (first, first_seat, second, second_seat), last_moves = pair, arena.last_moves
    last_moves[0], last_moves[1] = first_move, second_move
    first_payoff = first_seat.payoffs[first_move, second_move]
    second_payoff = second_seat.payoffs[second_move, first_move]
    note_round(first, first_seat, first_move, second_move, first_payoff, second_payoff)
    note_round(second, second_seat, second_move, first_move, second_payoff, first_payoff)


def pay_group(arena: Any, seats: int) -> None:
    for side in range(seats):
        arena.last_moves[side] = seat_at(arena, side)._move
    pay(struct_at(PAYOFFS, arena.payoffs))
    for side in range(seats):
        seat = seat_at(arena, side)
        note_round(agent_in(seat), seat, seat._move, NO_MOVE, seat._paid[side], 0.0)


def played_move(arena: Any, agent: Any, seat: Any, supplied: int) -> int:
    """The chain runs even where the move is supplied, so that it misses no round."""
    agent.move = NO_MOVE
    call(seat._step, agent, seat, TURN)
    if supplied != NO_MOVE:
        agent.move = supplied
    move: int = agent.move
    count = seat._legal_count
    if not 0 <= move < count:
        refuse_move(seat)
    seat._running = 0
    agent.meant = move
    return after_noise(seat, move, count) if arena.noise else move


def after_noise(seat: Any, move: int, count: int) -> int:
    """With the chance of noise, any other move, each as likely."""
    stream = seat._noise_stream = advanced(seat._noise_stream)
    draw = fraction(stream)
    if count == 2:  # without a branch, which could not be predicted
        return move ^ int(draw < seat.noise)
    if draw >= seat.noise:
        return move
    other = move + 1 + (min(int(draw / seat.noise * (count - 1)), count - 2) if count > 2 else 0)
    return other if other < count else other - count


def note_round(agent: Any, seat: Any, mine: int, theirs: int, my_payoff: float, their_payoff: float) -> None:
    agent.my_last, agent.their_last = mine, theirs
    played = seat.round
    seat._mine[played - seat._dropped] = mine
    seat.round = seat._seen = played + 1
    seat.score += my_payoff
    seat.their_score += their_payoff


MATRIX = Family(prepare, advance)
GROUP = Family(prepare_group, advance_group)
