"""What the second tier is to make, as plain values. It names words of records, and knows nothing of what they mean."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any, NotRequired, TypedDict

Path = Sequence[int]
"""Offsets from a record. Each but the last finds the address of the next record."""


class Word(TypedDict):
    region: str
    offset: int


class Constant(TypedDict):
    region: str
    value: int | str
    """Its bits, or the symbol of the kernel whose address it holds."""
    paths: list[Path]
    """To that word in each record that the code will read it from."""
    is_flag: NotRequired[bool]
    """A flag is written as one byte. To read the whole word soon afterwards is slow."""


class Step(TypedDict):
    """A kernel that takes an agent, a seat and a phase. Its paths lead from the seat in a loop, else from the agent."""

    symbol: str
    constants: list[Constant]
    chains: list[Word]
    """Words of the agent that may change. The code has a quick way for when they hold the usual value."""
    usual_chain: int
    first_chain: int
    """What is usual instead in the phase that starts an episode."""
    renamed: dict[str, str]
    """Regions that no other kernel touches get names of their own. One that another reads gets that kernel's name."""
    arrays: dict[str, list[int]]
    """The items of arrays that never change, by the region of their distance."""
    size: int
    """Of its agent's record, without the arrays."""


class Seating(TypedDict):
    """Where a loop's seats lie in its arena, the words of a seat, and the numbers of two phases."""

    first: int
    size: int
    count: int
    step: Word
    agent: Word
    side: Word
    phase: Word
    role: Word
    """It is given the place of the seat's step in the cast, or -1."""
    expected_role: Path
    agent_size: int
    """Of the part that all agents' records have."""
    start: int
    turn: int


class Loop(TypedDict):
    """A kernel that plays an episode, with either the steps of each line-up or those of the whole cast inlined."""

    symbol: str
    constants: list[Constant]
    of_every_seat: list[Constant]
    of_one_seat: list[Constant]
    """With paths from the arena. They are folded only where it is plain which seat is meant."""
    false_at_first: list[Word]
    """Flags of every seat, as the loop is entered."""
    short_arrays: dict[str, int]
    """The usual lengths of arrays of bytes that the kernels called by address take, by the argument's name."""
    has_many_rounds: bool
    """Enough, and simple enough, to repay holding the records in registers."""
    seating: Seating
    line_ups: list[list[Step]]
    cast: list[Step]


Recipe = Step | Loop


def symbol_of(recipe: Recipe) -> str:
    """The kernels' own symbols stand for the toolchain too."""
    return "playchain_tier_" + hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:32]


def kernels_in(part: Any) -> Iterator[str]:
    """The symbol of each kernel that a recipe, or a part of one, starts from."""
    if isinstance(part, dict):
        yield from (part[name] for name in ("symbol", "value") if isinstance(part.get(name), str))
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from kernels_in(inner)
