"""From a click in Chromium to the frame that shows its result. It needs the extra `browser`, and Chromium."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measuring import Figure, show

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from dashboard.browsing import LAPTOP, Server, Tab, launch

CLICKS = 20
TARGET = "150 ms"

# It ends after the browser has painted the server's answer to this very click.
_CLICK_TO_PAINT = """element => new Promise(resolve => {
    const link = Vue.prototype.link, before = link.sent, began = performance.now();
    element.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    if (link.sent === before) throw new Error("the click sent no action");
    const stop = app.$watch(() => link.answered >= link.sent, () => {
        stop();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
})"""


def click_to_page(tab: Tab, target: Any) -> float:
    """Milliseconds from a click on this Playwright locator until the page shows the answer."""
    tab.page.wait_for_timeout(60)
    return float(target.evaluate(_CLICK_TO_PAINT))


def measured(what: str, click: Callable[[int], float], beside: tuple[str, float] | None = None) -> tuple[Figure, float]:
    """`click` is given its number. Returns the median too."""
    times = sorted(click(number) for number in range(CLICKS))
    median = statistics.median(times)
    ours = f"median {median:.0f} ms, slowest {times[-1]:.0f} ms"
    peer, ratio = (f"{beside[0]}: {beside[1]:.0f} ms", f"{median / beside[1]:.2f}x") if beside else ("", "")
    return Figure(what, ours, peer, ratio, TARGET), median


def analysis(tab: Tab) -> Iterator[Figure]:
    def step(_: int) -> float:
        return click_to_page(tab, tab.button("Episode"))

    def run_to(episodes: int) -> None:
        tab.enter("episodes", episodes)
        tab.enter("episode_length", 5)  # to get there sooner
        tab.click("Start")
        tab.button("Run on").wait_for()
        tab.enter("episodes", 10**9)
        tab.enter("episode_length", 100)

    def pause(_: int) -> float:
        tab.click("Start")
        tab.page.wait_for_timeout(150)
        return click_to_page(tab, tab.button("Pause"))

    tab.pick("Full speed")
    run_to(1000)
    figure, early = measured("Dashboard: a step after 1,000 episodes", step)
    yield figure
    run_to(1_000_000)
    yield measured("Dashboard: a step after 1,000,000 episodes", step, ("after 1,000", early))[0]
    yield measured("Dashboard: Pause, while training at full speed", pause)[0]
    tab.click("Start")
    yield measured("Dashboard: Pin, while training goes on", lambda _: click_to_page(tab, tab.button("Pin")))[0]
    tab.click("Pause")


def population(tab: Tab) -> Iterator[Figure]:
    def cell(number: int) -> float:
        return click_to_page(tab, tab.page.locator(f'[data-cell="{number},{number + 20}"]'))

    def slow_down(_: int) -> float:
        tab.pick("Full speed")  # a click on the speed that is already chosen would send nothing
        return click_to_page(tab, tab.page.get_by_role("radio", name="100/s"))

    tab.go("Population")
    tab.click("Listed 56")
    tab.click("Run tournament")
    tab.card("Ranking").wait_for()
    yield measured("Dashboard: a match from the heat map of 56", cell)[0]
    tab.pick("Spatial")
    tab.page.get_by_text("More settings").click()
    tab.enter("steps", 10**9)
    tab.click("Start")
    yield measured("Dashboard: a click while a 200 x 200 grid evolves", slow_down)[0]
    tab.click("Pause")


def play(tab: Tab) -> Iterator[Figure]:
    tab.go("Play")
    tab.enter("episode_length", 2 * CLICKS)
    yield measured("Dashboard: a move by hand", lambda _: click_to_page(tab, tab.button("Cooperate")))[0]


PARTS = [analysis, population, play]


def figures() -> list[Figure]:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (workspace := Path(scratch, "workspace")).mkdir()
        server = Server(workspace)
        try:
            tab = Tab(launch(playwright).new_context(viewport=LAPTOP), server)
            return [figure for part in PARTS for figure in part(tab)]
        finally:
            server.stop()


if __name__ == "__main__":
    show(figures())
