"""A kind of agent: the behaviors that it can reach, its record, and the one function that runs a pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from playchain.chain import order
from playchain.chain.declarations import Behavior, Field
from playchain.chain.records import AGENT, CONTEXT, PAST_MOVES, SEAT, UNLIMITED
from playchain.errors import InputError
from playchain.native import ArrayOf, CannotCompile, Choice, Kernel, Layout, Member, unchecked, view_as
from playchain.native.fingerprint import fingerprint
from playchain.native.structs import MemberType
from playchain.settings import Global

STEP_ARGUMENTS = (AGENT, SEAT, int)
DTYPES = {bool: "bool", int: "int64", float: "float64"}


class Kind:
    def __init__(self, chain: Sequence[str], find: Callable[[str], Behavior], use: Mapping[str, str]) -> None:
        """`use` names the behaviors that stand in for others, in the chain and wherever one is attached."""
        self.find, self.use = find, dict(use)
        self.behaviors: list[Behavior] = []
        self.codes: dict[str, int] = {}
        waiting = list(chain)
        for name in waiting:
            found = find(use.get(name, name))
            if found not in self.behaviors:
                self.behaviors.append(found)
                waiting += found.attaches
            self.codes[name] = self.codes[found.name] = self.behaviors.index(found) + 1
        self.chain = tuple(chain)
        self._check_chain()
        self.fields: dict[str, Field] = {}
        self.globals: dict[str, Global] = {}
        self.resources: dict[str, Callable[..., Any]] = {}
        self._merge_declarations()
        self.rates = tuple(dict.fromkeys(name for item in self.behaviors for name in item.adjusts))
        """The globals that the chain itself changes."""
        self.passes = 0
        for item in self.behaviors:
            self.passes |= item.passes
        self.layout = Layout("me", self._members(), base=AGENT, words=self.codes, guarded=True)
        self._compiled: int | CannotCompile | None = None

    @property
    def packed_chain(self) -> int:
        return order.packed([self.codes[name] for name in self.chain])

    @property
    def remembers(self) -> bool:
        """Can one episode change how it plays the next?"""
        return bool(self.rates or self.resources or self.lasting_fields)

    @property
    def lasting_fields(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.lifetime == "agent"]

    @property
    def sets_a_move(self) -> bool:
        return any(item.sets_a_move for item in self.behaviors)

    @cached_property
    def signature(self) -> str:
        """Changes whenever the chain's code or record does."""
        return fingerprint(self.step, self.packed_chain)

    @cached_property
    def reads_text(self) -> bool:
        """Does a behavior read a global that only Python can hold?"""
        outside = self.globals.keys() - self.layout.members.keys()
        return bool(outside) and any(outside & item.names_used for item in self.behaviors)

    def names(self, chain: int) -> list[str]:
        return [self.behaviors[code - 1].name for code in order.unpacked(chain)]

    @cached_property
    def step(self) -> Callable[[Any, Any, int], None]:
        """Run one pass of whatever the agent's chain is. Only numbers go into this source, never a user's text."""
        depths = [UNLIMITED if item.history is None else min(item.history, UNLIMITED) for item in self.behaviors]
        one_depth = len(set(depths)) == 1  # it is then stored once a pass, not once a behavior
        lines = [
            "def step(agent, seat, phase):",
            "    me, ctx = view_as(ME, agent), view_as(CONTEXT, seat)",
            "    chain = agent._chain",
            f"    seat._depth = {depths[0]}" if one_depth else "",
            "    while chain:" if self.behaviors else "    return",
        ]
        namespace: dict[str, Any] = {"view_as": view_as, "ME": self.layout, "CONTEXT": CONTEXT, "__name__": __name__}
        for code, item in enumerate(self.behaviors, start=1):
            namespace[f"behavior_{code}"] = item.function
            # Not `elif`: a chain in this order then runs straight through, on branches that are always predicted.
            lines += [
                f"        if chain & {order.MASK} == {code}:",
                f"            chain >>= {order.BITS}",
                f"            if phase & {item.passes}:",
                f"                seat._running = {code}",
                "" if one_depth else f"                seat._depth = {depths[code - 1]}",
                f"                behavior_{code}(me, ctx)",
            ]
        exec(compile("\n".join(lines), "<chain>", "exec"), namespace)
        step: Callable[[Any, Any, int], None] = unchecked(namespace["step"])
        return step

    def compile(self, label: str) -> int | CannotCompile:
        """The address of the compiled `step`, or why there is none."""
        if self._compiled is None:
            try:
                self._compiled = Kernel(self.step, label=label).compile_for(STEP_ARGUMENTS).address
            except CannotCompile as refusal:
                self._compiled = refusal
        return self._compiled

    def _check_chain(self) -> None:
        if len(self.behaviors) > order.MAX_BEHAVIORS:
            raise InputError(
                f"the chain can reach {len(self.behaviors)} behaviors; the limit is {order.MAX_BEHAVIORS}."
            )
        codes = [self.codes[name] for name in self.chain]
        for name in self.chain:
            if codes.count(self.codes[name]) > 1:
                raise InputError(f'"{name}" is in the chain twice.')
        for name in self.use:
            if name not in self.codes:
                raise InputError(f'"use" replaces "{name}", which the chain neither has nor attaches.')

    def _merge_declarations(self) -> None:
        first: dict[str, tuple[Behavior, str]] = {}
        for item in self.behaviors:
            for name, declared in (*item.fields.items(), *item.globals.items(), *item.resources.items()):
                earlier, earlier_type = first.setdefault(name, (item, _described(declared)))
                if earlier_type != _described(declared):
                    raise InputError(
                        f'"{name}" is {earlier_type} in "{earlier.name}" but {_described(declared)} in "{item.name}". '
                        "Behaviors in one chain share a name, so give it one type or rename one."
                    )
            for name, field in item.fields.items():
                known = self.fields.setdefault(name, field)
                lengths = (new if old is None else old for old, new in zip(known.lengths, field.lengths, strict=True))
                self.fields[name] = replace(known, shape=tuple(lengths))
            self.globals = {**self.globals, **item.globals, **self.globals}
            self.resources = {**item.resources, **self.resources}

    def _members(self) -> dict[str, Member]:
        """Rates come first and episode fields last, so that each group can be copied in one piece."""
        members = {name: Member(int, writable=False) for name in PAST_MOVES}
        members |= {name: Member(float) for name in self.rates}
        for name, declared in self.globals.items():
            if name not in self.rates and (stored := _stored_as(declared)):
                members[name] = Member(stored, writable=False)
        for name, field in sorted(self.fields.items(), key=lambda item: is_episode_scalar(item[1])):
            members[name] = Member(ArrayOf(DTYPES[field.type], len(field.lengths)) if field.lengths else field.type)
        return members


def is_episode_scalar(field: Field) -> bool:
    return field.lifetime == "episode" and not field.lengths


def _stored_as(declared: Global) -> MemberType | None:
    """None for what only Python can hold, such as free text."""
    value = declared.check(declared.default)
    if declared.choices:
        return Choice(tuple(declared.choices))
    if isinstance(value, np.ndarray):
        return ArrayOf(value.dtype.name, value.ndim)
    return type(value) if type(value) in DTYPES else None


def _described(declared: Any) -> str:
    if isinstance(declared, Field):
        noun = f"{len(declared.lengths)}-dimensional array" if declared.lengths else "field"
        return f"a {declared.type.__name__} {noun} that lasts for the {declared.lifetime}"
    if isinstance(declared, Global):
        stored = _stored_as(declared)
        return f"a global of type {getattr(stored, '__name__', stored or 'text')}"
    return "a resource"
