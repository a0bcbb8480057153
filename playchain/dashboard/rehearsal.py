"""Compiling what the pages open with, on another core, before anyone has clicked."""

from collections.abc import Iterator
from contextlib import closing

from playchain.driver import Driver
from playchain.hex import player
from playchain.hosting.host import Host
from playchain.native.ahead import Chore
from playchain.native.kernels import once
from playchain.workspace.bundled import BUNDLED_ROOT
from playchain.workspace.plan import DEFAULT_SIMULATION, make_plan


def chores() -> Iterator[Chore]:
    yield from (once(f"{__name__}:simulate", name) for name in (DEFAULT_SIMULATION, "tictactoe_q"))
    yield once(f"{__name__}:sit_down_to_tictactoe")
    yield from player.chores()
    yield from (once(f"{__name__}:simulate", name) for name in ("ipd_tournament", "schelling"))


def simulate(name: str) -> None:
    with closing(Driver(make_plan(name, workspace=BUNDLED_ROOT))) as driver:
        driver.run(1)


def sit_down_to_tictactoe() -> None:
    with closing(Host("tictactoe", "minimax", workspace=BUNDLED_ROOT)) as host:
        host.start(1).advance()
