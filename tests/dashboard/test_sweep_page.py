"""The Sweep page, with no browser."""

import shlex

import pandas as pd
import pytest

import playchain
from dashboard.browsing import until
from playchain import Global, InputError
from playchain.dashboard.pages.sweep.values import values_in

GATED = """
import time
from pathlib import Path

from playchain import C, Global, behavior

@behavior(globals={"gate": Global(0, min=0, max=9)}, resources={"nothing": lambda me, game: None})
def gated(me, ctx):
    while me.gate == 9 and not Path("open").exists():
        time.sleep(0.01)
    me.move = C
"""


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1, 0.2,", [0.1, 0.2]),
        ("1,2,3", [1, 2, 3]),
        ("[1; 2 3]", [1, 2, 3]),
        ("1,000", [1000]),
        ("500, 1,500", [500, 1500]),
        ("0 to 0.3 by 0.1", [0, 0.1, 0.2, 0.3]),
        ("1 to 3", [1, 2, 3]),
    ],
)
def test_values_as_people_type_them(text, values):
    assert values_in(text, "rate", Global(0.0)) == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("100,200", "one value of rate or several"),
        ("0,1; 0,2", "decimal point"),
        ("-1", "rate must be a number, 0 or more"),
        ("0 to 50", "more than 50 values"),
        ("0 to 1 by 1e-320", "more than 50 values"),
        ("3 to 1", "must rise"),
        ("", "give the values"),
    ],
)
def test_values_that_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        values_in(text, "rate", Global(0.0, min=0))


def test_limits_and_read_only(unseen, folder):
    tab = unseen("sweep")
    assert tab.view["runs"] == 15
    tab.do("set_repetitions", count="3,334")
    assert "10,002 runs" in tab.view["problem"] and "limit is 10,000" in tab.act("play")
    tab.do("set_repetitions", count=1)
    tab.do("vary", place=0, name="lookback", values="1, 11")
    assert "limit" in tab.act("play")
    tab.do("vary", place=0, name="episodes", values="1, 1,000,001")
    assert "limit here is 1,000,000" in tab.act("play")
    tab.do("vary", place=0, name="opponent", values="htp:echo")
    assert "is not among the agents" in tab.act("play")
    assert "is not among the settings" in tab.act("vary", place=0, name="q_table", values="x")
    shared = unseen("sweep", read_only=True)
    assert shared.act("play") == shared.act("resume") == "this dashboard is read-only."
    assert list(folder.iterdir()) == []


@pytest.mark.slow
def test_a_sweep_fills_in_stops_and_resumes_after_a_reload(unseen, write, cli):
    write("behaviors/gated.py", GATED)
    write("simulations/mine.yaml", "agents: [random, gated]\nglobals: {episodes: 2, episode_length: 9}")
    tab = unseen("sweep")
    tab.do("choose_simulation", name="mine")
    tab.do("vary", place=0, name="gate", values="0, 1, 9")
    tab.do("set_repetitions", count=2)
    tab.set(seed=5)
    tab.do("play")
    until(lambda: (shown := tab.view["shown"]) and shown["report"]["plots"] and shown["done"] == 4)
    assert "another sweep is running" in unseen("sweep").act("play")
    tab.do("pause")
    until(lambda: not tab.view["running"])

    write("open", "")
    tab = unseen("sweep", recipe=tab.recipe)
    assert until(lambda: tab.view["shown"])["resumable"]
    tab.do("resume")
    until(lambda: not tab.view["running"] and not tab.view["shown"]["resumable"])
    expected = playchain.sweep("mine", {"gate": [0, 1, 9]}, repetitions=2, seed=5, workers=0).summary
    pd.testing.assert_frame_equal(playchain.load("runs/sweep-001").summary, expected)
    assert cli(*shlex.split(tab.view["shown"]["command"])[1:], "--workers", 0).status == 0
