"""Operations that Python cannot spell for a compiler. `backend/primitives.py` has their machine form."""

import ctypes
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from playchain.native.structs import Layout, Struct

Function = TypeVar("Function", bound=Callable[..., Any])

_ALL_BITS, _SIGN_BIT = (1 << 64) - 1, 1 << 63
MIX_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
MIX_LAST_SHIFT = 31
(_FIRST_SHIFT, _FIRST_FACTOR), (_SECOND_SHIFT, _SECOND_FACTOR) = MIX_STEPS
_slice_of = np.ndarray.__getitem__


def primitive(function: Function) -> Function:
    vars(function)["primitive"] = True
    return function


def unchecked(function: Function) -> Function:
    """Compile this function without bounds or overflow checks, whoever calls it. What it calls is not affected."""
    vars(function)["unchecked"] = True
    return function


def seldom(function: Function) -> Function:
    """Keep this function's code out of its callers, most of which never reach it."""
    vars(function)["seldom"] = True
    return function


def quicker_in_python(shortcut: Function) -> Callable[[Callable[..., Any]], Function]:
    """Compile the decorated function, but in Python run `shortcut`, which must give the same bits."""

    def pair(function: Callable[..., Any]) -> Function:
        vars(shortcut)["py_func"], shortcut.__name__ = function, function.__name__
        return shortcut

    return pair


@primitive
def mix(value: int) -> int:
    """The splitmix64 finaliser: every bit of the result depends on every bit of `value`."""
    value = int(value) & _ALL_BITS
    value = (value ^ value >> _FIRST_SHIFT) * _FIRST_FACTOR & _ALL_BITS
    value = (value ^ value >> _SECOND_SHIFT) * _SECOND_FACTOR & _ALL_BITS
    return (value ^ value >> MIX_LAST_SHIFT ^ _SIGN_BIT) - _SIGN_BIT


@primitive
def wrapping_add(first: int, second: int) -> int:
    total = int(first) + int(second)
    return total if total.bit_length() < 64 else (total + _SIGN_BIT & _ALL_BITS) - _SIGN_BIT


@primitive
def shift_right(value: int, places: int) -> int:
    """Shift in zeros, whatever the sign."""
    return (int(value) & _ALL_BITS) >> places if places else value


@primitive
def popcount(value: int) -> int:
    return (int(value) & _ALL_BITS).bit_count()


@primitive
def lowest_bit(value: int) -> int:
    """The place of the lowest set bit, or 64 for none."""
    return (int(value) & -int(value)).bit_length() - 1 if value else 64


@primitive
def highest_bit(value: int) -> int:
    """The place of the highest set bit, or -1 for none."""
    return (int(value) & _ALL_BITS).bit_length() - 1


@primitive
def highest(values: Any) -> float:
    """Of a row of floats, NaN apart. It is minus infinity for none, and never a zero with a sign."""
    return float(max((-math.inf, *values))) + 0.0


@primitive
def clear_best(values: Any) -> int:
    """The place of the highest in a row of floats, or -1 if any is neither above nor below the highest before it."""
    best, place = -math.inf, -1
    for at, value in enumerate(values):
        if value > best:
            best, place = value, at
        elif not value < best:
            return -1
    return place


@primitive
def count_not_below(values: Any, level: float) -> int:
    """Of a row of floats. NaN is below nothing."""
    return sum(not value < level for value in values)


@primitive
def struct_at(layout: Layout, address: int) -> Any:
    return layout.at(address)


@primitive
def struct_after(layout: Layout, struct: Struct, offset: int) -> Any:
    """A record in the same block of memory as another. LLVM can then tell the two apart."""
    return layout.at(struct._address + offset)


@primitive
def address_of(struct: Struct) -> int:
    return struct._address


@primitive
def view_as(layout: Layout, struct: Struct) -> Any:
    """The same memory under another layout."""
    views: Any = struct.__dict__
    try:
        return views[layout]
    except KeyError:
        return views.setdefault(layout, layout.at(struct._address))


@primitive
def window(array: Any, start: int, stop: int) -> Any:
    """`array[start:stop]`, for bounds known to be in order and in range."""
    return array if stop - start == len(array) else _slice_of(array, slice(start, stop))


@primitive
def copy_bytes(target: int, source: int, size: int) -> None:
    ctypes.memmove(target, source, size)


@primitive
def prefetch(array: Any, index: int) -> None:
    """Have the processor fetch an item that will soon be needed. The index may be out of range."""
