"""From a click on a board in Chromium to its stone, and to the engine's reply. It needs the extra `browser`."""

from collections.abc import Callable, Iterator

from clicking import Click, Tab, click_to_page, figures_of
from measuring import Figure, show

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


def to_piece(what: str, tab: Tab, work: Callable[[], None], rest: str, cell: str, piece: str) -> Iterator[Click]:
    """The browser draws a piece ahead of the server. `work` sets the page working, and the button `rest` ends that."""
    target = tab.page.locator(f'[data-cell="{cell}"]')

    def shown(_: int) -> float:
        work()
        milliseconds = float(target.evaluate(_CLICK_TO_PIECE, f".pending, {piece}"))
        tab.click(rest)
        return milliseconds

    def confirmed(_: int) -> float:
        work()
        milliseconds = click_to_page(tab, target)
        assert tab.page.locator(piece).count(), "the frame that answered the click has no piece"
        tab.click(rest)
        return milliseconds

    yield Click(what, shown)
    yield Click("The same, to the server's answer", confirmed)


def tictactoe(tab: Tab) -> Iterator[Click]:
    def train() -> None:
        tab.click("Train")
        tab.click("New game")

    tab.enter("Games to train", 10**8)
    yield from to_piece("Tic-tac-toe: a click to its mark, while training", tab, train, "Stop", "4", '[data-mark="X"]')


def hex_game(tab: Tab) -> Iterator[Click]:
    def search() -> None:
        tab.click("Reset")
        tab.click("Hint")
        tab.page.locator(".hex-heat").first.wait_for()

    def reply(number: int) -> float:
        if number % 4 == 0:
            tab.click("Reset")
        taken = tab.page.locator("[data-stone]").evaluate_all("stones => stones.map(stone => stone.dataset.stone)")
        cell = next(name for row in "579" for column in "ecgi" if (name := column + row) not in taken)
        return float(tab.page.locator(f'[data-cell="{cell}"]').evaluate(_CLICK_TO_REPLY))

    tab.go("Hex")
    reply(1)  # on a cold cache this one waits for the compiler
    yield Click("Hex 11x11: a click to the default engine's reply", reply, "about 1 s")
    tab.page.get_by_role("switch", name="Heat map").click()
    for size in (11, 19):
        tab.select("Size", f"{size} \N{MULTIPLICATION SIGN} {size}")
        what = f"Hex {size}x{size}: a click to its stone, while a search draws its heat map"
        yield from to_piece(what, tab, search, "Reset", "c3", '[data-stone="c3"]')


def figures() -> list[Figure]:
    return figures_of([tictactoe, hex_game], "tictactoe")


if __name__ == "__main__":
    show(figures())
