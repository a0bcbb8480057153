"""When a world moves to the second tier. That only changes addresses, between two slices of play."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from playchain.chain.blueprint import Blueprint
from playchain.episodes.world import World
from playchain.errors import InputError, suggest
from playchain.native import kernels

if TYPE_CHECKING:
    from playchain.native.tier.orders import Order

VARIABLE = "PLAYCHAIN_SECOND_TIER"
MODES = ("auto", "always", "never")
SECONDS_BEFORE_LOOKING = 0.01
"""Of play in this process. Until then the second tier is not even imported."""
SECONDS_WORTH_A_RECIPE = 0.0005
"""Of a run's play, for each type of agent. Writing the recipe takes a small part of that."""

Install = Callable[[int], None]


class Specialiser:
    _played_by_all: ClassVar[float] = 0.0
    _played_by_latest: ClassVar[float] = 0.0
    """A run is expected to last as long as the one before it, as in a sweep."""

    def __init__(self, world: World) -> None:
        mode = os.environ.get(VARIABLE) or MODES[0]
        if mode not in MODES:
            raise InputError(f'{VARIABLE} must be auto, always or never, not "{mode}".{suggest(mode, MODES)}')
        self._world, self._mode = world, mode if world.engine.compiled else "never"
        self._played, self._expected = 0.0, Specialiser._played_by_latest
        self._planned_for: list[Any] = []
        self._orders: list[Order] = []
        self._wanted: dict[Install, Order] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_planned_for": [], "_orders": [], "_wanted": {}, "_played": 0.0, "_expected": 0.0}

    @contextmanager
    def playing(self, *, drops_moves: bool) -> Iterator[None]:
        if self._mode == "always" or (self._mode == "auto" and self._is_worth_looking()):
            self._follow_world(drops_moves)
        began, kernels_before = time.perf_counter(), kernels.count()
        yield
        if kernels.count() == kernels_before:  # or else the time went on compiling
            self._count(time.perf_counter() - began)

    def _is_worth_looking(self) -> bool:
        enough = SECONDS_WORTH_A_RECIPE * len(self._world.population.blueprints)
        return Specialiser._played_by_all >= SECONDS_BEFORE_LOOKING and max(self._played, self._expected) >= enough

    def _count(self, seconds: float) -> None:
        Specialiser._played_by_all += seconds
        Specialiser._played_by_latest = self._played = self._played + seconds
        for order in self._orders:
            order.earn(seconds)

    def _follow_world(self, drops_moves: bool) -> None:
        arena, blueprints = self._world.arena, self._world.population.blueprints
        now = [arena, arena.record.watch, drops_moves, *((item.entrant, item.compiled_step) for item in blueprints)]
        if now != self._planned_for:
            self._planned_for, self._wanted = now, dict(self._planned(drops_moves))
            self._orders = list(self._wanted.values())
        for install, order in list(self._wanted.items()):
            if address := order.address(wait=self._mode == "always"):
                install(address)
                del self._wanted[install]

    def _planned(self, drops_moves: bool) -> Iterator[tuple[Install, "Order"]]:
        """A worldly agent's step stands alone, since the world calls it as well as the loop of a game."""
        from playchain.episodes import recipes
        from playchain.native.tier.orders import Order

        world = self._world
        compiled = [item for item in world.population.blueprints if item.compiled_step]
        if players := [item for item in compiled if not item.kind.is_worldly]:
            loop, roles = recipes.loop(world.arena, players, drops_moves=drops_moves)
            yield partial(self._install_loop, dict(zip(players, roles, strict=True))), Order.of(loop)
        for blueprint in (item for item in compiled if item.kind.is_worldly):
            yield partial(blueprint.record._put, "step"), Order.of(recipes.lone_step(blueprint))

    def _install_loop(self, roles: dict[Blueprint, int], address: int) -> None:
        for blueprint, role in roles.items():
            blueprint.record.role = role
        self._world.arena.record.specialised = address
