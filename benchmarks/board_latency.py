"""From a click on a board in Chromium to its stone, and to the engine's reply. It needs the extra `browser`."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dashboard_latency import LAPTOP, Server, Tab, click_to_page, launch, measured
from measuring import Figure, show

REPLIES = 8

_CLICK_TO_REPLY = """cell => new Promise(resolve => {
    const stones = () => document.querySelectorAll("[data-stone]").length;
    const before = stones(), began = performance.now();
    cell.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    const look = () => stones() < before + 2 ? setTimeout(look, 10) : resolve(performance.now() - began);
    look();
})"""


def stone_to_page(tab: Tab, cell: Any, stone: str) -> float:
    milliseconds = click_to_page(tab, cell)
    assert tab.page.locator(stone).count(), "the frame that answered the click has no stone"
    return milliseconds


def tictactoe(tab: Tab) -> Iterator[Figure]:
    def mark(_: int) -> float:
        tab.click("New game")
        return stone_to_page(tab, tab.page.locator('[data-cell="4"]'), '[data-mark="X"]')

    figure, idle = measured("Tic-tac-toe: a click to its mark", mark)
    yield figure
    tab.enter("Games to train", 10**8)
    tab.click("Train")
    yield measured("Tic-tac-toe: a click to its mark, while training", mark, ("idle", idle))[0]
    tab.click("Stop")


def hex_game(tab: Tab) -> Iterator[Figure]:
    def stone(_: int) -> float:
        tab.click("Reset")
        tab.click("Hint")
        tab.page.locator(".hex-heat").first.wait_for()
        return stone_to_page(tab, tab.page.locator('[data-cell="c3"]'), '[data-stone="c3"]')

    def reply() -> float:
        taken = tab.page.locator("[data-stone]").evaluate_all("stones => stones.map(stone => stone.dataset.stone)")
        cell = next(name for row in "579" for column in "ecgi" if (name := column + row) not in taken)
        milliseconds = tab.page.locator(f'[data-cell="{cell}"]').evaluate(_CLICK_TO_REPLY)
        return float(milliseconds)

    tab.go("Hex")
    reply()  # on a cold cache this one waits for the compiler
    times = []
    for number in range(REPLIES):
        if number % 4 == 0:
            tab.click("Reset")
        times.append(reply() / 1000)
    ours = f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
    yield Figure("Hex 11x11: a click to the default engine's reply", ours, target="about 1 s")
    tab.page.get_by_role("switch", name="Heat map").click()
    for size in (11, 19):
        tab.select("Size", f"{size} \N{MULTIPLICATION SIGN} {size}")
        yield measured(f"Hex {size}x{size}: a click to its stone, while a search draws its heat map", stone)[0]


def figures() -> list[Figure]:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (workspace := Path(scratch, "workspace")).mkdir()
        server = Server(workspace)
        try:
            tab = Tab(launch(playwright).new_context(viewport=LAPTOP), server, "tictactoe")
            return [*tictactoe(tab), *hex_game(tab)]
        finally:
            server.stop()


if __name__ == "__main__":
    show(figures())
