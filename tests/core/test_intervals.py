"""Intervals hold the truth about 95% of the time, and no digit of a figure depends on how a run was cut up."""

import re

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import playchain
from playchain.analysis.curves import Curves
from playchain.analysis.grouping import pooled_rate, with_interval
from playchain.analysis.intervals import RunningMean, student_margin
from playchain.analysis.results import Results
from playchain.base.tables import Labels, row_count
from playchain.dashboard.charts import Series


def covered(low, high, truth):
    return np.mean((np.asarray(low) <= truth) & (truth <= np.asarray(high)))


def test_a_running_mean_is_the_same_by_samples_and_by_blocks():
    samples = np.array([[1.0, np.nan], [2.0, 4.0], [6.0, np.nan]])
    one_by_one = RunningMean(2)
    for sample in samples:
        one_by_one.add(sample)
    for running in (one_by_one, RunningMean.of(samples), RunningMean.of(samples[:1]).add_all(samples[1:])):
        assert running.mean.tolist() == [3, 4]
        assert running.margin == pytest.approx([4.302653 * (7 / 3) ** 0.5, np.nan], nan_ok=True)


def test_shares_of_all_or_nothing_have_wilsons_interval():
    samples = np.array([[1.0, 0.0]] * 3 + [[0.0, 0.0]] * 7)
    table = with_interval("share", samples, share=True)
    assert [*table["share_low"], *table["share_high"]] == pytest.approx([0.1078, 0, 0.6032, 0.2775], abs=1e-4)


@pytest.mark.parametrize("repetitions", [2, 5, 20])
@pytest.mark.parametrize(("rate", "moves"), [(0.1, 5), (0.1, 100), (0.5, 20), (0.98, 100)])
@pytest.mark.parametrize("lengths_vary", [False, True])
def test_a_rate_is_covered(repetitions, rate, moves, lengths_vary):
    random, shape = np.random.default_rng(1), (repetitions, 4000)
    trials = random.geometric(1 / moves, shape) if lengths_vary else np.full(shape, moves)
    table = pooled_rate("rate", random.binomial(trials, rate).astype(float), trials.astype(float))
    assert 0.92 < covered(table["rate_low"], table["rate_high"], rate) < (0.99 if repetitions > 2 else 0.998)
    assert 0 <= table["rate_low"].min() <= table["rate_high"].max() <= 1


@pytest.mark.slow
def test_a_tournaments_cooperation_rate_is_covered_over_seeds():
    settings = {"end_probability": 0.2, "noise": 0.1, "repetitions": 5, "engine": "python"}
    rankings = (playchain.tournament(["random", "defector"], seed=seed, **settings).ranking for seed in range(200))
    rows = [ranking.set_index("agent").loc["defector"] for ranking in rankings]
    low, high = ([row[f"cooperation_rate_{end}"] for row in rows] for end in ("low", "high"))
    assert covered(low, high, 0.1) > 0.92  # the defector cooperates only by noise
    assert min(low) >= 0
    assert np.median(high) < 0.5


@pytest.mark.parametrize("share", [False, True])
def test_a_band_covers_the_smoothed_line(share):
    random, steps, repetitions, agents = np.random.default_rng(2), 1000, 8, 40
    repetition, episode, agent = np.indices((repetitions, steps, agents)).reshape(3, -1)
    names = [str(number) for number in range(agents)]
    rows = {"repetition": repetition, "episode": episode, "agent": Labels(agent, names)}
    curves = Curves([rows], names, steps, {"won": lambda part: random.random(row_count(part)) < 0.1})
    _, low, high = np.stack([curves.rolling("won", number, share=share) for number in range(agents)], axis=1)
    assert 0.93 < covered(low, high, 0.1) < 0.97
    assert (low.min() >= 0) == share


def test_the_plots_of_shares_draw_no_band_outside_0_and_1():
    duel = playchain.run(agents=["random", "defector"], noise=0.02, episodes=9, episode_length=5, repetitions=3)
    moran = playchain.run("ipd_moran", repetitions=3, episode_length=3)
    for figure in (duel.plot("cooperation"), moran.plot("shares")):
        heights = np.concatenate([band.get_paths()[0].vertices[:, 1] for band in figure.axes[0].collections])
        assert 0 <= heights.min() < heights.max() <= 1
    bounds = moran.ranking.filter(regex="(share|rate)_(low|high)")
    assert ((bounds >= 0) & (bounds <= 1)).all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("length", [{"episodes": 1000}, {"episodes": 200, "repetitions": 8}])
def test_the_share_of_the_ceiling_is_covered_when_matches_end_by_chance(length):
    simulation = {"agents": ["defector", "cooperator"]}  # always to defect is the best reply
    summaries = [playchain.run(simulation, end_probability=0.1, seed=seed, **length).summary() for seed in range(150)]
    low, high = np.array([re.search(r"interval: (.+)% to (.+)%", text).groups() for text in summaries], float).T
    assert 0.9 <= covered(low, high, 100) < 0.99


def test_a_tournament_gives_the_share_of_the_ceiling_only_with_an_interval():
    def summary(steps):
        return playchain.tournament(["q_learner", "cooperator"], end_probability=0.1, steps=steps).summary()

    assert re.search(r"50\.0 +[\d.]+% \([\d.]+% to [\d.]+%\)$", summary(400))  # 5 a round, for 10 rounds on average
    assert re.search(r"50\.0 +-$", summary(3))
    assert "too short to say" in playchain.run(episodes=3).summary()


def test_the_dashboards_recent_reward_has_students_margin():
    series = Series()
    series.add(np.arange(4), [100.0, 1.0, 2.0, 6.0])
    assert series.recent_margin(3) == pytest.approx(4.302653 * (7 / 3) ** 0.5)
    assert np.isnan([series.recent_margin(1), Series().recent_margin(3)]).all()


@pytest.mark.parametrize(
    ("simulation", "settings"),
    [
        ("ipd_tournament", {"agents": ["q_learner", "random", "grudger"], "steps": 60}),
        ("ipd_population", {"agents": {"q_learner": 3, "random": 4}, "steps": 60}),
        ("ipd_q", {"episodes": 200, "end_probability": 0.1}),
        ("ipd_moran", {}),
    ],
)
def test_no_digit_depends_on_where_the_rows_were_cut(simulation, settings):
    run = playchain.run(simulation, repetitions=5, noise=0.02, payoffs={"reward": 3.1}, **settings)

    def cut_every(rows):
        tables = {name: run.columns(name) for name in run.table_names}
        pieces = {
            name: [{key: table[key][at : at + rows] for key in table} for at in range(0, row_count(table), rows)]
            for name, table in tables.items()
        }
        return Results(run.plan, pieces, run.q_tables)

    whole = cut_every(10**9)
    for pieces in (cut_every(37), cut_every(500)):
        assert pieces.metrics == whole.metrics
        for name in whole.report.frames():
            assert_frame_equal(pieces.table(name), whole.table(name), check_exact=True)


def test_a_run_of_one_episode_has_the_one_tick_0():
    figure = playchain.run(episodes=1).plot("reward_per_episode")
    figure.draw_without_rendering()
    axes = figure.axes[0]
    low, high = axes.get_xlim()
    assert [tick.get_text() for tick in axes.get_xticklabels() if low <= tick.get_position()[0] <= high] == ["0"]


@pytest.mark.parametrize("count", [2, 9, 10, 11, 50, 5000])
def test_the_printed_margin_is_students(count):
    running = RunningMean.of(np.arange(count, dtype=float) ** 2)
    printed = student_margin(running.variance, running.count, to_print=True)
    assert printed == pytest.approx(float(running.margin), rel=1e-5)
