"""Rows that are made when they are read equal those made at once."""

import pandas as pd
import pytest

import playchain
from playchain.base.tables import concatenated, to_frame
from playchain.driver import Driver
from playchain.schedules import group
from playchain.workspace.plan import make_plan


@pytest.mark.parametrize(
    ("simulation", "settings"),
    [
        ("tictactoe_q", {"episodes": 100_000, "side": "alternate"}),
        ("ipd_q", {"episodes": 5000, "episode_length": 300, "opponent": "self", "repetitions": 2}),
    ],
)
def test_a_long_run(simulation, settings, monkeypatch):
    later = playchain.run(simulation, **settings).episodes
    monkeypatch.setattr(group, "_EPISODES_WORTH_PUTTING_OFF", 10**9)
    monkeypatch.setattr(group, "_FIRST_SLICES", 0)
    pd.testing.assert_frame_equal(later, playchain.run(simulation, **settings).episodes, check_exact=True)


def test_batches_of_unlike_agents_or_games_are_kept_apart(monkeypatch):
    def rows(least):
        monkeypatch.setattr(group, "_EPISODES_WORTH_PUTTING_OFF", least)
        driver = Driver(plan := make_plan("ipd_q"))
        driver.run(50)
        driver.set_chain(0, ["defector"])
        driver.run(50)
        driver.adopt(plan.changed({"episode_length": 7}))
        driver.run(50)
        return to_frame(concatenated([driver.world.drain()["episodes"]]))

    pd.testing.assert_frame_equal(rows(0), rows(10**9), check_exact=True)


def test_a_long_run_may_begin_with_no_step_and_with_one_played_by_rounds():
    driver = Driver(make_plan("ipd_q", {"episodes": 10**6}))
    driver.run_slice(0)
    driver.next_episode().finish()
    driver.run(9)
    assert driver.world.drain()["episodes"]["reward"].tolist() == playchain.run(episodes=10).episodes.reward.tolist()
