"""Worlds beside Mesa models of the same rules, their growth with the number of agents, and the World page.

    python benchmarks/worlds.py [speed] [growth] [page]

Ours are warm, and go through `playchain.run` with set-up, the census and the snapshots. The page needs Chromium.
"""

import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measuring import Figure, best_rates, compared, show

import playchain

SCHELLING = {"grid_width": 100, "grid_height": 100, "radius": 2, "wanted": 8, "agents.schelling.count": 8000}
PAGE_AGENTS, PAGE_SECONDS = 10_000, 8


def speed() -> Iterator[Figure]:
    import mesa
    from mesa_worlds import ArrayBird, Flocking, Schelling, WolfSheep

    def beside(what: str, play: Callable[[], Any], peer: Callable[[], Any], steps: int, target: str) -> Figure:
        """Populations differ by chance, so the unit is one agent's step."""

        def ours() -> Any:
            return play().table("census")

        census, acted = ours(), []

        def play_peer() -> None:
            model = peer()
            acted.clear()
            for _ in range(steps):
                acted.append(len(model.agents))
                model.step()

        our_steps = census[census.step < steps]["count"].sum()
        # They take turns, so that a slow spell of the machine falls on both.
        turns = [(*best_rates((our_steps, ours), repeats=8), *best_rates((1, play_peer), repeats=1)) for _ in range(3)]
        our_rate, peer_runs = map(max, zip(*turns, strict=True))
        return compared(what, "agent steps", our_rate, f"Mesa {mesa.__version__}", peer_runs * sum(acted), target)

    def birds() -> Any:
        return playchain.run("flocking")

    yield beside(
        "Schelling: 8,000 agents, radius 2",
        lambda: playchain.run("schelling", **SCHELLING),
        lambda: Schelling(100, 8000, 2, 8),
        20,
        "30x",
    )
    yield beside("Flocking: 400 birds, sight 15", birds, lambda: Flocking(150, 400, 15), 100, "100x")
    yield beside(
        "Flocking, beside Mesa on NumPy arrays", birds, lambda: Flocking(150, 400, 15, bird=ArrayBird), 100, ""
    )
    yield beside(
        "Wolf and sheep: 1,500 animals at first",
        lambda: playchain.run("wolf_sheep"),
        lambda: WolfSheep(100, (1000, 500), (0.4, 0.2), 10),
        100,
        "25x",
    )


def at_size(simulation: str, count: int) -> dict[str, Any]:
    """The density of the large model."""
    if simulation == "schelling":
        side = round(math.sqrt(count / 0.8))
        return SCHELLING | {"grid_width": side, "grid_height": side, "agents.schelling.count": count}
    return {"space": {"continuous": [150 * math.sqrt(count / 400)] * 2}, "agents.bird.count": count, "steps": 20}


def measure_alone(simulation: str, count: int) -> None:
    """Prints the seconds, the peak memory, and how much of that came after a small run, in MB."""

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    playchain.run(simulation, **at_size(simulation, 100))
    before, began = peak(), time.process_time()
    playchain.run(simulation, **at_size(simulation, count))
    print(json.dumps([time.process_time() - began, peak(), peak() - before]))


def growth() -> Iterator[Figure]:
    def measured(simulation: str, count: int) -> list[float]:
        command = [sys.executable, __file__, "alone", simulation, str(count)]
        return list(json.loads(subprocess.check_output(command)))

    for simulation in ("schelling", "flocking"):
        measured(simulation, 100)  # so that no compiler is in the memory of the others
        few, many = (min(measured(simulation, count) for _ in range(3)) for count in (10_000, 100_000))
        for what, at, unit in (("time", 0, "{:.2f} s"), ("memory", 2, "{:.0f} MB")):
            ours, peer = unit.format(many[at]), "10,000 agents: " + unit.format(few[at])
            yield Figure(
                f"{simulation}: {what} of 100,000 agents", ours, peer, f"{many[at] / few[at]:.1f}x", "about 10x"
            )
    seconds, peak, _ = measured("schelling", 1_000_000)
    yield Figure("schelling: a million agents, 20 steps", f"{peak:,.0f} MB in all, {seconds:.1f} s", target="1 GB")


def page() -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    from dashboard.browsing import LAPTOP, Server, Tab, launch

    # A picture counts once the browser has decoded it, and each is of a later step.
    count_pictures = """(image, seconds) => new Promise(resolve => {
        let pictures = 0;
        image.addEventListener("load", () => pictures++);
        setTimeout(() => resolve(pictures / seconds), 1000 * seconds);
    })"""
    values = at_size("flocking", PAGE_AGENTS)
    crowd = {"schedule": "activation", "agents": {"bird": PAGE_AGENTS}, "globals": {"space": values["space"]}}
    crowd["globals"]["steps"] = 10**6
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (simulations := Path(scratch, "workspace", "simulations")).mkdir(parents=True)
        (simulations / "crowd.yaml").write_text(json.dumps(crowd))
        server = Server(simulations.parent)
        try:
            tab = Tab(launch(playwright).new_context(viewport=LAPTOP), server, "world")
            tab.pick("30/s")
            tab.click("Start")
            rate = tab.page.locator(".world-picture").evaluate(count_pictures, PAGE_SECONDS)
            yield Figure(f"World page: {PAGE_AGENTS:,} flying birds", f"{rate:.1f} frames/s", target="15")
        finally:
            server.stop()


if __name__ == "__main__":
    if sys.argv[1:2] == ["alone"]:
        measure_alone(sys.argv[2], int(sys.argv[3]))
    else:
        # Growth comes first, because a process starts with its parent's peak of memory.
        parts = {part.__name__: part for part in (growth, speed, page)}
        show([figure for name in sorted(sys.argv[1:] or parts, key=list(parts).index) for figure in parts[name]()])
