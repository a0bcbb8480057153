"""What holds still while an arena plays, written as recipes for the second tier."""

from collections.abc import Callable, Iterator, Sequence
from ctypes import c_int64
from itertools import product
from typing import Any

from playchain.chain import order
from playchain.chain.blueprint import Blueprint
from playchain.chain.kind import KEPT_CHAIN
from playchain.chain.records import AGENT, BLUEPRINT, SEAT, START, TURN
from playchain.chain.usual_order import usual_order
from playchain.episodes.arena import Arena
from playchain.episodes.passes import ARENA
from playchain.games.native_payoffs import PAYOFFS
from playchain.learning.stability import LOOKOUT, STATE, STATE_FIELDS, WATCH
from playchain.native import ArrayOf, Layout, Struct, kernels
from playchain.native.structs import WORD
from playchain.native.tier.recipe import Constant, Loop, Path, Seating, Step, Word

MAX_LINE_UPS = 4
"""Up to this many, each gets a loop of its own. Past that, one loop has the whole cast and chooses among it."""
MAX_CAST = 64
_MANY_ROUNDS, _FEW_CELLS = 16, 9
_MOST_ACTIONS_LISTED = 64
_TO_AGENT = (SEAT.offsets["_agent"],)
_TO_BLUEPRINT = (*_TO_AGENT, AGENT.offsets["_blueprint"])
_OF_ARENA = ("seats", "symmetric", "noise", "move_reward", "start", "opening", "last_moves")
_OF_SEAT = ("players", "actions", "by_total", "noise", "payoffs", "their_payoffs", "board", "last_moves", "_legal")
_OF_STAGE_SEAT = (*_OF_SEAT, "terminal", "result", "_legal_count", "_rules")
_OF_RULES = ("moves", "cells", "marks", "max_turns")
_OF_PAYOFFS = ("own_weight", "moves", "strides", "trial", "paid", "table", "shown")
_OF_LOOKOUT = ("sweeps", "legal", "values", "greedy")


def lone_step(blueprint: Blueprint) -> Step:
    return _step(blueprint, ())


def loop(arena: Arena, blueprints: Sequence[Blueprint], *, drops_moves: bool) -> tuple[Loop, list[int]]:
    """Also the role of each blueprint: its place in the cast, which those with the same recipe share."""
    steps = {blueprint: _seated_step(blueprint, arena) for blueprint in blueprints}
    cast = {repr(step): step for step in steps.values()}
    roles = {text: role for role, text in enumerate(cast)}
    line_ups, cells = _line_ups(arena, steps), len(arena.record.start)
    recipe: Loop = {
        "symbol": str(kernels.symbol_at(arena.record.play)),
        "constants": list(_of_arena(arena)),
        "of_every_seat": list(_of_every_seat(arena, blueprints, drops_moves=drops_moves)),
        "of_one_seat": list(_of_one_seat(arena)) if len(arena.seats) == 2 else [],
        "false_at_first": [_word(SEAT, "traced")],
        "short_arrays": {"board": cells} if 0 < cells <= _FEW_CELLS else {},
        "has_many_rounds": not arena.rules and arena.record.longest >= _MANY_ROUNDS,
        "seating": _seating(len(arena.seats)),
        "line_ups": line_ups,
        "cast": [] if line_ups else list(cast.values())[:MAX_CAST],
    }
    return recipe, [roles[repr(step)] for step in steps.values()]


def _step(blueprint: Blueprint, to_agent: Path) -> Step:
    kind, layout, entrant = blueprint.kind, blueprint.kind.layout, blueprint.entrant
    fixed = [name for name in kind.globals if name in layout.members and not layout.members[name].writable]
    # A twin's arrays lie in another record, at a distance that depends on the population.
    constants = _alike(
        [blueprint.newborn], [*dict.fromkeys([*fixed, *entrant.shapes])], to_agent, lambda _: not entrant.twin
    )
    return {
        "symbol": str(kernels.symbol_at(blueprint.compiled_step)),
        "constants": list(constants),
        "chains": [_word(layout, name) for name in ("_chain", KEPT_CHAIN) if name in layout.members],
        "usual_chain": order.packed(usual_order(kind.behaviors, kind.chain, kind.codes)),
        "first_chain": kind.packed_chain,
        "renamed": {},
        "arrays": {},
        "size": layout.size,
    }


def _seated_step(blueprint: Blueprint, arena: Arena) -> Step:
    step, layout, counts = _step(blueprint, _TO_AGENT), blueprint.kind.layout, set(map(len, arena.game.actions))
    watched = [name for name in STATE_FIELDS if name in layout.members and arena.record.watch]
    step["renamed"] = {_word(layout, name)["region"]: STATE.region(0) for name in watched}
    if not arena.rules and len(counts) == 1 and max(counts) <= _MOST_ACTIONS_LISTED:
        step["arrays"] = {_word(SEAT, "_legal")["region"]: list(range(max(counts)))}
    return step


def _line_ups(arena: Arena, steps: dict[Blueprint, Step]) -> list[list[Step]]:
    """Each pair that can meet, if those are few and all their steps can be inlined."""
    population = arena.population
    others = [item for item in population.blueprints if item.kind.behaviors and item not in steps]
    if len(arena.seats) != 2 or others or len(steps) > MAX_LINE_UPS + 1:
        return []
    sides = [[item for item in steps if item.entrant.side in (side, None)] for side in range(2)]
    pairs = [pair for pair in product(*sides) if pair[0] is not pair[1] or len(population) > len(steps)]
    line_ups = [[_set_apart(steps[item], side) for side, item in enumerate(pair)] for pair in pairs]
    distinct = list({repr(line_up): line_up for line_up in line_ups}.values())
    return distinct if len(distinct) <= MAX_LINE_UPS else []


def _set_apart(step: Step, side: int) -> Step:
    """Once its agent is seated, only the step touches these words."""
    own = (AGENT.offsets["_stream"], AGENT.offsets["_chain"], *range(AGENT.size, step["size"], WORD))
    renamed = {AGENT.region(offset): f"{AGENT.region(offset)} of side {side}" for offset in own}
    return step | {"renamed": renamed | step["renamed"]}


def _of_arena(arena: Arena) -> Iterator[Constant]:
    record = arena.record
    yield {"region": _word(ARENA, "specialised")["region"], "value": 0, "paths": []}
    yield from _alike([record], _OF_ARENA, (), arena.holds)
    yield from _addresses(record, ("clock", "watch"), ())
    if len(arena.seats) != 2:
        payoffs, to_payoffs = PAYOFFS.at(record.payoffs), (ARENA.offsets["payoffs"],)
        yield from _alike([payoffs], _OF_PAYOFFS, to_payoffs)
        yield from _addresses(payoffs, ["function"], to_payoffs)
    if kernels.symbol_at(record.watch):
        watch, to_watch = arena.watch.record, (ARENA.offsets["watched"],)
        yield from _alike([watch], ["lookouts"], to_watch)
        for item in _alike(watch._kept, _OF_LOOKOUT, ()):
            places = range(item["paths"][0][0], watch.lookouts * LOOKOUT.size, LOOKOUT.size)
            yield item | {"paths": [[*to_watch, WATCH.offsets["first_lookout"], place] for place in places]}


def _of_every_seat(arena: Arena, blueprints: Sequence[Blueprint], *, drops_moves: bool) -> Iterator[Constant]:
    yield from _alike(arena.seats, _fixed_in(arena.seats[0]), ())
    if not drops_moves:
        yield _constant(SEAT, SEAT.offsets["_dropped"], 0, ())
    if arena.rules:
        handle, to_rules = arena.rules.handle, (SEAT.offsets["_rules"],)
        yield from _alike([item.record for item in blueprints], ["turned"], _TO_BLUEPRINT)
        yield from _alike([handle], _OF_RULES, to_rules)
        yield from _addresses(handle, ("_legal_moves", "_play"), to_rules)


def _of_one_seat(arena: Arena) -> Iterator[Constant]:
    names = ("side", *_fixed_in(arena.seats[0]))
    shared = {item["region"] for item in _alike(arena.seats, names, ())}
    for seat in arena.seats:
        for item in _alike([seat], names, (), arena.holds):
            if item["region"] not in shared:
                yield item | {"paths": [[seat._address - arena.record._address + item["paths"][0][0]]]}


def _fixed_in(seat: Any) -> tuple[str, ...]:
    return _OF_SEAT if seat._rules else _OF_STAGE_SEAT


def _alike(
    records: Sequence[Struct], names: Sequence[str], route: Path, is_placed: Callable[[int], bool] = lambda _: False
) -> Iterator[Constant]:
    """The words of these members that are the same in all the records. `is_placed` says so of an array's distance.

    A float stays data unless it is zero, so that a sweep over a rate is compiled once, not once for each value.
    """
    layout = records[0]._layout
    for name in names:
        member, start = layout.members[name], layout.offsets[name]
        places = (record._address + _bits(record, start) for record in records)
        moves = isinstance(member.type, ArrayOf) and not all(map(is_placed, places))
        for offset in range(start + WORD * moves, start + member.size, WORD):
            value, *other_values = {_bits(record, offset) for record in records}
            if not other_values and (member.type is not float or value == 0):
                yield _constant(layout, offset, value, route) | {"is_flag": member.type is bool}


def _addresses(record: Struct, names: Sequence[str], route: Path) -> Iterator[Constant]:
    """Those that are 0 or a kernel's. The rest lead to Python."""
    for name in names:
        address = getattr(record, name)
        if not address or kernels.symbol_at(address):
            yield _constant(record._layout, record._layout.offsets[name], kernels.symbol_at(address) or 0, route)


def _bits(record: Struct, offset: int) -> int:
    return c_int64.from_address(record._address + offset).value


def _constant(layout: Layout, offset: int, value: int | str, route: Path) -> Constant:
    return {"region": layout.region(offset), "value": value, "paths": [[*route, offset]]}


def _word(layout: Layout, name: str) -> Word:
    return {"region": layout.region(layout.offsets[name]), "offset": layout.offsets[name]}


def _seating(count: int) -> Seating:
    return {
        "first": ARENA.size,
        "size": SEAT.size,
        "count": count,
        "step": _word(SEAT, "_step"),
        "agent": _word(SEAT, "_agent"),
        "side": _word(SEAT, "side"),
        "phase": _word(SEAT, "_phase"),
        "role": _word(SEAT, "_role"),
        "expected_role": [*_TO_BLUEPRINT, BLUEPRINT.offsets["role"]],
        "agent_size": AGENT.size,
        "start": START,
        "turn": TURN,
    }
