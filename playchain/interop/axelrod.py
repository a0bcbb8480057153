"""Our agents as players of the Axelrod library. Importing this module imports that library."""

import hashlib
import inspect
import math
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from playchain.api import plan_for
from playchain.chain.blueprint import Blueprint, Entrant, array_shapes
from playchain.chain.kind import BEYOND_MOVES
from playchain.chain.records import AGENT, CONTEXT, NO_MOVE, SEAT, START, TURN, UNLIMITED
from playchain.episodes.matrix import note_round
from playchain.errors import BehaviorError, InputError, suggest
from playchain.games.draws import key_of, subkey
from playchain.games.game import Game
from playchain.games.matrix import TWO_ACTIONS
from playchain.interop.axelrod_guest import library
from playchain.workspace.layers import Setting
from playchain.workspace.parcel import Parcel
from playchain.workspace.plan import ARGUMENT, Plan
from playchain.workspace.workspace import BUNDLED_ROOT, Workspace

__all__ = ["axelrod_player"]

try:
    axelrod = library()
except InputError as error:
    raise ImportError(f"{__name__} {error}") from error

ACTIONS = (axelrod.Action.C, axelrod.Action.D)
_NO_STEP = 0
_FIRST_ROOM = 256


def axelrod_player(agent: Any, *, name: str | None = None, workspace: str | Path | None = None, **globals: Any) -> Any:
    """An `axelrod.Player` that plays as this agent: a name, a behavior, a mapping, or an agent of a Simulation.

    Axelrod resets its players for every match, so a learner begins each with what it knows now. It tells players
    apart by their text, which is `name`, or else the agent's name and all that sets it apart from the usual one.
    """
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise InputError(f"a player's name must be some text, not {name!r}.")
    if hasattr(agent, "individual"):
        plan, entrant = agent.model.driver.plan, _snapshot(agent, globals)
    else:
        plan = _plan_of(agent, globals, workspace)
        entrant = plan.entrants[0]
    names = name or entrant.name, name or _title(entrant)
    return ChainPlayer(Recipe(entrant, plan.game, plan.workspace.root, plan.workspace, *names))


@dataclass(frozen=True, eq=False)
class Recipe:
    """What clones share. It is never changed."""

    entrant: Entrant
    game: Game
    root: Path
    workspace: Workspace | None = None
    """As it was read. Without it, `root` is read again to send the player away."""
    name: str = ""
    title: str = ""

    def __deepcopy__(self, memo: Any) -> "Recipe":
        return self

    def __getstate__(self) -> Any:
        """Axelrod may send players to other processes."""
        return Parcel(vars(self), self.workspace or Workspace.at(self.root), self.game)


class ChainPlayer(axelrod.Player):  # type: ignore[name-defined]
    # Called stochastic so that Axelrod seeds it, and never answers for it from its cache of matches.
    classifier = {
        "memory_depth": math.inf,
        "stochastic": True,
        "makes_use_of": {"game", "length"},
        "long_run_time": False,
        "inspects_source": False,
        "manipulates_source": False,
        "manipulates_state": False,
    }

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        if recipe.entrant.kind.is_worldly:
            raise InputError(f'"{recipe.name}" cannot be an Axelrod player. It {BEYOND_MOVES}.')
        self.name, self._recipe = recipe.name or recipe.entrant.name, recipe
        self._seated: Seated | None = None

    def __repr__(self) -> str:
        return self._recipe.title if self.name == self._recipe.name else str(self.name)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seated": None}

    def strategy(self, opponent: Any) -> Any:
        if self._seated is None or self._seated.round > len(self.history):
            self._seated = Seated(self._recipe, self.match_attributes, int(getattr(self, "_seed", 0)), _side_of(self))
        for past in range(self._seated.round, len(self.history)):
            self._seated.note(ACTIONS.index(self.history[past]), ACTIONS.index(opponent.history[past]))
        return ACTIONS[self._seated.move()]


class Seated:
    """One agent in one match, whose moves as played come from outside."""

    def __init__(self, recipe: Recipe, attributes: Mapping[str, Any], seed: int, side: int = 0) -> None:
        self._blueprint = Blueprint(recipe.entrant, recipe.game, _NO_STEP)
        self._agent = agent = AGENT.at(self._blueprint.newborn._address)
        agent.move = agent.meant = agent.my_last = agent.their_last = NO_MOVE
        agent._stream = subkey(key_of(recipe.entrant.name), seed)
        scores = np.array([[attributes["game"].score((row, column)) for column in ACTIONS] for row in ACTIONS], float)
        by_side = scores[:, :, 0].copy(), scores[:, :, 1].T.copy()
        self._payoffs, self._their_payoffs = by_side[side], by_side[1 - side]
        length = attributes["length"]
        self._seat = SEAT.new(
            length=length if length and 0 < length < math.inf else UNLIMITED,
            noise=attributes["noise"] or 0.0,
            side=0 if np.array_equal(*by_side) else side,
            actions=2,
            players=2,
            last_moves=np.full(2, NO_MOVE),
            payoffs=self._payoffs,
            their_payoffs=self._their_payoffs,
            _legal=np.arange(2),
            _legal_count=2,
        )
        self._keep_in(np.zeros((2, _FIRST_ROOM), dtype=np.int64))
        self._run(START)
        agent.move = NO_MOVE

    @property
    def round(self) -> int:
        return int(self._seat.round)

    def move(self) -> int:
        """This round's. Asking twice runs the chain once."""
        if self._agent.move == NO_MOVE:
            self._run(TURN)
        if self._agent.move not in (0, 1):
            raise BehaviorError(f'agent "{self._blueprint.entrant.name}" set no legal move in round {self.round}.')
        return int(self._agent.move)

    def note(self, mine: int, theirs: int) -> None:
        self._agent.meant, self._agent.move = self.move(), NO_MOVE
        if self.round == self._histories.shape[1]:
            self._keep_in(np.tile(self._histories, 2))
        self._histories[1, self.round] = theirs
        payoffs = self._payoffs[mine, theirs], self._their_payoffs[theirs, mine]
        self._seat.last_moves[:] = (theirs, mine) if self._seat.side else (mine, theirs)
        note_round(self._agent, self._seat, mine, theirs, *payoffs)

    def _run(self, phase: int) -> None:
        self._seat._phase = phase
        self._blueprint.view(self._agent)
        self._blueprint.kind.step(self._agent, self._seat, phase)

    def _keep_in(self, histories: np.ndarray) -> None:
        self._histories = histories
        self._seat._put("_mine", histories[0])
        self._seat._put("_theirs", histories[1])
        # The behaviors' view of the seat remembers the old arrays, so it is made afresh.
        vars(self._seat).pop(CONTEXT, None)  # type: ignore[call-overload]


def _snapshot(agent: Any, overrides: Mapping[str, Any]) -> Entrant:
    plan = agent.model.driver.plan
    if TWO_ACTIONS not in plan.game.tags:
        raise InputError(f'"{agent.name}" plays {plan.game.name}, and an Axelrod player has two actions.')
    entrant = agent.model.driver.world.population.blueprint(agent.individual).entrant
    kind = entrant.kind
    kept = [name for name in (*kind.globals, *kind.lasting_fields) if name in kind.layout.members]
    born_with = {name: copy(getattr(agent, name)) for name in kept}
    for name, given in overrides.items():
        if name not in kind.globals or name not in kept:
            raise InputError(f'"{agent.name}" has no setting "{name}" to change.{suggest(name, kind.globals)}')
        born_with[name] = Setting(given, ARGUMENT).checked(name, kind.globals[name])
        if array_shapes(kind, {**entrant.values, name: born_with[name]}, plan.game) != entrant.shapes:
            raise InputError(f"changing {name} needs a new agent: make a new Simulation with it.")
    return replace(entrant, born_with=born_with)


def _plan_of(agent: Any, overrides: Mapping[str, Any], workspace: Any) -> Plan:
    return plan_for({"agents": [agent, {"name": "an Axelrod player", "chain": ["random"]}]}, overrides, workspace)


def _title(entrant: Entrant) -> str:
    """In the library's own style: "q_learner: epsilon=0.0, learning=False"."""
    kind, bundled = entrant.kind, Workspace(BUNDLED_ROOT)
    usual = {name: item.check(item.default) for name, item in kind.globals.items()}
    chain, usual_chain = kind.names(kind.packed_chain), [entrant.name]
    if entrant.name in bundled.names("agents"):
        with suppress(InputError):  # the bundled agent of this name may be for another game
            namesake = _plan_of(entrant.name, {}, bundled).entrants[0]
            usual, usual_chain = usual | dict(namesake.values), namesake.kind.names(namesake.kind.packed_chain)
    values = {name: entrant.born_with.get(name, entrant.values[name]) for name in sorted(kind.globals)}
    parts = [f"chain={'>'.join(chain)}"] * (chain != usual_chain)
    parts += [
        f"{name}={np.asarray(value).tolist()}"
        for name, value in values.items()
        if not np.array_equal(value, usual[name])
    ]
    if learned := [np.asarray(entrant.born_with[name]) for name in kind.lasting_fields if name in entrant.born_with]:
        parts.append(f"learned={hashlib.sha256(b''.join(item.tobytes() for item in learned)).hexdigest()[:8]}")
    return f"{entrant.name}: {', '.join(parts)}" if parts else entrant.name


def _side_of(player: Any) -> int:
    """The library does not tell a player which side it is on, so this asks the Match that is calling it."""
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), axelrod.Match):
        frame = frame.f_back
    return int(frame is not None and frame.f_locals["self"].players[1] is player)
