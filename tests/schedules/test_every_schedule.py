"""What must hold of all schedules alike."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import playchain
from playchain import C, D, behavior
from playchain.base.tables import to_frame
from playchain.driver import Driver
from playchain.workspace.plan import make_plan

MIXED = {"q_learner": 2, "random": 1, "tit_for_tat": 2, "defector": 2}
FIXED = {"cooperator": 3, "defector": 2, "alternator": 2}
SMALL_GRID = {"grid_width": 4, "grid_height": 3, "self_play": True}
CASES = {
    "round_robin": ("round_robin", MIXED, {"noise": 0.1, "tables": "per_opponent"}),
    "random_pairing": ("random_pairing", MIXED, {"end_probability": 0.3}),
    "moran": ("moran", MIXED, {"mutation": 0.2, "tables": "per_opponent"}),
    "moran_of_fixed": ("moran", FIXED, {"order": "death_birth", "fitness": "exponential", "mutation": 0.1}),
    "wright_fisher": ("moran", MIXED, {"process": "wright_fisher", "space": "star", "mutation": 0.2}),
    "two_populations": (
        "moran",
        MIXED,
        {
            "process": "pairwise_comparison",
            "second_population": ["q_learner", "defector"],
            "mutation_matrix": {"q_learner": {"defector": 0.3}},
        },
    ),
    "fixation": ("fixation", dict.fromkeys(list(MIXED)[:3], 1), {"population_size": 3}),
    "replicator": ("replicator", MIXED, {"sampled_matches": 3, "mutation": 0.01}),
    "spatial": ("spatial", MIXED, {**SMALL_GRID, "mutation": 0.1}),
    "spatial_of_fixed": ("spatial", FIXED, {**SMALL_GRID, "mutation": 0.2, "scoring": "mean"}),
    "asynchronous": ("spatial", MIXED, {**SMALL_GRID, "synchronous": False, "imitation": "fermi"}),
}
SCHEDULES = ("random_pairing", "moran", "fixation", "replicator", "spatial")
STEPS = 6
AWKWARD = {"reward": 0.3, "sucker": -0.1, "temptation": 0.7, "punishment": 0.1}


def simulation(case, **changes):
    schedule, agents, settings = CASES[case]
    length = {"trials" if schedule == "fixation" else "steps": STEPS, "episode_length": 3, "payoffs": AWKWARD}
    return {"schedule": schedule, "agents": agents, "globals": {**length, **settings}, **changes}


def ending(driver):
    """All that was recorded, and the state that is left."""
    with closing(driver):
        return {name: to_frame(table) for name, table in driver.world.drain().items()}, driver.state()


def assert_same(one, other):
    assert one[0].keys() == other[0].keys()
    for name, frame in one[0].items():
        pd.testing.assert_frame_equal(frame, other[0][name], check_exact=True)
    np.testing.assert_equal(one[1], other[1])


def played(plan, engine="compiled", slices=(STEPS,)):
    driver = Driver(plan, engine)
    for steps in slices:
        driver.run(steps)
    return driver


def assert_the_same_bits_however_played(plan, *equal_plans):
    expected = ending(played(plan))
    assert_same(expected, ending(played(plan, "python")))
    assert_same(expected, ending(played(plan, slices=[1] * STEPS)))
    for other in equal_plans:
        assert_same(expected, ending(played(other)))

    interrupted, resumed = played(plan, slices=[2]), Driver(plan)
    interrupted.world.drain()
    resumed.restore(interrupted.state())
    for driver in (interrupted, resumed):
        driver.run(STEPS - 2)
    assert_same(ending(interrupted), ending(resumed))
    with pytest.raises(AssertionError):
        assert_same(expected, ending(played(plan.changed({"seed": 1}))))


@pytest.mark.parametrize("case", CASES)
def test_the_same_bits_by_engine_by_slice_by_order_and_after_a_checkpoint(case):
    backwards = simulation(case, agents=dict(reversed(CASES[case][1].items())))
    assert_the_same_bits_however_played(make_plan(simulation(case)), make_plan(backwards, {"threads": 2}))


@pytest.mark.parametrize("case", SCHEDULES)
def test_a_run_folder_reports_and_repeats(case):
    first = playchain.run(simulation(case), repetitions=3, out="run")
    loaded, again = playchain.load("run"), playchain.run("run")
    assert loaded.summary() == first.summary() == again.summary()
    pd.testing.assert_frame_equal(loaded.ranking, again.ranking)
    assert {f"{name}.png" for name in first.plot_names} | {"ranking.csv"} <= set(loaded.info["files"])
    assert loaded.metrics == pytest.approx(again.metrics, nan_ok=True)


@pytest.mark.parametrize("case", ["random_pairing", "moran", "replicator", "spatial", "asynchronous"])
def test_payoffs_all_minus_one(case):
    results = playchain.run(simulation(case), payoffs=dict.fromkeys(AWKWARD, -1))
    assert results.metrics["mean_score"] == pytest.approx(-1)


@pytest.mark.parametrize("game", ["rock_paper_scissors", "tictactoe"])
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_other_games(schedule, game):
    settings = {"fixation": {"trials": 2, "population_size": 3}, "spatial": {**SMALL_GRID, "steps": 3}}
    agents = [{"agent": "random", "name": name, "count": 1 if schedule == "fixation" else 3} for name in "ab"]
    results = playchain.run(
        {"game": game, "schedule": schedule, "agents": agents}, **settings.get(schedule, {"steps": 3})
    )
    assert sorted(results.ranking.agent) == ["a", "b"]
    assert game in results.summary()
    assert "cooperation_rate" not in results.metrics


@pytest.mark.parametrize("case", ["moran", "spatial"])
def test_a_replaced_agent_closes_its_resources(case):
    opened, made = [], []

    class Handle:
        def __init__(self, me, game):
            opened.append(self)
            made.append(self)

        def close(self):
            opened.remove(self)

    @behavior(resources={"handle": Handle})
    def holder(me, ctx):
        me.move = C

    with closing(Driver(make_plan(simulation(case, agents=[{"chain": [holder], "count": 4}, "defector"])))) as driver:
        for _ in range(30):
            driver.run(1)
            holders = driver.schedule.counts[driver.world.names.index("holder")]
            assert len(opened) <= holders
    assert len(made) > 4
    assert not opened


@pytest.mark.parametrize("case", ["moran_of_fixed", "spatial_of_fixed"])
def test_reusing_matches_changes_nothing_whatever_a_behavior_reads(case):
    @behavior()
    def moody(me, ctx):
        me.move = D if (ctx.episode + ctx.side) % 2 else C

    @behavior()
    def gambles_when_crossed(me, ctx):
        me.move = D if me.their_last == D and ctx.episode > 2 and me.chance(0.5) else C

    agents = [{"chain": [each], "count": 3} for each in (moody, gambles_when_crossed)] + ["defector"]
    plan = make_plan(simulation(case, agents=agents))
    assert_same(ending(played(plan)), ending(played(plan.changed({"reuse_matches": False}))))


def test_a_users_own_schedule(write):
    write(
        "schedules/star.py",
        """
        from playchain import Schedule

        class Star(Schedule):
            def step(self):
                others = range(1, len(self.world.population))
                self.world.record_episodes(self.world.play([(0, other) for other in others]))
        """,
    )
    results = playchain.run({"schedule": "star", "agents": ["cooperator", "defector", "grudger"]}, episode_length=2)
    assert results.episodes.reward.tolist() == [0, 10, 6, 6]
