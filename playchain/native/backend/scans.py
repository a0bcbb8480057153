"""The machine form of the scans of a row of floats. LLVM vectorises none that is short, so they are spelled out."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from playchain.native.backend.types import INT

_LANES = 16
_STEPS = (8, 4, 2, 1)
_REAL, _SHORT, _BIT = ir.DoubleType(), ir.IntType(32), ir.IntType(1)
_REALS, _MASK, _BITS = ir.VectorType(_REAL, _LANES), ir.VectorType(_BIT, _LANES), ir.IntType(_LANES)
_LOWEST = _REALS([-math.inf] * _LANES)


def highest(builder: Any, data: Any, length: Any) -> Any:
    best = cgutils.alloca_once_value(builder, _LOWEST)
    with _blocks(builder, data, length) as (_, values, _):
        builder.store(_higher(builder, values, builder.load(best)), best)
    lanes = builder.load(best)
    for step in _STEPS:
        halves = (_shuffled(builder, lanes, lanes, range(start, start + step)) for start in (0, step))
        lanes = _higher(builder, *halves)
    return builder.fadd(builder.extract_element(lanes, _SHORT(0)), _REAL(0.0))


def clear_best(builder: Any, data: Any, length: Any) -> Any:
    """Each value is set beside the highest of those before it. The best is the last that is above that."""
    best, place, ties = (cgutils.alloca_once_value(builder, first) for first in (_LOWEST, INT(-1), _BITS(0)))
    with _blocks(builder, data, length) as (start, values, present):
        earlier = builder.load(best)
        before = _shuffled(builder, earlier, values, range(_LANES - 1, 2 * _LANES - 1))
        for step in _STEPS:
            before = _higher(
                builder, before, _shuffled(builder, earlier, before, range(_LANES - step, 2 * _LANES - step))
            )
        level = builder.and_(builder.bitcast(builder.fcmp_unordered("==", values, before), _BITS), present)
        builder.store(builder.or_(builder.load(ties), level), ties)
        above = builder.zext(builder.bitcast(builder.fcmp_ordered(">", values, before), _BITS), INT)
        last = builder.sub(builder.add(start, INT(63)), builder.ctlz(above, _BIT(0)))
        builder.store(builder.select(builder.icmp_unsigned("==", above, INT(0)), builder.load(place), last), place)
        so_far = _higher(builder, values, before)
        builder.store(_shuffled(builder, so_far, so_far, [_LANES - 1] * _LANES), best)
    return builder.select(builder.icmp_unsigned("==", builder.load(ties), _BITS(0)), builder.load(place), INT(-1))


def count_not_below(builder: Any, data: Any, length: Any, level: Any) -> Any:
    count, first = cgutils.alloca_once_value(builder, INT(0)), builder.insert_element(_LOWEST, level, _SHORT(0))
    levels = _shuffled(builder, first, first, [0] * _LANES)
    with _blocks(builder, data, length) as (_, values, present):
        found = builder.and_(builder.bitcast(builder.fcmp_unordered(">=", values, levels), _BITS), present)
        builder.store(builder.add(builder.load(count), builder.zext(builder.ctpop(found), INT)), count)
    return builder.load(count)


SCANS: dict[str, Callable[..., Any]] = {scan.__name__: scan for scan in (highest, clear_best, count_not_below)}


@contextmanager
def _blocks(builder: Any, data: Any, length: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each block's start, its values, and a bit for each that lies within the array. The rest are never read."""
    signature = ir.FunctionType(_REALS, [_REALS.as_pointer(), _SHORT, _MASK, _REALS])
    load = cgutils.get_or_insert_function(builder.module, signature, f"llvm.masked.load.v{_LANES}f64.p0")
    with cgutils.for_range_slice(builder, INT(0), length, INT(_LANES)) as (start, _):
        left = builder.sub(length, start)
        count = builder.select(builder.icmp_signed("<", left, INT(_LANES)), left, INT(_LANES))
        present = builder.trunc(builder.sub(builder.shl(INT(1), count), INT(1)), _BITS)
        block = builder.bitcast(builder.gep(data, [start]), _REALS.as_pointer())
        yield start, builder.call(load, [block, _SHORT(8), builder.bitcast(present, _MASK), _LOWEST]), present


def _higher(builder: Any, first: Any, second: Any) -> Any:
    """The second, if the first is NaN."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _shuffled(builder: Any, first: Any, second: Any, places: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_SHORT, len(places))(list(places)))
