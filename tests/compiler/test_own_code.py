"""Where our own code takes a shorter way than numba's, it must still give Python's result."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

from playchain.native import Kernel, Layout

LARGEST = 2**63 - 1
POINT = Layout("point", {"x": int})


def nested(start, stop):
    total = 0
    for outer in range(start, stop):
        if outer % 3 == 0:
            continue
        for inner in range(stop - outer):
            if inner == 2:
                break
            total += 10 + inner
        else:
            total += 1
    return total


def bounds_are_read_once(start, stop):
    turns = 0
    for place in range(start, stop):
        stop, place = start, 0
        turns += 1 + place
    return turns


def one_range_twice(start, stop):
    places, turns = range(start, stop), 0
    for _ in places:
        for _ in places:
            turns += 1
    return turns


def either_range(start, stop):
    last = -1
    for place in range(start, stop) if start % 2 else range(stop, start, -1):
        last = place
    return last


def swapping(start, stop):
    first, second = 1, 2
    for _ in range(start, stop):
        first, second = second, first + 2 * second
    return 1000 * first + second


@pytest.mark.parametrize("function", [nested, bounds_are_read_once, one_range_twice, either_range, swapping])
def test_a_loop_over_a_range_runs_as_in_python(function):
    compiled = Kernel(function)
    for bounds in [*product((-3, 0, 1, 4), repeat=2), (LARGEST - 3, LARGEST), (LARGEST, LARGEST)]:
        assert compiled(*bounds) == function(*bounds), bounds


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "uint8"])
def test_a_range_may_end_at_a_narrow_number(dtype):
    def total(ends):
        result = 0
        for place in range(ends[0], ends[1]):
            result += place
        return result

    assert Kernel(total)(np.array([120, 127], dtype)) == 120 + 121 + 122 + 123 + 124 + 125 + 126


def test_min_and_max_keep_the_first_where_nothing_compares():
    def spread(first, second, whole):
        return 4 * max(first, second, whole) + min(first, second) + int(whole > 0)

    compiled = Kernel(spread)
    for args in product((-1.5, 2.0, math.nan), (0.5, math.nan), (-7, 7)):
        assert repr(compiled(*args)) == repr(float(spread(*args))), args


class Inner(NamedTuple):
    flag: bool
    table: np.ndarray
    pair: tuple[float, np.ndarray]


class Outer(NamedTuple):
    first: Inner
    point: object
    second: Inner


def from_inner(inner):
    inner.table[1, 0] += 1
    return inner.table[1, 2] + inner.pair[0] * inner.pair[1][-1] + len(inner.table) if inner.flag else 0.0


def by_name(outer, count):
    chosen = outer.first if count else outer.second
    return from_inner(chosen) + from_inner(outer.second) + outer.point.x


def unpacked(outer, count):
    first, point, second = outer
    return from_inner(first if count else second) + from_inner(second) + point.x


@pytest.mark.parametrize("function", [by_name, unpacked])
def test_named_tuples_within_each_other_are_read_and_written_through(function):
    first, second = (
        Inner(flag, np.arange(6).reshape(2, 3), (0.5, np.array([1, 8], np.int8))) for flag in (True, False)
    )
    assert Kernel(function)(Outer(first, POINT.new(x=100), second), 1) == 5 + 0.5 * 8 + 2 + 100
    assert (first.table[1, 0], second.table[1, 0]) == (4, 4)


def refuse(number):
    if number < 0:
        raise ValueError("it is negative")
    return number


def passing_on(number):
    return refuse(number) + 1


def catching(number):
    try:
        return passing_on(number)
    except Exception:
        return -1


def test_an_exception_passes_through_callers_until_one_catches_it():
    assert (Kernel(catching)(4), Kernel(catching)(-4)) == (5, -1)
    with pytest.raises(ValueError, match="it is negative"):
        Kernel(passing_on)(-4)
