"""The games' pages without a browser."""

import threading

import pytest

from dashboard.browsing import until
from dashboard.unseen import UnseenTab
from playchain.dashboard.tab import THREAD_NAME

HELD_BACK = """
import time
from pathlib import Path

from playchain import behavior


@behavior(game="hex", resources={"folder": lambda me, game: Path.cwd()})
def held_back(me, ctx):
    (me.folder / "asked").touch()
    while not (me.folder / "answer").exists():
        time.sleep(0.01)
    me.move = ctx.legal[0]
"""


def threads(name=THREAD_NAME):
    return [thread for thread in threading.enumerate() if thread.name.startswith(name)]


@pytest.fixture
def open_page():
    tabs = []
    yield lambda path: tabs.append(UnseenTab(path)) or tabs[-1]
    for each in tabs:
        each.tab.close()
    until(lambda: not threads())


@pytest.mark.slow
@pytest.mark.parametrize(("action", "left"), [("pause", 1), ("undo", 0), ("reset", 0), ("dismiss", 2)])
def test_a_move_that_arrives_late_is_dropped(open_page, folder, write, action, left):
    write("behaviors/held.py", HELD_BACK)
    write("agents/mine.yaml", "chain: [held_back]\n")
    page = open_page("hex")
    page.do("choose_engine", place=0, name="mine")
    page.do("place", cell=5)
    until((folder / "asked").exists)
    page.do(action)
    (folder / "answer").touch()
    until(lambda: not threads(f"{THREAD_NAME}-") and not page.view["busy"])
    page.do("dismiss")
    assert len(page.view["board"]["stones"]) == left


@pytest.mark.slow
def test_closing_a_tab_ends_its_search(open_page):
    page = open_page("hex")
    page.do("choose_seconds", place=0, seconds=30)
    page.do("place", cell=0)
    until(lambda: page.view["search"])
    page.tab.close()
    until(lambda: not threads(), seconds=15)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["hex_alphabeta", "hex_uct", "random"])
def test_each_engine_answers(open_page, engine):
    page = open_page("hex")
    page.do("choose_engine", place=0, name=engine)
    page.do("choose_seconds", place=0, seconds=0.02)
    page.do("choose_size", size=4)
    page.do("place", cell=0)
    until(lambda: len(page.view["moves"]) == 2)
    assert "off the board" in page.act("place", cell=16)


def test_the_learner_keeps_the_sliders_through_a_reset_and_its_table_through_an_edit(open_page, write):
    page = open_page("tictactoe")
    page.do("set_rate", name="epsilon", value=0.5)
    page.do("set_games", games=1000)
    page.do("train")
    until(lambda: not page.view["training"])
    size = page.view["size"]
    assert page.view["rates"]["epsilon"] == pytest.approx(0.5 * (1 - 0.00002) ** 1000, abs=0.001)
    write("globals.yaml", "tictactoe: {discount_factor: 0.7}\n")
    until(lambda: page.view["rates"]["discount_factor"] == 0.7)
    assert page.view["size"] == size > 0
    page.do("reset")
    assert (page.view["size"], page.view["rates"]["epsilon"]) == (0, 0.5)
