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
MAX_BRANCHES = 1000
_RESOLUTION = 2**53

Result = TypeVar("Result")


_CERTAIN = Fraction(1)


class Refusal(BaseException):
    """The text says why a behavior cannot be followed. It passes through any `except Exception` there."""


class Unlistable(Refusal):
    """Its random numbers can fall in too many ways."""


class Dice:
    """One way at a time. It follows a script, takes the first branch after that, and notes each branch not taken."""

    max_ways, max_choices = MAX_WAYS, MAX_CHOICES_IN_A_WAY

    def __init__(self, script: tuple[int, ...] = (), others: list[tuple[int, ...]] | None = None) -> None:
        self._others = [] if others is None else others
        self._follow(script)

    def advance(self) -> bool:
        """Go on to the next way. False after the last, when it is ready for another pass."""
        more = bool(self._others)
        self._follow(self._others.pop() if more else ())
        return more

    def _follow(self, script: tuple[int, ...]) -> None:
        self._script, self._used, self.drew_a_real = script, 0, False
        self.numerator: Any = 1
        self.denominator = 1

    @property
    def probability(self) -> Any:
        return Fraction(self.numerator, self.denominator) if self._used else _CERTAIN

    def branch(self, weights: Sequence[Any]) -> int:
        """One of the places of `weights`, which are in proportion to their chances."""
        possible = [place for place, weight in enumerate(weights) if weight]
        if len(possible) == 1:
            return possible[0]
        chosen = self._choose(possible)
        self.numerator *= weights[chosen]
        self.denominator *= sum(weights)
        return chosen

    def _choose(self, possible: Sequence[int]) -> int:
        if self._used == len(self._script):
            if self._used == self.max_choices:
                raise Unlistable
            self._others += [(*self._script, place) for place in possible[1:]]
            self._script += (possible[0],)
        self._used += 1
        return self._script[self._used - 1]

    def refuse_if_at_fault(self, error: Exception) -> None:
        """What `random` gives is no true float, so such an error may not be the behavior's own."""
        if self.drew_a_real and isinstance(error, TypeError | AttributeError):
            raise Unlistable from error

    def random(self) -> "_Real":
        self.drew_a_real = True
        return _Real(self, [Fraction(0), Fraction(1)], 1.0, 0.0)

    def chance(self, probability: float) -> bool:
        return bool(probability >= 1 or (probability > 0 and self.random() < probability))

    def pick(self, count: int) -> Any:
        count = settled(count)
        if count < 0 or not hasattr(count, "__index__"):
            return int(self.random() * count)
        if count > self.max_ways:
            raise Unlistable
        return _Whole(self, range(count)) if count > 1 else 0


class Coins(Dice):
    """Dice for a ceiling, which runs far more passes than a proof: chances are floats, and a pick is a true int."""

    max_ways = max_choices = MAX_BRANCHES

    @property
    def probability(self) -> float:
        return float(self.numerator / self.denominator)

    def chance(self, probability: float) -> bool:
        heads = float(probability)
        if not 0.0 < heads < 1.0:
            return heads >= 1.0
        happens = self._choose((0, 1)) == 1
        self.numerator *= heads if happens else 1.0 - heads
        return happens

    def pick(self, count: int) -> Any:
        return settled(super().pick(count))


def every_way(work: Callable[[Dice], Result], made_of: type[Dice] = Dice) -> Iterator[tuple[Result, Any]]:
    """What `work` returns for each way that its dice can fall, with that way's chance."""
    dice, ways = made_of(), 1
    yield work(dice), dice.probability
    while dice._others:
        if (ways := ways + 1) > dice.max_ways:
            raise Unlistable
        dice.advance()
        yield work(dice), dice.probability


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
        if math.isnan(bound) or not math.isfinite(self._scale + self._offset) or not self._scale:
            raise Unlistable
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

    def __round__(self, digits: int | None = None) -> Any:
        return math.floor(self + 0.5) if digits is None else self._unlistable()

    def _unlistable(self, *_: Any) -> Any:
        raise Unlistable

    __float__ = __pow__ = __rpow__ = __mod__ = __floordiv__ = __rtruediv__ = __abs__ = _unlistable


@lru_cache(maxsize=1024)
def _as_chance(bound: float) -> Fraction:
    """The fraction that was surely meant, such as 1/3, or else the share of the generator's numbers below it."""
    bound = min(max(bound, 0.0), 1.0)
    simple = Fraction(bound).limit_denominator(10_000)
    return simple if float(simple) == bound else Fraction(math.ceil(bound * _RESOLUTION), _RESOLUTION)
