"""Noticing that no learner's greedy action has changed for some rounds. It watches the tables, whoever writes them.

A one-step learner changes the row of the state that it last acted in, so that row is looked at after each round.
A user's behaviors may change any row, so their tables are also gone through, a few rows a round.
"""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from playchain.chain.blueprint import Entrant
from playchain.learning.q_table import VALUES
from playchain.native import (
    ArrayOf,
    Callback,
    Kernel,
    Layout,
    count_not_below,
    quicker_in_python,
    struct_at,
    window,
)

STATE_FIELDS = ("q_state", "held_state")
"""Where a learner keeps the states whose values it is about to change."""
VALUES_SWEPT_IN_A_ROUND = 256

LOOKOUT = Layout(
    "lookout",
    {
        **dict.fromkeys(("state_field", "sweeps", "legal"), int),
        "next": ArrayOf("int64"),
        "values": ArrayOf("float64", 2),
        "greedy": ArrayOf("int16"),
    },
)
"""It looks next at the row `next[0]`. Then it reads the state at the address `state_field`, or `sweeps` so many on."""
WATCH = Layout("watch", {**dict.fromkeys(("needed", "lookouts", "first_lookout"), int), "quiet": ArrayOf("int64")})
STATE = Layout("state", {"value": int})
"""One of a learner's `STATE_FIELDS`, by its address."""
_LOOKOUT_SIZE = LOOKOUT.size


class Watched(NamedTuple):
    entrant: Entrant
    me: Any
    actions: int
    """How many of its table's columns its seat may play."""


def has_table(entrant: Entrant) -> bool:
    declared = entrant.kind.fields.get(VALUES)
    return bool(declared and declared.type is float and declared.lifetime == "agent" and len(declared.lengths) == 2)


class Watch:
    """`call(watch.address, watch.record._address)` after each round gives 1 once the learners are stable."""

    def __init__(self, learners: Sequence[Watched], rounds: int, state: dict[str, np.ndarray], compiled: bool) -> None:
        """It keeps what it has seen in `state`, and carries on from what is there."""
        tables = [np.asarray(getattr(me, VALUES))[:, :actions] for _, me, actions in learners]
        ends = np.cumsum([len(table) for table in tables])
        if len(state.get("greedy", ())) != ends[-1]:
            state.update(greedy=np.concatenate([table.argmax(axis=1) for table in tables]).astype(np.int16))
            state.update(quiet=np.zeros(1, dtype=np.int64))
        shares = zip(learners, np.split(state["greedy"], ends[:-1]), strict=True)
        settings = [members for learner, greedy in shares for members in _lookouts(learner, greedy)]
        if len(state.get("next", ())) != len(settings):
            state["next"] = np.zeros((len(settings), 1), dtype=np.int64)
        self.state, self._memory = state, ctypes.create_string_buffer(len(settings) * LOOKOUT.size)
        first = ctypes.addressof(self._memory)
        lookouts = [LOOKOUT.at(first + place * LOOKOUT.size) for place in range(len(settings))]
        for lookout, members, row in zip(lookouts, settings, state["next"], strict=True):
            for name, value in (*members.items(), ("next", row)):
                lookout._put(name, value)
        self.record = record = WATCH.new(
            needed=rounds, lookouts=len(lookouts), first_lookout=first, quiet=state["quiet"]
        )
        vars(record)["_kept"] = lookouts
        self._code = _WATCHER.compile_for((int,)) if compiled else Callback(lambda _: is_stable(record), (int,))
        self.address = self._code.address


def _lookouts(learner: Watched, greedy: np.ndarray) -> Iterator[dict[str, Any]]:
    entrant, me, actions = learner
    values, layout = getattr(me, VALUES), entrant.kind.layout
    table = {"values": values, "greedy": greedy, "legal": min(actions, values.shape[1])}
    for name in (name for name in STATE_FIELDS if name in layout.members and layout.members[name].type is int):
        yield table | {"state_field": me._address + layout.offsets[name]}
    if not entrant.kind.is_bundled:
        yield table | {"sweeps": min(max(VALUES_SWEPT_IN_A_ROUND // values.shape[1], 1), len(values))}


def _kept_lookout(watch: Any, place: int) -> Any:
    return watch._kept[place]


@quicker_in_python(_kept_lookout)
def lookout_at(watch: Any, place: int) -> Any:
    return struct_at(LOOKOUT, watch.first_lookout + place * _LOOKOUT_SIZE)


def is_stable(watch: Any) -> int:
    changed = False
    for place in range(watch.lookouts):
        lookout = lookout_at(watch, place)
        if lookout.sweeps:
            changed |= sweep(lookout, lookout.sweeps)
        else:
            changed |= 0 <= lookout.next[0] < len(lookout.greedy) and has_changed(lookout, lookout.next[0])
            lookout.next[0] = struct_at(STATE, lookout.state_field).value
    watch.quiet[0] = (watch.quiet[0] + 1) * (not changed)
    if watch.quiet[0] < watch.needed:
        return 0
    for place in range(watch.lookouts):
        lookout = lookout_at(watch, place)
        for state in range(len(lookout.greedy)):
            if has_changed(lookout, state):
                watch.quiet[0] = 0
    return 1 if watch.quiet[0] else 0


def sweep(lookout: Any, rows: int) -> bool:
    changed = False
    for _ in range(rows):
        changed |= has_changed(lookout, lookout.next[0])
        lookout.next[0] = lookout.next[0] + 1 if lookout.next[0] + 1 < len(lookout.greedy) else 0
    return changed


def has_changed(lookout: Any, state: int) -> bool:
    """The greedy action is the first of the best."""
    row, known, best = window(lookout.values[state], 0, lookout.legal), lookout.greedy[state], 0
    if count_not_below(row, row[known]) == 1:
        return False
    for action in range(len(row)):
        if row[action] > row[best]:
            best = action
    lookout.greedy[state] = best
    return bool(best != known)


_WATCHER = Kernel(lambda address: is_stable(struct_at(WATCH, address)), checked=False, label="the test of stability")
