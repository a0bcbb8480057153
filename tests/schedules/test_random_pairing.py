import pytest

import playchain
from playchain.schedules import random_pairing


def population(agents, **settings):
    return playchain.run("ipd_population", agents=agents, episode_length=2, **settings)


def test_one_of_an_odd_number_sits_out():
    results = population({"cooperator": 3, "defector": 2}, steps=500)
    by_step = results.episodes.groupby("episode").individual
    assert set(by_step.size()) == set(by_step.nunique()) == {4}
    assert results.table("individuals").matches.tolist() == pytest.approx([400] * 5, abs=35)
    assert "One sat out" in results.summary()


def test_types_score_as_in_a_well_mixed_population():
    ranking = population({"cooperator": 30, "defector": 10}, steps=500, repetitions=4).ranking.set_index("agent")
    expected = {"cooperator": 3 * 29 / 39, "defector": (5 * 30 + 9) / 39}
    assert ranking.mean_score.to_dict() == pytest.approx(expected, abs=0.04)
    assert ranking.cooperation_rate.to_dict() == {"cooperator": 1, "defector": 0}


def test_the_sums_agree_with_the_episodes():
    results = population({"q_learner": 4, "random": 3, "grudger": 2}, steps=40)
    rows = results.episodes
    for table, keys in {"individuals": ["individual"], "pairs": ["agent", "opponent"]}.items():
        expected = rows.groupby(keys, observed=True)[["reward", "cooperation_rate"]].mean()
        assert results.table(table)[["mean_reward", "cooperation_rate"]].to_numpy() == pytest.approx(
            expected.to_numpy()
        )
    final = rows[rows.episode >= 38].groupby("agent", observed=True).reward.mean() / 2
    assert results.ranking.set_index("agent").final_score.to_dict() == pytest.approx(final.to_dict())


def test_each_learner_learns_for_itself():
    model = playchain.Simulation("ipd_population", agents={"q_learner": 2, "cooperator": 20}, episode_length=20)
    model.run()
    first, second = model.agents.select(lambda agent: agent.name == "q_learner")
    assert (first.q != second.q).any()
    assert model.table("types").query("agent == 'q_learner' and step > 950").mean_score.mean() > 4


def test_a_large_run_keeps_sums_only(monkeypatch):
    monkeypatch.setattr(random_pairing, "MAX_AUTOMATIC_ROWS", 99)
    results = population({"defector": 10}, steps=10)
    assert "episodes" not in results.table_names
    assert "keep_episodes=all" in results.summary()
    assert len(population({"defector": 10}, steps=10, keep_episodes="all").episodes) == 100


def test_the_learners_curve_is_the_widest():
    results = playchain.run("ipd_population", agents={"cooperator": 3, "q_learner": 3}, steps=5)
    widths = {line.get_label(): line.get_linewidth() for line in results.plot("learning").axes[0].lines}
    assert widths["q_learner"] > widths["cooperator"]
