"""Timing clicks in Chromium. With --beside DIR, that checkout's dashboard gets the same clicks, in turns with ours."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

from measuring import CHECKOUT, Figure, beside

sys.path.insert(0, str(CHECKOUT / "tests"))
from dashboard.browsing import LAPTOP, Server, Tab, launch

CLICKS, CLICKS_BESIDE = 20, 60
"""A click's time varies by a frame or two, so it takes many to tell two checkouts apart."""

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


class Click(NamedTuple):
    what: str
    milliseconds: Callable[[int], float]
    """It is given the click's number. It leaves the page at rest, so as not to slow the other checkout's turn."""
    target: str = "150 ms"


Part = Callable[[Tab], Iterator[Click]]
"""It brings the page to where each of its clicks can be timed."""


def click_to_page(tab: Tab, target: Any) -> float:
    """Milliseconds from a click on this Playwright locator until the page shows the answer."""
    tab.page.wait_for_timeout(60)
    return float(target.evaluate(_CLICK_TO_PAINT))


@contextmanager
def open_tabs(path: str) -> Iterator[list[Tab]]:
    from playwright.sync_api import sync_playwright

    with ExitStack() as stack:
        browser, tabs = launch(stack.enter_context(sync_playwright())), []
        for checkout in filter(None, [CHECKOUT, beside()]):
            (workspace := Path(stack.enter_context(tempfile.TemporaryDirectory()), "workspace")).mkdir()
            with patch.dict(os.environ, PYTHONPATH=str(checkout)):
                server = Server(workspace)
            stack.callback(server.stop)
            tabs.append(Tab(browser.new_context(viewport=LAPTOP), server, path))
        yield tabs


def in_turns(sides: tuple[Click, ...]) -> list[list[float]]:
    """Each side's times. They go first by turns."""
    times: list[list[float]] = [[] for _ in sides]
    for number in range(CLICKS_BESIDE if beside() else CLICKS):
        for side in sorted(range(len(sides)), reverse=number % 2 == 1):
            times[side].append(sides[side].milliseconds(number))
    return times


def measured(sides: tuple[Click, ...]) -> Figure:
    ours, *theirs = in_turns(sides)
    figure = Figure(sides[0].what, f"median {median(ours):.0f} ms, slowest {max(ours):.0f} ms", target=sides[0].target)
    if not (other := beside()):
        return figure
    usual = median(theirs[0])
    return figure._replace(peer=f"{other.name}: {usual:.0f} ms", ratio=f"{median(ours) / usual:.2f}x")


def figures_of(parts: list[Part], path: str = "") -> list[Figure]:
    with open_tabs(path) as tabs:
        return [measured(sides) for part in parts for sides in zip(*map(part, tabs), strict=True)]
