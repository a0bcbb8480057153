"""A kind of agent: the behaviors that it can reach, its record, and the one function that runs a pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from playchain.chain import order
from playchain.chain.acts import WORDS_OF_ME, body_layout
from playchain.chain.declarations import Behavior, Field
from playchain.chain.habitat import BIRTH, CONTINUOUS, NO_WORLD, OWN_END, OWN_START, STEP, WORLDLY
from playchain.chain.others import Public, other_form
from playchain.chain.records import AGENT, CONTEXT, END, OF_TWO_PLAYERS, PAST_MOVES, SEAT, START, TURN
from playchain.chain.senses import context_layout
from playchain.chain.steps import Step, step_of
from playchain.chain.usual_order import usual_order
from playchain.errors import InputError
from playchain.games.game import Game
from playchain.native import ArrayOf, CannotCompile, Choice, Kernel, Layout, Member
from playchain.native.attempts import attempt, risk
from playchain.native.constants import Constants
from playchain.native.fingerprint import fingerprint
from playchain.native.structs import MemberType
from playchain.settings import Global

STEP_ARGUMENTS = (AGENT, SEAT, int)
KEPT_CHAIN = "_kept_chain"
"""A worldly agent's chain between episodes, as its birth and step passes have left it."""
BEYOND_MOVES = "depends on more than the moves: it has a birth or step pass or a public field, or reads ctx.them"
DTYPES = {bool: "bool", int: "int64", float: "float64"}


class Compiled(NamedTuple):
    address: int | None
    """Of the step, if it compiles."""
    refusals: dict[Behavior, CannotCompile]
    """Why there is no address or, if there is one, which behaviors may not give Python's result."""
    constants: Constants | None
    """What the user's behaviors read from outside themselves."""


class Kind:
    def __init__(
        self, chain: Sequence[str], find: Callable[[str], Behavior], use: Mapping[str, str], space: int = NO_WORLD
    ) -> None:
        """`use` names the behaviors that stand in for others, in the chain and wherever one is attached.

        `space` is the sort that it lives in. Its code depends on that only as far as positions are ints or floats.
        """
        self.find, self.use, self.space = find, dict(use), space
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
        self.layers: dict[str, bool | int | float] = {}
        self._merge_declarations()
        self.rates = tuple(dict.fromkeys(name for item in self.behaviors for name in item.adjusts))
        """The globals that the chain itself changes."""
        self.genes = tuple(dict.fromkeys(name for item in self.behaviors for name in item.genes))
        """The globals and fields that pass from parent to child, and that the birth pass may change."""
        self.is_worldly = any(item.is_worldly or (space and not item.is_bundled) for item in self.behaviors)
        self.actions = next((item.actions for item in self.behaviors if item.actions is not None), None)
        """How many actions it has in episodes of its own, outside any game, if it has such."""
        self.own_fields = self._keep_own_fields()
        self.passes = START | WORLDLY if self.is_worldly else 0
        for item in self.behaviors:
            self.passes |= self.passes_of(item)
        base, self.context = self._worldly_layouts() if self.is_worldly else (AGENT, CONTEXT)
        self.layout = Layout("me", self._members(), base=base, words=self.codes, guarded=True)
        self._compiled: dict[bool, Compiled] = {}
        self._in_spaces = {space: self}

    def within(self, space: int) -> "Kind":
        if space not in self._in_spaces:
            self._in_spaces[space] = Kind(self.chain, self.find, self.use, space)
        return self._in_spaces[space]

    def passes_of(self, item: Behavior) -> int:
        """Where the agent has actions of its own, a behavior that needs no game takes its turn in the step pass."""
        if self.actions is None or item.needs_a_game:
            return item.passes
        own = {START: OWN_START, TURN: STEP, END: OWN_END, BIRTH: BIRTH, STEP: STEP}
        return sum({mine for usual, mine in own.items() if item.passes & usual})

    def chain_of(self, me: Any) -> list[str]:
        """An agent's chain between episodes."""
        return list(self.names(getattr(me, KEPT_CHAIN)) if self.is_worldly else self.chain)

    @property
    def public_fields(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.public]

    @property
    def observes(self) -> bool:
        return any(item.observer for item in self.behaviors)

    @property
    def packed_chain(self) -> int:
        return order.packed([self.codes[name] for name in self.chain])

    @property
    def remembers(self) -> bool:
        """Can one episode change how it plays the next, or can two of its kind play differently?"""
        return bool(self.rates or self.resources or self.lasting_fields or self.is_worldly)

    @property
    def lasting_fields(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.lifetime == "agent"]

    @property
    def sets_a_move(self) -> bool:
        return any(item.sets_a_move for item in self.behaviors)

    @cached_property
    def is_bundled(self) -> bool:
        return all(item.is_bundled for item in self.behaviors)

    @cached_property
    def signature(self) -> str:
        """Changes whenever the chain's code or record does."""
        return fingerprint(self.step, self.packed_chain)

    @cached_property
    def reads_text(self) -> bool:
        """Does a behavior read a global that only Python can hold?"""
        outside = self.globals.keys() - self.layout.members.keys()
        return bool(outside) and any(outside & item.names_used for item in self.behaviors)

    def check_seats(self, game: Game) -> None:
        for item in self.behaviors if game.seats != 2 else ():
            for name in OF_TWO_PLAYERS:
                if name in item.attributes_read and name not in (*self.fields, *self.globals, *self.resources):
                    raise InputError(
                        f'"{item.name}" reads {name}, so it is for two players, and {game.name} has {game.seats}. '
                        "A behavior for any number reads ctx.last_moves and ctx.payoff."
                    )

    def names(self, chain: int) -> list[str]:
        return [self.behaviors[code - 1].name for code in order.unpacked(chain)]

    @cached_property
    def step(self) -> Step:
        """Run one pass of whatever the agent's chain is."""
        return self._step_with({})

    def compile(self, label: str) -> int | CannotCompile:
        """The address of the compiled `step`, or why there is none."""
        address, refusals, _ = self.compiled(label, risks=True)
        return address or next(iter(refusals.values()))

    def compiled(self, label: str, *, risks: bool) -> Compiled:
        """With `risks`, a behavior that cannot be compiled to Python's result is compiled as numba would have it."""
        known = self._compiled.get(risks)
        if known is None or (known.constants and known.constants.changed()):
            known = self._compiled[risks] = self._compile(label, risks)
        return known

    def kernel(self, label: str = "", guards: Mapping[Behavior, Any] | None = None) -> Kernel:
        guards = self._usual_guards() if guards is None else guards
        return Kernel(self._step_with(guards) if guards else self.step, label=label)

    def _usual_guards(self) -> dict[Behavior, Any]:
        return {item: attempt for item in self.behaviors if not item.is_bundled}

    def _step_with(self, guards: Mapping[Behavior, Any]) -> Step:
        usual = usual_order(self.behaviors, self.chain, self.codes)
        return step_of(
            {item: self.passes_of(item) for item in self.behaviors}, usual, self.layout, self.context, guards
        )

    def _compile(self, label: str, risks: bool) -> Compiled:
        guards = self._usual_guards()
        constants = Constants(*(item.function for item in guards)) if guards else None
        doubts: dict[Behavior, CannotCompile] = {}
        while True:
            try:
                return Compiled(self.kernel(label, guards).compile_for(STEP_ARGUMENTS).address, doubts, constants)
            except CannotCompile as refusal:
                culprit = next((item for item in self.behaviors if item.function in refusal.callers), None)
                if not risks or self.is_worldly or culprit not in guards or culprit in doubts:
                    culprit = culprit or next(iter(doubts or guards or self.behaviors))
                    return Compiled(None, {culprit: doubts.get(culprit, refusal)}, constants)
                guards[culprit], doubts[culprit] = risk, refusal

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
                self.fields[name] = replace(known, shape=tuple(lengths), public=known.public or field.public)
            for name, default in item.layers.items():
                if repr(self.layers.setdefault(name, default)) != repr(default):
                    raise InputError(
                        f'the layer "{name}" starts at both {self.layers[name]} and {default}: give it one.'
                    )
            self.globals = {**self.globals, **item.globals, **self.globals}
            self.resources = {**item.resources, **self.resources}

    def _keep_own_fields(self) -> list[str]:
        """Those that last for an episode of its own. A game's episode must not clear them, so they count as lasting."""
        own = [item for item in self.behaviors if self.actions is not None and not item.needs_a_game]
        names = [name for name, field in self.fields.items() if field.lifetime == "episode"]
        names = [name for name in names if any(name in item.fields for item in own)]
        self.fields |= {name: replace(self.fields[name], lifetime="agent") for name in names}
        return names

    def _worldly_layouts(self) -> tuple[Layout, Layout]:
        """The base of `me`, and `ctx`."""
        continuous = self.space == CONTINUOUS
        public = (Public(name, self.fields[name].type, bool(self.fields[name].lengths)) for name in self.public_fields)
        other = other_form(tuple(public), continuous)
        layers: Any = tuple((name, type(default)) for name, default in self.layers.items())
        taken = WORDS_OF_ME & {*self.fields, *self.globals, *self.resources}
        return body_layout(other, continuous, taken), context_layout(
            other, layers, 2 * len(self.public_fields), continuous
        )

    def _members(self) -> dict[str, Member]:
        """Rates come first and episode fields last, so that each group can be copied in one piece."""
        members = {name: Member(int, writable=False) for name in PAST_MOVES}
        members |= {name: Member(float) for name in self.rates}
        members |= {KEPT_CHAIN: Member(int)} if self.is_worldly else {}
        for name, declared in self.globals.items():
            if name not in self.rates and (stored := _stored_as(declared)):
                members[name] = Member(stored, writable=name in self.genes)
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
