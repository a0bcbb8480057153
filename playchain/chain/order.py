"""A chain as one integer: four bits for each behavior, the first one lowest. Attaching never recompiles."""

from collections.abc import Sequence

BITS = 4
MASK = (1 << BITS) - 1
MAX_BEHAVIORS = MASK


def packed(codes: Sequence[int]) -> int:
    return sum(code << BITS * place for place, code in enumerate(codes))


def unpacked(chain: int) -> list[int]:
    return [chain >> BITS * place & MASK for place in range(length(chain))]


def length(chain: int) -> int:
    return place_of(chain, 0)


def place_of(chain: int, code: int) -> int:
    """Where a behavior stands, or -1."""
    for place in range(MAX_BEHAVIORS + 1):
        if chain >> BITS * place & MASK == code:
            return place
    return -1


def without(chain: int, code: int) -> int:
    place = place_of(chain, code)
    if place < 0:
        return chain
    shift = BITS * place
    return chain & (1 << shift) - 1 | chain >> shift + BITS << shift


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
