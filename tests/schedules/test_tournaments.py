import math

import numpy as np
import pandas as pd
import pytest

import playchain
from playchain import C, D, Field, InputError, behavior
from playchain.analysis.elo import elo_ratings
from playchain.analysis.standings import pairwise, standings
from playchain.episodes import threads

THREE = ["tit_for_tat", "defector", "cooperator"]
MIXED = ["random", "tit_for_tat", "generous_tit_for_tat", "grudger", "q_learner"]
MINUS_ONE = dict.fromkeys(("reward", "sucker", "temptation", "punishment"), -1)


@pytest.mark.parametrize("self_play", [False, True])
def test_metrics_by_hand(self_play):
    # Over 10 rounds: tit_for_tat 9 and 30, defector 14 and 50, cooperator 30 and 0.
    ranking = playchain.tournament(THREE, rounds=10, repetitions=2, self_play=self_play).ranking
    assert ranking.agent.tolist() == ["defector", "tit_for_tat", "cooperator"]
    assert ranking.mean_score.tolist() == pytest.approx([3.2, 1.95, 1.5])
    assert ranking.mean_score_low.tolist() == ranking.mean_score.tolist()
    assert ranking.total_score.tolist() == [64, 39, 30]
    assert ranking.wins.tolist() == [2, 0, 0]
    assert ranking.cooperation_rate.tolist() == pytest.approx([0, 0.55, 1])


def test_pairs_and_outcomes_by_hand():
    results = playchain.tournament(THREE, rounds=10, repetitions=3, self_play=True)
    assert results.table("matrix").set_index("agent").loc["tit_for_tat"].tolist() == [0.9, 3, 3]
    row = results.table("pairwise").set_index(["agent", "opponent"]).loc["tit_for_tat", "defector"]
    assert row[["matches", "wins", "draws", "losses", "cd", "dd"]].tolist() == [3, 0, 0, 3, 3, 27]
    assert results.table("outcomes").set_index("agent").loc["defector"].tolist() == [0, 0, 33, 27]
    assert results.metrics["mean_reward"] == pytest.approx((64 + 39 + 30) / 6)


def test_intervals_and_medians_match_pandas():
    results = playchain.tournament(MIXED, end_probability=0.1, noise=0.1, repetitions=10, steps=3)
    rows = results.episodes.assign(score=lambda rows: rows.reward / rows.rounds)
    scores = rows.groupby(["agent", "repetition"], observed=True).score.mean().groupby("agent", observed=True)
    ranking = results.ranking.set_index("agent")
    assert ranking.index.tolist() == scores.median().sort_values(ascending=False).index.tolist()
    margins = 2.262157 * scores.sem()  # Student's t for 9 degrees of freedom
    assert (ranking.mean_score_high - ranking.mean_score).to_dict() == pytest.approx(margins.to_dict())


def test_the_cut_into_batches_changes_nothing():
    results = playchain.tournament(MIXED, rounds=5, noise=0.2, repetitions=4, steps=2)
    whole, names = results.columns("episodes"), results.agent_names
    pieces = [{name: column[start : start + 7] for name, column in whole.items()} for start in range(0, 160, 7)]
    pd.testing.assert_frame_equal(*(pd.DataFrame(standings(parts, names, True)) for parts in ([whole], pieces)))
    for name, matrix in pairwise(pieces, names, True, ["cc"]).items():
        np.testing.assert_allclose(matrix, pairwise([whole], names, True, ["cc"])[name])


def test_payoffs_all_minus_one_tie_everyone_by_name():
    ranking = playchain.tournament([*THREE, "random", "q_learner"], payoffs=MINUS_ONE, noise=0.1, repetitions=3).ranking
    assert ranking.agent.tolist() == sorted(ranking.agent)
    assert set(ranking.mean_score) == {-1}
    assert set(ranking.wins) == {0}


def test_rounding_makes_no_winner():
    payoffs = {"reward": 0.3, "sucker": 0.1, "temptation": 0.7, "punishment": 0.2}
    ranking = playchain.tournament(["tit_for_tat", "suspicious_tit_for_tat"], rounds=202, payoffs=payoffs).ranking
    assert ranking.agent.tolist() == ["suspicious_tit_for_tat", "tit_for_tat"]
    assert ranking.wins.tolist() == [0, 0]


@pytest.mark.parametrize("agents", [MIXED, MIXED[:-1]])
def test_threads_and_the_order_of_entrants_change_nothing(agents, monkeypatch):
    monkeypatch.setattr(threads, "MIN_ROUNDS", 1)
    settings = {"noise": 0.05, "repetitions": 5, "steps": 20, "self_play": True, "seed": 3}
    one = playchain.tournament(agents, **settings)
    other = playchain.tournament(agents[::-1], threads=2, **settings)
    pd.testing.assert_frame_equal(one.episodes, other.episodes, check_exact=True)
    assert not one.episodes.equals(playchain.tournament(agents, **{**settings, "seed": 4}).episodes)


def test_a_failure_on_any_thread_names_its_behavior(monkeypatch):
    monkeypatch.setattr(threads, "MIN_ROUNDS", 1)

    @behavior()
    def off_the_board(me, ctx):
        me.move = 7 if ctx.episode == 30 else C

    with pytest.raises(playchain.errors.BehaviorError, match=r"off_the_board.*episode 30"):
        playchain.tournament([off_the_board, *THREE], steps=40, threads=2)


def counting_matches():
    @behavior(fields={"matches": Field(0, lifetime="agent")})
    def second_match_defector(me, ctx):
        me.matches += ctx.round == 0
        me.move = D if me.matches == 2 else C

    return second_match_defector


def test_self_play_shares_no_state():
    # The entrant is in its second match by then, and its copy in its first.
    rows = playchain.tournament([counting_matches(), "cooperator"], rounds=2, self_play=True).episodes
    assert rows[rows.agent == rows.opponent].reward.tolist() == [6, 6, 10, 0]


@pytest.mark.parametrize(("tables", "rewards"), [("shared", [3, 1, 3, 0]), ("per_opponent", [3, 0, 5, 1])])
def test_one_table_or_one_for_each_opponent(tables, rewards):
    rows = playchain.tournament(
        [counting_matches(), "cooperator", "defector"], rounds=1, steps=2, tables=tables
    ).episodes
    assert rows[rows.agent == "second_match_defector"].reward.tolist() == rewards


def test_a_learner_stands_beside_its_ceiling():
    results = playchain.tournament(["q_learner", *THREE], rounds=20, steps=1500, tables="per_opponent")
    assert results.findings["ceilings"] == {"cooperator": 100, "defector": 20, "q_learner": None, "tit_for_tat": 62}
    name, reward, ceiling, *_ = results.summary().splitlines()[-1].split()
    assert (name, ceiling) == ("q_learner", "60.7")
    assert 54 < float(reward) < 60.7
    assert "ceiling for q_learner" in [line.get_label() for line in results.plot("learning").axes[0].lines]


def test_an_asymmetric_game_is_played_on_both_sides(write):
    write("games/pennies.yaml", "actions: [h, t]\npayoffs: [[[1, -1], [-1, 1]], [[-1, 1], [2, -2]]]")
    rows = playchain.tournament(["defector", {"agent": "defector", "name": "other"}], game="pennies", rounds=1)
    assert rows.episodes[rows.episodes.agent == "other"].reward.tolist() == [-2, 2]
    assert rows.ranking.mean_score.tolist() == [0, 0]


def test_three_actions_have_no_cooperation_rate():
    results = playchain.tournament({"random": 2}, game="rock_paper_scissors", out="run")
    assert "cooperation_rate" not in results.ranking
    assert results.table("outcomes").set_index("agent").sum(axis=1).tolist() == [100, 100]


def test_elo_of_two_players_is_the_log_odds():
    # With the added draw it is 30 points to 10.
    ratings, margins = elo_ratings(np.array([[0, 29.5], [9.5, 0]]))
    assert ratings == pytest.approx([200 * math.log10(3), -200 * math.log10(3)])
    assert margins == pytest.approx(1.959964 * 200 / math.log(10) * math.sqrt(1 / 30 + 1 / 10))


def test_elo_recovers_known_ratings_and_is_finite_for_a_perfect_record():
    true = np.array([-300.0, -50, 100, 250])
    assert elo_ratings(1e7 / (1 + 10 ** ((true - true[:, None]) / 400)))[0] == pytest.approx(true, abs=0.01)
    ratings, margins = elo_ratings(np.triu(np.full((4, 4), 1e6), 1))
    assert np.isfinite(margins).all()
    assert (np.diff(ratings) < 0).all()


def test_a_board_round_robin():
    @behavior()
    def first_free(me, ctx):
        me.move = ctx.legal[0]

    # Filling the board in order, the first side wins on a diagonal with its fourth stone.
    results = playchain.tournament([{"chain": [first_free], "count": 2}], game="tictactoe", steps=5)
    ranking = results.ranking
    assert ranking[["wins", "draws", "losses", "wins_as_first", "elo"]].to_numpy().tolist() == [[5, 0, 5, 5, 0]] * 2
    assert ranking.win_rate_low.tolist() == pytest.approx([0.2366] * 2, abs=1e-4)
    assert (ranking.seconds_per_move > 0).all()
    assert [game.moves for game in results.report.games()] == ["0 1 2 3 4 5 6"] * 10
    assert "The first side won 100%" in results.summary()
    assert results.plot().axes[0].get_xlabel().startswith("Elo")


@pytest.mark.parametrize(
    ("agents", "settings", "cause"),
    [
        (["defector"], {}, "at least 2 agents"),
        (THREE, {"noise": 1.5}, "noise must be a number from 0 to 1"),
        (THREE, {"end_probability": 2}, "end_probability must be"),
        (["random", "tit_for_tat"], {"game": "rock_paper_scissors"}, "games with two actions"),
        (THREE, {"game": "ragged"}, r"ragged.yaml:\d: row 2 of payoffs needs 2 entries"),
        ({"random": 2}, {"game": "tictactoe", "openings": ["4 4"]}, "not a legal move"),
    ],
)
def test_bad_input(agents, settings, cause, write):
    if settings.get("game") == "ragged":
        write("games/ragged.yaml", "actions: [c, d]\npayoffs: [[3, 0], [5]]")
    with pytest.raises(InputError, match=cause):
        playchain.tournament(agents, **settings)


@pytest.mark.slow
def test_the_ranking_plot_is_fit_for_a_page(cli, write, folder):
    write("behaviors/mine.py", "from playchain import C, behavior\n@behavior\ndef mine(me, ctx):\n    me.move = C")
    entrants = ["mine", {"agent": "random", "count": 56}]
    playchain.tournament(entrants, rounds=5, noise=0.05, repetitions=3, out="run")
    results = playchain.load("run")
    figure = results.plot()
    axes = figure.axes[0]
    names = [text.get_text() for text in axes.get_yticklabels()]
    means = results.ranking.set_index("agent").mean_score
    assert not means.is_monotonic_decreasing and means[names].is_monotonic_decreasing
    points = {row: mean for bars in axes.containers for mean, row in bars[0].get_xydata()}
    assert [points[row] for row in range(57)] == means[names].tolist()
    assert [text.get_text() for text in axes.get_yticklabels() if text.get_fontweight() == "bold"] == ["mine"]
    assert "matches of 5 rounds, noise 0.05, 3 repetitions" in axes.get_xlabel()
    assert figure.get_figwidth() <= 6.5 and figure.get_figheight() <= 9  # US letter, with margins of an inch
    drawn = figure.get_tightbbox()
    assert figure.bbox_inches.contains(*drawn.min) and figure.bbox_inches.contains(*drawn.max)

    assert cli("report", "run", "--format", "pdf").status == 0
    figure.savefig("own.pdf")
    for name in ("run/ranking.pdf", "own.pdf"):
        content = (folder / name).read_bytes()
        assert b"/FontFile2" in content and b"/Type3" not in content
