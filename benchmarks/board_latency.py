"""From a click on a board in Chromium to its stone, and to the engine's reply. It needs the extra `browser`."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from dashboard_latency import LAPTOP, Server, Tab, click_to_page, launch, measured
from measuring import Figure, show

REPLIES = 8

_CLICK_TO_PIECE = """(cell, piece) => new Promise(resolve => {
    const began = performance.now();
    cell.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    const look = () => document.querySelector(piece)
        ? setTimeout(() => resolve(performance.now() - began)) : requestAnimationFrame(look);
    requestAnimationFrame(look);
})"""
_CLICK_TO_REPLY = """cell => new Promise(resolve => {
    const stones = () => document.querySelectorAll("[data-stone]").length;
    const before = stones(), began = performance.now();
    cell.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    const look = () => stones() < before + 2 ? setTimeout(look, 10) : resolve(performance.now() - began);
    look();
})"""


def to_piece(what: str, tab: Tab, prepare: Callable[[], None], cell: str, piece: str) -> Figure:
    """The browser draws a piece ahead of the server, whose answer stands beside it."""
    target = tab.page.locator(f'[data-cell="{cell}"]')

    def confirmed(_: int) -> float:
        prepare()
        milliseconds = click_to_page(tab, target)
        assert tab.page.locator(piece).count(), "the frame that answered the click has no piece"
        return milliseconds

    def shown(_: int) -> float:
        prepare()
        return float(target.evaluate(_CLICK_TO_PIECE, f".pending, {piece}"))

    return measured(what, shown, ("the server's answer", measured(what, confirmed)[1]))[0]


def tictactoe(tab: Tab) -> Iterator[Figure]:
    tab.enter("Games to train", 10**8)
    tab.click("Train")
    what = "Tic-tac-toe: a click to its mark, while training"
    yield to_piece(what, tab, lambda: tab.click("New game"), "4", '[data-mark="X"]')
    tab.click("Stop")


def hex_game(tab: Tab) -> Iterator[Figure]:
    def search() -> None:
        tab.click("Reset")
        tab.click("Hint")
        tab.page.locator(".hex-heat").first.wait_for()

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
        what = f"Hex {size}x{size}: a click to its stone, while a search draws its heat map"
        yield to_piece(what, tab, search, "c3", '[data-stone="c3"]')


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
