"""The records that behaviors are handed as `me` and `ctx`, and the engine's writable views of the same memory."""

from typing import Any

from playchain.chain import order
from playchain.games.draws import advanced, draw_in_python, fraction
from playchain.games.native_payoffs import PAYOFFS, payoff_with
from playchain.games.native_rules import RULES
from playchain.native import ArrayOf, Layout, Member, Struct, quicker_in_python, struct_at, unchecked, window
from playchain.native.structs import MemberType, takes_words

START, TURN, END = 1, 2, 4
PASSES = {"start": START, "turn": TURN, "end": END}

NO_MOVE, RESIGN = -1, -2
UNLIMITED = 1 << 62
"""The length of a match that ends by chance, and the depth of a behavior that declares no `history`."""
_set_unguarded = Struct.__setattr__


def _random_in_python(me: Any) -> float:
    stream, number = draw_in_python(me._stream)
    _set_unguarded(me, "_stream", stream)
    return number


@quicker_in_python(_random_in_python)
def random(me: Any) -> float:
    stream = me._stream = advanced(me._stream)
    return fraction(stream)


def _chance_in_python(me: Any, probability: float) -> bool:
    stream, number = draw_in_python(me._stream)
    _set_unguarded(me, "_stream", stream)
    return number < probability


@quicker_in_python(_chance_in_python)
def chance(me: Any, probability: float) -> bool:
    return random(me) < probability


@unchecked
def pick(me: Any, count: int) -> int:
    return int(random(me) * count)


@takes_words
def attach(me: Any, name: int, before: int = 0, after: int = 0) -> None:
    me._chain = order.inserted(me._chain, name, before, after)


@takes_words
def detach(me: Any, name: int) -> None:
    me._chain = order.without(me._chain, name)


@takes_words
def attached(me: Any, name: int) -> bool:
    return order.place_of(me._chain, name) >= 0


PAST_MOVES = ("meant", "my_last", "their_last")
AGENT = Layout(
    "agent",
    dict.fromkeys(("move", *PAST_MOVES, "_stream", "_chain", "_line", "_blueprint", "_undrawn"), int),
    methods={method.__name__: method for method in (random, chance, pick, attach, detach, attached)},
)
"""What every agent's record begins with. Its own globals and fields follow.

`_undrawn` marks a newborn that has yet to draw its arrays' random first values.
"""

BLUEPRINT = Layout(
    "blueprint",
    {
        **dict.fromkeys(("step", "chain", "passes", "fresh", "size", "episode_at", "episode_size"), int),
        **dict.fromkeys(("rates", "again", "draw", "turned", "role"), int),
    },
)


@unchecked
def my_moves(ctx: Any) -> Any:
    return window(ctx._mine, max(ctx.round - ctx._dropped - ctx._depth, 0), ctx.round - ctx._dropped)


@unchecked
def their_moves(ctx: Any) -> Any:
    return window(ctx._theirs, max(ctx._seen - ctx._dropped - ctx._depth, 0), ctx._seen - ctx._dropped)


def _legal_in_python(ctx: Any) -> Any:
    moves, count = ctx._legal, ctx._legal_count
    return moves if len(moves) == count else window(moves, 0, count)


@quicker_in_python(_legal_in_python)
def legal(ctx: Any) -> Any:
    return window(ctx._legal, 0, ctx._legal_count)


def starting(ctx: Any) -> bool:
    return bool(ctx._phase == START)


def ending(ctx: Any) -> bool:
    return bool(ctx._phase == END)


def rules(ctx: Any) -> Any:
    if not ctx._rules:
        raise ValueError("only a board game has ctx.rules")
    return struct_at(RULES, ctx._rules)


def payoff(ctx: Any) -> float:
    if ctx._rules:
        raise ValueError("a board game has no ctx.payoff")
    if ctx.round == 0:
        return 0.0
    if ctx.players == 2:
        return float(ctx.payoffs[ctx.last_moves[ctx.side], ctx.last_moves[1 - ctx.side]])
    return float(ctx._paid[ctx.side])


def payoff_if(ctx: Any, action: int) -> float:
    if ctx._rules or ctx.round == 0:
        raise ValueError("ctx.payoff_if needs a previous round of a stage game")
    if not 0 <= action < ctx._legal_count:
        raise ValueError("ctx.payoff_if takes the number of one of this seat's actions")
    if ctx.players == 2:
        return float(ctx.payoffs[action, ctx.last_moves[1 - ctx.side]])
    return payoff_with(struct_at(PAYOFFS, ctx._payoffs), ctx.side, action)


OF_TWO_PLAYERS = ("their_last", "their_moves", "their_score", "payoffs", "their_payoffs", "them")
"""What `me` and `ctx` have only where there is one opponent."""

_SEAT_MEMBERS: dict[str, MemberType] = {
    **dict.fromkeys(("round", "length", "episode", "side", "players", "actions", "result"), int),
    **dict.fromkeys(("score", "their_score", "noise", "_seconds"), float),
    "terminal": bool,
    "traced": bool,
    "by_total": bool,
    "payoffs": ArrayOf("float64", 2),
    "their_payoffs": ArrayOf("float64", 2),
    "board": ArrayOf("int8"),
    **dict.fromkeys(("last_moves", "_mine", "_theirs", "_legal"), ArrayOf("int64")),
    "_paid": ArrayOf("float64"),
    **dict.fromkeys(("_seen", "_dropped", "_depth", "_legal_count", "_phase", "_rules", "_payoffs"), int),
    **dict.fromkeys(("_step", "_passes", "_running", "_noise_stream", "_individual", "_rates_out"), int),
    **dict.fromkeys(("_journal", "_habitat", "_agent", "_move", "_supplied", "_role"), int),
}
SEAT = Layout("seat", _SEAT_MEMBERS)
"""One side's view of an episode, as the engine writes it. A long match has `_dropped` its first rounds from `_mine`."""

CONTEXT = Layout(
    "ctx",
    {name: Member(kind, writable=False) for name, kind in _SEAT_MEMBERS.items()},
    base=SEAT,
    methods={"payoff_if": payoff_if},
    properties={getter.__name__: getter for getter in (my_moves, their_moves, legal, starting, ending, rules, payoff)},
    guarded=True,
)
