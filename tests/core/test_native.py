import math
import random
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playchain.native import (
    ArrayOf,
    Callback,
    CannotCompile,
    Choice,
    Kernel,
    Layout,
    PlainArray,
    call,
    highest_bit,
    lowest_bit,
    mix,
    popcount,
    shift_right,
    wrapping_add,
)

WHOLE = st.integers(-(2**63), 2**63 - 1) | st.integers(-70, 70)
REAL = st.floats(-1e3, 1e3) | st.sampled_from([0.0, 1e300, -1.0])


def outcome(function, *args):
    """The result, or "fails" for an error and for what compiled code has no type for."""
    try:
        result = function(*args)
    except (ArithmeticError, ValueError):
        return "fails"
    too_large = isinstance(result, int) and not -(2**63) <= result < 2**63
    return "fails" if too_large or isinstance(result, complex) else result


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a // b,
        lambda a, b: a % b,
        lambda a, b: a % (1 << b % 63),
        lambda a, b: a % -(1 << b % 63),
        lambda a, b: a << b % 100,
        lambda a, b: a >> b,
        lambda a, b: a ** (b % 70),
        lambda a, b: -a,
        lambda a, b: abs(a),
        lambda a, b: mix(a) ^ wrapping_add(a, b) ^ shift_right(a, b % 64),
        lambda a, b: popcount(a) + 100 * lowest_bit(a) + 10_000 * highest_bit(a),
    ],
)
def test_whole_numbers_give_pythons_answer_or_fail(function):
    compiled = Kernel(function)

    @given(WHOLE, WHOLE)
    def check(a, b):
        assert outcome(compiled, a, b) == outcome(function, a, b)

    check()
    assert outcome(compiled, -(2**63), -1) == outcome(function, -(2**63), -1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x / y,
        lambda x, y: x**y,
        lambda x, y: x**3,
        lambda x, y: x % y,
        lambda x, y: math.log(x),
        lambda x, y: math.exp(x),
        lambda x, y: math.sqrt(x),
        lambda x, y: int(x),
        lambda x, y: round(x),
    ],
)
def test_floats_give_pythons_answer_or_fail(function):
    compiled = Kernel(function)

    @given(REAL, REAL)
    def check(x, y):
        assert outcome(compiled, x, y) == outcome(function, x, y)

    check()


def test_a_truth_becomes_a_float():
    compiled = Kernel(lambda a, b: float(a == b))
    assert (compiled(1, 1), compiled(1, 2)) == (1.0, 0.0)


def test_a_kernel_with_bound_arguments_sees_their_memory_and_takes_the_rest_of_any_type():
    numbers = np.array([1.0, 2.0])
    bound = Kernel(lambda arrays, at, factor: arrays[0][at] * factor).bind((numbers,))
    numbers[1] = 5
    assert (bound(0, 3), bound(1, 0.5)) == (3.0, 2.5)


def test_mix_is_splitmix64():
    # The first output of Vigna's splitmix64 for seed 1234567.
    assert mix(wrapping_add(1234567, 0x9E3779B97F4A7C15)) % 2**64 == 6457827717110365317


def fibonacci(n) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def scaled(value, factor=2):
    return value * factor


class Pair(NamedTuple):
    values: np.ndarray
    offset: float


def test_helpers_may_recurse_and_take_keywords():
    assert Kernel(lambda n: scaled(fibonacci(n)) + scaled(1, factor=1000))(10) == 1110


def test_named_tuples_and_arrays_are_passed_by_reference():
    def shift(pair):
        pair.values[-1, 1] += pair.offset
        return pair.values.sum() > 0

    pair = Pair(np.zeros((3, 2)), 1.5)
    assert Kernel(shift)(pair) is True
    assert pair.values[2, 1] == 1.5


def test_code_may_allocate():
    assert Kernel(lambda n: np.arange(n).sum() + len([i for i in range(n) if i % 2]))(10) == 50


def test_exceptions_arrive_with_their_values():
    def fail(n):
        raise KeyError(f"no {n}")

    with pytest.raises(KeyError, match="no 7"):
        Kernel(fail)(7)
    with pytest.raises(IndexError):
        Kernel(lambda values: values[-3])(np.zeros(2))


def test_records_are_shared_with_python():
    def twice(record):
        return 2 * record.count

    layout = Layout(
        "record",
        {"count": int, "on": bool, "mode": Choice(("a", "b")), "table": ArrayOf("float64", 2)},
        properties={"twice": twice},
    )

    def update(record):
        record.count += 1
        record.on = record.mode == "b"
        record.table[1, 2] = record.twice

    table = np.zeros((2, 3))
    record = layout.new(count=4, mode="b", table=table)
    Kernel(update)(record)
    assert (record.count, record.on, table[1, 2]) == (5, True, 10)


def test_compiled_code_calls_python_by_address():
    callback = Callback(lambda values, n: 10 // (values[1] - n), (ArrayOf("int64"), int))
    caller = Kernel(lambda address, values, n: call(address, values, n) + 1)
    assert caller(callback.address, np.array([0, 7]), 2) == 3
    with pytest.raises(ZeroDivisionError):
        caller(callback.address, np.array([0, 7]), 7)


TABLE = {1: 2}


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda n: {n: 1}[n], "a dict"),
        (lambda n: TABLE[n], '"TABLE" is a dict'),
        (lambda n: random.random(), "use me.random"),
        (lambda n: np.random.rand(), "use me.random"),
        (lambda n: print(n), "print"),
        (lambda n: pytest.approx(n), '"pytest"'),
        (lambda n: n & 0xFFFFFFFFFFFFFFFF, "past 64 bits"),
    ],
)
def test_a_refusal_gives_its_reason_and_line(function, reason):
    with pytest.raises(CannotCompile, match=reason) as refusal:
        Kernel(function)(1)
    assert refusal.value.line == function.__code__.co_firstlineno


@pytest.mark.parametrize("shape", [(4,), (3, 2), (2, 2, 2)])
def test_a_plain_array_is_indexed_as_numpy_does_it(shape):
    def outcome(array, index):
        try:
            return np.asarray(array[index]).tolist()
        except IndexError:
            return "refused"

    array = np.arange(float(math.prod(shape))).reshape(shape)
    wholes = [0, -1, 9, (), (0,), (0, 1), (0, 9), (0, 1, -1), (0, 0, 0, 0), (np.int64(1), 0)]
    for index in [*wholes, (True, 0), (1.0, 0), (0, slice(None)), (np.array([0]), 0), (None, 0), (..., 0)]:
        assert outcome(array.view(PlainArray), index) == outcome(array, index), index
