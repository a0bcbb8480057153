"""Stopping a learner's exploring and learning. Its behaviors declare how, with `Global(..., when_frozen=...)`."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from playchain.base.files import short_path
from playchain.chain.blueprint import Entrant
from playchain.chain.kind import Kind
from playchain.chain.records import END
from playchain.learning.exploration import UNDECLARED
from playchain.learning.q_table import VALUES
from playchain.learning.rows import ROW_INDEX

_RATES_IN_PLAY = {"play_epsilon", "temperature"}
_warned: WeakSet[Kind] = WeakSet()


def frozen_values(kind: Kind, values: Mapping[str, Any], *, exploring: bool = False) -> dict[str, Any]:
    """The globals that stop an agent's learning, and its exploring too unless that is wanted."""
    learning = ({"learning": False} if "learning" in kind.globals else {}) | _declared(kind, "learning")
    return learning if exploring else learning | _greedy_values(kind, values)


def has_stopped_learning(entrant: Entrant) -> bool:
    """Is all that it keeps between episodes in the care of behaviors that have been told to stop?"""
    kind, now = entrant.kind, {**entrant.values, **entrant.born_with}
    stops = frozen_values(kind, now, exploring=True)
    stopped = [item for item in kind.behaviors if stops.keys() & item.globals.keys()]
    cared_for = {name for item in stopped for name in (*item.fields, *item.adjusts)}
    told = all(now[name] == value for name, value in stops.items()) or (
        kind.is_bundled and now.get("mode") == "optimized"
    )
    return told and cared_for >= {*kind.lasting_fields, *kind.rates} - {ROW_INDEX}


def is_greedy(entrant: Entrant) -> bool:
    """Has it stopped exploring? In training only the rates that decay have a say."""
    now = {**entrant.values, **entrant.born_with}
    greedy = _greedy_values(entrant.kind, now)
    names = greedy.keys() & entrant.kind.rates if now.get("mode") == "training" else greedy
    return all(now[name] == greedy[name] for name in names)


def frozen(entrant: Entrant, kept: Collection[str] = ()) -> Entrant:
    """It neither learns nor explores, unless the globals that are `kept` have it so."""
    greedy = _greedy_values(entrant.kind, entrant.values)
    exploring = any(name in kept and entrant.values[name] != value for name, value in greedy.items())
    values = frozen_values(entrant.kind, entrant.values, exploring=exploring)
    values = {name: value for name, value in values.items() if name not in kept}
    born_with = {name: value for name, value in entrant.born_with.items() if name not in values}
    return replace(entrant, values={**entrant.values, **values}, born_with=born_with)


def stopping_exploration(kind: Kind) -> list[str]:
    """The globals that declare a value at which the agent stops exploring."""
    return list(_declared(kind, "exploring"))


def set_for_play(entrant: Entrant, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides with which an agent meets people. It goes on learning, and explores by any rate that is given.

    Behaviors that have the mode play are put in it. Any others stop exploring.
    """
    kind, mode, own = entrant.kind, entrant.values.get("mode"), f"agents.{entrant.name}."
    changed, given = dict(overrides), {key.rpartition(".")[2]: key for key in overrides}
    if mode == "training" and "mode" in given:
        return changed
    with_modes = {name for item in kind.behaviors if "mode" in item.globals for name in item.globals}
    kept = {*given, *(with_modes if with_modes & _RATES_IN_PLAY else {"mode"})}
    greedy = _greedy_values(kind, entrant.values)
    changed |= {own + name: greedy[name] for name in _declared(kind, "exploring") if name not in kept}
    if mode is None or not _RATES_IN_PLAY & entrant.values.keys():
        return changed
    if "epsilon" in given and "play_epsilon" in entrant.values:
        changed.setdefault(own + "play_epsilon", changed.pop(given["epsilon"]))
        if mode == "optimized":
            return changed | {own + "mode": "play", own + "learning": False}
    return changed | ({own + "mode": "play"} if mode == "training" else {})


def note_on_play(entrant: Entrant) -> str:
    """A proof is of a learner's best moves, so one that was proved unbeatable can still lose to a person."""
    mode = entrant.values.get("mode") if "play_epsilon" in entrant.values else None
    explores = mode == "optimized" or (mode == "play" and entrant.values["play_epsilon"] > 0)
    return f"{entrant.name} makes some of its moves at random. --set epsilon=0 stops that." * explores


def _greedy_values(kind: Kind, values: Mapping[str, Any]) -> dict[str, Any]:
    greedy: dict[str, Any] = {}
    if VALUES in kind.fields:
        greedy = {name: value for name, value in UNDECLARED.items() if name in kind.globals}
        greedy |= {"mode": "play"} if values.get("mode") == "optimized" else {}
    greedy |= _declared(kind, "exploring")
    _warn_of_loose_draws(kind, set(greedy))
    return greedy


def _declared(kind: Kind, stops: str) -> dict[str, Any]:
    """Where two behaviors declare one global, the first in the chain wins."""
    return {
        name: declared.check(declared.when_frozen)
        for item in reversed(kind.behaviors)
        for name, declared in item.globals.items()
        if declared.when_frozen is not None and declared.stops == stops
    }


def _warn_of_loose_draws(kind: Kind, frozen: set[str]) -> None:
    if kind in _warned or not _is_learner(kind):
        return
    # In a chain that does freeze, `pick` alone is taken for a warm-up or for the breaking of a tie.
    draws = {"chance", "random"} if frozen else {"chance", "random", "pick"}
    for item in kind.behaviors:
        if draws & item.names_used and not frozen & item.names_used:
            _warned.add(kind)
            logging.getLogger("playchain").warning(
                f'{short_path(item.file)}:{item.line}: "{item.name}" draws at random and does not say how to stop, so '
                "this learner may still be exploring. Declare its rate as in Global(0.1, when_frozen=0.0)."
            )


def _is_learner(kind: Kind) -> bool:
    """Whole numbers that last, in a chain that never sees a result, are only a search's memory."""
    lasting = [kind.fields[name].type for name in kind.lasting_fields]
    return bool(kind.rates or float in lasting or (lasting and kind.passes & END))
