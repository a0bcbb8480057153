"""A game on a board. A round here is one side's move."""

from typing import Any

from playchain.chain.records import BLUEPRINT, NO_MOVE, RESIGN, TURN
from playchain.episodes.passes import Family, refuse_move
from playchain.games.board import DRAW, ONGOING
from playchain.games.native_rules import NEVER_ENDS, NO_MOVES, RULES
from playchain.games.symmetry import turn_back, turn_board
from playchain.native import call, seldom, struct_at

_SECONDS_IN_A_TICK = 1e-9


def prepare(arena: Any, first_seat: Any, second_seat: Any, key: int) -> None:
    board, start = first_seat.board, arena.start
    for place in range(len(start)):
        board[place] = start[place]
    arena.turn, arena.over = 0, False
    first_seat.length = second_seat.length = (arena.longest + 1) // 2
    offer_moves(first_seat, second_seat)


def advance(
    arena: Any, first: Any, first_seat: Any, second: Any, second_seat: Any, first_move: int, second_move: int
) -> None:
    if arena.turn & 1:
        take_turn(arena, second, second_seat, first, first_seat, second_move)
    else:
        take_turn(arena, first, first_seat, second, second_seat, first_move)


def take_turn(arena: Any, agent: Any, seat: Any, other: Any, other_seat: Any, supplied: int) -> None:
    if supplied == NO_MOVE and arena.turn < len(arena.opening):
        supplied = arena.opening[arena.turn]
    seat.score = other_seat.their_score = arena.move_reward * seat.round
    began = call(arena.clock) if arena.clock else 0
    agent.move = supplied
    if supplied == NO_MOVE:
        if struct_at(BLUEPRINT, agent._blueprint).turned:
            choose_on_turned_board(agent, seat)
        else:
            call(seat._step, agent, seat, TURN)
    move = agent.move
    if arena.clock:
        seat._seconds += (call(arena.clock) - began) * _SECONDS_IN_A_TICK
    if move != RESIGN and not is_offered(seat, move):
        refuse_move(seat)
    seat._running = 0
    outcome = other_seat.side
    if move != RESIGN:
        outcome = struct_at(RULES, seat._rules).play(seat.board, seat.side, move)
        agent.meant = agent.my_last = other.their_last = seat._mine[seat.round] = arena.last_moves[seat.side] = move
        seat.round = other_seat._seen = seat.round + 1
        arena.turn += 1
    if outcome != ONGOING:
        arena.over = True
        settle(arena, seat, other_seat, outcome)
        settle(arena, other_seat, seat, outcome)
    elif arena.turn == arena.longest:
        raise ValueError(NEVER_ENDS)
    else:
        offer_moves(other_seat, seat)


@seldom
def choose_on_turned_board(agent: Any, seat: Any) -> None:
    """The whole chain sees equal positions as one, so no behavior needs to know of the symmetry."""
    rules, count = struct_at(RULES, seat._rules), seat._legal_count
    turn = turn_board(rules, seat.board, seat._legal)
    if turn and rules.legal_moves(seat.board, seat.side, seat._legal) != count:
        raise ValueError("the game's symmetry changes which moves are legal. Run `playchain check-game`")
    call(seat._step, agent, seat, TURN)
    if turn:
        agent.move = turn_back(rules, seat.board, seat._legal, turn, agent.move)


def offer_moves(seat: Any, waiting_seat: Any) -> None:
    seat._legal_count = struct_at(RULES, seat._rules).legal_moves(seat.board, seat.side, seat._legal)
    waiting_seat._legal_count = 0
    if seat._legal_count == 0:
        raise ValueError(NO_MOVES)


def is_offered(seat: Any, move: int) -> bool:
    """A loop of one length is quicker than a shorter one whose end cannot be predicted."""
    offered, count, found = seat._legal, seat._legal_count, False
    for place in range(len(offered)):
        found |= (offered[place] == move) & (place < count)
    return found


def settle(arena: Any, seat: Any, other_seat: Any, outcome: int) -> None:
    """The result takes the place of the last move's reward, whichever side's move ended the game."""
    seat.terminal, seat._legal_count = True, 0
    seat.result = 0 if outcome == DRAW else 1 if outcome == seat.side else -1
    final = arena.draw_reward if outcome == DRAW else arena.win_reward if outcome == seat.side else arena.loss_reward
    seat.score = other_seat.their_score = arena.move_reward * max(seat.round - 1, 0) + final


BOARD = Family(prepare, advance)
