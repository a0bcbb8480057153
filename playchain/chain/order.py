"""A chain as one integer: four bits for each behavior, the first one lowest. Attaching never recompiles."""

from collections.abc import Sequence

from playchain.native import lowest_bit, unchecked

BITS = 4
MASK = (1 << BITS) - 1
MAX_BEHAVIORS = MASK
_ONES = sum(1 << BITS * place for place in range(MAX_BEHAVIORS))


def packed(codes: Sequence[int]) -> int:
    return sum(code << BITS * place for place, code in enumerate(codes))


def unpacked(chain: int) -> list[int]:
    return [chain >> BITS * place & MASK for place in range(length(chain))]


def length(chain: int) -> int:
    return place_of(chain, 0)


@unchecked
def place_of(chain: int, code: int) -> int:
    """Where a behavior stands, or -1. The lowest place that borrows from the next is the first that matches."""
    differences = chain ^ code * _ONES
    matches = (differences - _ONES) & ~differences & _ONES << BITS - 1
    if matches:
        return lowest_bit(matches) // BITS
    return -1 if code else MAX_BEHAVIORS


@unchecked
def without(chain: int, code: int) -> int:
    place = place_of(chain, code)
    if place < 0:
        return chain
    shift = BITS * place
    return chain & (1 << shift) - 1 | chain >> shift + BITS << shift


@unchecked
def inserted(chain: int, code: int, before: int, after: int) -> int:
    """The chain with a behavior put before or after another, or else last. One already there stays where it is."""
    if before and after:
        raise ValueError("attach takes before= or after=, not both")
    if place_of(chain, code) >= 0:
        return chain
    place = place_of(chain, before or after)
    if place < 0:
        raise ValueError("the behavior to attach next to is not in the chain")
    shift = BITS * (place + 1 if after else place)
    return chain & (1 << shift) - 1 | code << shift | chain >> shift << shift + BITS
