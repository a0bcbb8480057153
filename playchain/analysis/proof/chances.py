"""Every way that a behavior's random numbers can fall, each with its exact chance.

A number stays undecided until the behavior asks something of it, and then only that is settled. So `me.pick(9) == 0`
has two ways rather than nine, and `me.random() < 0.3` has two rather than 2 ** 53.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

MAX_WAYS = 20_000
MAX_CHOICES_IN_A_WAY = 200
_RESOLUTION = 2**53

Result = TypeVar("Result")


class Unlistable(BaseException):
    """It passes through any `except Exception` in a behavior."""


class Dice:
    """One way. It follows `script`, takes the first branch after that, and notes each branch not taken."""

    def __init__(self, script: tuple[int, ...], others: list[tuple[int, ...]]) -> None:
        self._script, self._others, self._used = script, others, 0
        self.numerator = self.denominator = 1

    def branch(self, weights: Sequence[Any]) -> int:
        """One of the places of `weights`, which are whole numbers or fractions in proportion to their chances."""
        possible = [place for place, weight in enumerate(weights) if weight]
        if len(possible) == 1:
            return possible[0]
        if self._used == len(self._script):
            if self._used == MAX_CHOICES_IN_A_WAY:
                raise Unlistable
            self._others += [(*self._script, place) for place in possible[1:]]
            self._script += (possible[0],)
        chosen = self._script[self._used]
        self._used += 1
        self.numerator *= weights[chosen]
        self.denominator *= sum(weights)
        return chosen

    def random(self) -> "_Real":
        return _Real(self, [Fraction(0), Fraction(1)], 1.0, 0.0)

    def chance(self, probability: float) -> bool:
        return bool(probability >= 1 or (probability > 0 and self.random() < probability))

    def pick(self, count: int) -> Any:
        count = operator.index(count)
        if count > MAX_WAYS:
            raise Unlistable
        return _Whole(self, range(count)) if count > 1 else 0


def every_way(work: Callable[[Dice], Result]) -> Iterator[tuple[Result, Fraction]]:
    """What `work` returns for each way that its dice can fall, with that way's chance."""
    scripts: list[tuple[int, ...]] = [()]
    for _ in range(MAX_WAYS):
        dice = Dice(scripts.pop(), scripts)
        yield work(dice), Fraction(dice.numerator, dice.denominator)
        if not scripts:
            return
    raise Unlistable


def settled(value: Any) -> Any:
    """A value that is about to be stored."""
    if isinstance(value, _Real):
        raise Unlistable
    return int(value) if isinstance(value, _Whole) else value


class _Whole:
    """What `me.pick` gives: one of some whole numbers, each as likely."""

    def __init__(self, dice: Dice, candidates: Sequence[int]) -> None:
        self._dice, self._candidates = dice, candidates

    def __index__(self) -> int:
        self._candidates = [self._candidates[self._dice.branch([1] * len(self._candidates))]]
        return self._candidates[0]

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __bool__(self) -> bool:
        return self._holds(operator.ne, 0)

    def _holds(self, relation: Callable[[Any, Any], Any], other: Any) -> bool:
        other = settled(other)
        groups: tuple[list[int], list[int]] = [], []
        for candidate in self._candidates:
            groups[bool(relation(candidate, other))].append(candidate)
        holds = self._dice.branch((len(groups[0]), len(groups[1])))
        self._candidates = groups[holds]
        return bool(holds)


def _teach_whole_numbers() -> None:
    def comparing(relation: Any) -> Any:
        return lambda self, other: self._holds(relation, other)

    def settling(function: Any, step: int = 1) -> Any:
        return lambda *operands: function(*map(settled, operands[::step]))

    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        setattr(_Whole, f"__{name}__", comparing(getattr(operator, name)))
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor"):
        setattr(_Whole, f"__{name}__", settling(getattr(operator, f"__{name}__")))
        setattr(_Whole, f"__r{name}__", settling(getattr(operator, f"__{name}__"), -1))
    for name, function in {"neg": operator.neg, "abs": abs, "invert": operator.invert, "divmod": divmod}.items():
        setattr(_Whole, f"__{name}__", settling(function))


_teach_whole_numbers()


class _Real:
    """`me.random() * scale + offset`. All that are made from one draw share `span`, where it is known to lie."""

    __array_ufunc__ = None

    def __init__(self, dice: Dice, span: list[Fraction], scale: float, offset: float) -> None:
        self._dice, self._span, self._scale, self._offset = dice, span, scale, offset

    def __lt__(self, bound: Any) -> bool:
        low, high = self._span
        cut = min(max(_as_chance((float(bound) - self._offset) / self._scale), low), high)
        above = self._dice.branch((cut - low, high - cut))
        self._span[1 - above] = cut
        return bool(above) == (self._scale < 0)

    def __ge__(self, bound: Any) -> bool:
        return not self < bound

    __le__, __gt__ = __lt__, __ge__

    def __mul__(self, factor: Any) -> Any:
        factor = float(factor)
        return _Real(self._dice, self._span, self._scale * factor, self._offset * factor) if factor else 0.0

    def __add__(self, term: Any) -> "_Real":
        return _Real(self._dice, self._span, self._scale, self._offset + float(term))

    __rmul__, __radd__ = __mul__, __add__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, term: Any) -> "_Real":
        return self + -float(term)

    def __rsub__(self, term: Any) -> Any:
        return -self + term

    def __truediv__(self, divisor: Any) -> Any:
        return self * (1 / float(divisor))

    def __floor__(self) -> int:
        whole = math.floor(min(self._offset, self._offset + self._scale))
        while self >= whole + 1:
            whole += 1
        return whole

    def __int__(self) -> int:
        whole = math.floor(self)
        return whole + (whole < 0)

    def _unlistable(self, *_: Any) -> Any:
        raise Unlistable

    __float__ = __pow__ = __rpow__ = __mod__ = __floordiv__ = __rtruediv__ = __abs__ = __round__ = _unlistable


@lru_cache(maxsize=1024)
def _as_chance(bound: float) -> Fraction:
    """The fraction that was surely meant, such as 1/3, or else the share of the generator's numbers below it."""
    bound = min(max(bound, 0.0), 1.0)
    simple = Fraction(bound).limit_denominator(10_000)
    return simple if float(simple) == bound else Fraction(math.ceil(bound * _RESOLUTION), _RESOLUTION)
