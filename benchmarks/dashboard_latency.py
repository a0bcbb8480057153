"""From a click in Chromium to the frame that shows its result. It needs the extra `browser`, and Chromium."""

from collections.abc import Iterator

from clicking import Click, Tab, click_to_page, figures_of
from measuring import Figure, show

ROUNDS = 40


def analysis(tab: Tab) -> Iterator[Click]:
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

    def pin(_: int) -> float:
        tab.click("Start")
        milliseconds = click_to_page(tab, tab.button("Pin"))
        tab.click("Pause")
        return milliseconds

    tab.pick("Full speed")
    run_to(1000)
    yield Click("Dashboard: a step after 1,000 episodes", step)
    run_to(1_000_000)
    yield Click("Dashboard: a step after 1,000,000 episodes", step)
    yield Click("Dashboard: Pause, while training at full speed", pause)
    yield Click("Dashboard: Pin, while training goes on", pin)


def population(tab: Tab) -> Iterator[Click]:
    def cell(number: int) -> float:
        return click_to_page(tab, tab.page.locator(f'[data-cell="{number % 20},{number % 20 + 20}"]'))

    def slow_down(_: int) -> float:
        tab.pick("Full speed")
        tab.click("Start")
        milliseconds = click_to_page(tab, tab.page.get_by_role("radio", name="100/s"))
        tab.click("Pause")
        return milliseconds

    tab.go("Population")
    tab.click("Listed 56")
    tab.click("Run tournament")
    tab.card("Ranking").wait_for()
    yield Click("Dashboard: a match from the heat map of 56", cell)
    tab.pick("Spatial")
    tab.page.get_by_text("More settings").click()
    tab.enter("steps", 10**9)
    yield Click("Dashboard: a click while a 200 x 200 grid evolves", slow_down)


def play(tab: Tab) -> Iterator[Click]:
    def move(number: int) -> float:
        if number and number % (ROUNDS // 2) == 0:
            tab.click("New match")
        return click_to_page(tab, tab.button("Cooperate"))

    tab.go("Play")
    tab.enter("episode_length", ROUNDS)
    yield Click("Dashboard: a move by hand", move)


def figures() -> list[Figure]:
    return figures_of([analysis, population, play])


if __name__ == "__main__":
    show(figures())
