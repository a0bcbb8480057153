"""What the pages do, with no browser."""

import json

import numpy as np
import pytest

import playchain
from dashboard.browsing import until
from playchain.dashboard.charts import MAX_POINTS, Series, numbers

FAILING = """
from playchain import C, behavior

@behavior
def brittle(me, ctx):
    me.move = C if ctx.round < 3 else 7
"""


def controls(tab):
    groups = tab.view["controls"]
    listed = [*(control for group in groups["first"] for control in group["controls"]), *groups["more"]]
    return {control["name"]: control for control in listed}


def strip(match):
    return tuple("".join("cd"[move] for move in side["moves"]) for side in match["sides"])


def test_any_mix_of_rounds_episodes_and_speeds_gives_the_same_run(unseen):
    tab = unseen()
    tab.do("choose_opponent", name="random")
    tab.set(seed=7, episodes=300, noise=0.05)
    for by in ("round", "round", "round", "episode", "episode", "round", "round"):
        tab.do("step", by=by)
    tab.do("set_speed", speed="max")
    view = tab.run_to_end()

    results = playchain.run("ipd_q", opponent="random", seed=7, episodes=300, noise=0.05)
    assert view["reward"]["lines"][0]["y"] == results.episodes.reward[::2].tolist()
    table = results.q_tables["q_learner"]
    assert np.allclose([row["values"] for row in view["table"]["rows"]], table.values, rtol=1e-5)
    assert view["match"]["sides"][0]["score"] == results.episodes.reward.iloc[-2]
    update = view["update"]
    assert update["new"] == table.values[table.space.index(update["state"]), "cd".index(update["action"])]


def test_every_simulation_and_opponent_offered_can_be_chosen(unseen):
    tab = unseen()
    tab.do("choose_opponent", name="self")
    tab.do("step", by="episode")
    for option in tab.view["choice"]["simulations"]:
        tab.do("choose_simulation", name=option["value"])
        tab.do("step", by="episode")
        is_one_long_match = tab.view.get("group", {}).get("by_rounds")
        assert tab.view["figures"]["rounds"] > 0 if is_one_long_match else tab.view["figures"]["episode"] == 1
    offered = {option["value"] for option in tab.view["choice"]["opponents"] if isinstance(option, dict)}
    assert {"tit_for_tat", "q_learner"} <= offered and not offered & {"htp", "axelrod", "minimax", "hex_mcts"}


@pytest.mark.parametrize("page", ["analysis", "play", "population"])
def test_the_browser_can_name_no_file_and_no_command(unseen, write, page):
    table = write("table.json", '{"cc,cc": {"c": 1, "d": 0}}')
    simulation = write("elsewhere.yaml", "agents: [q_learner]")
    tab = unseen(page)
    choose = ("enter", {"entered": True}) if page == "population" else ("choose_opponent", {})
    for name in (f"q_learner:{table}", "htp:echo", "axelrod:Cooperator", "../agents/grudger"):
        assert "is not among the agents" in tab.act(choose[0], name=name, **choose[1])
    for name in ("q_table", "opponent", "agents", "agents.q_learner.q_table", "threads", "space"):
        assert "is not among the settings" in tab.act("set", name=name, value=str(table))
    if page != "play":
        assert "is not among the simulations" in tab.act("choose_simulation", name=str(simulation))
    assert tab.act("set", name="noise", value={"a": 1})
    assert tab.act("close") == tab.act("__init__") == "this page cannot do that."


def test_what_is_past_a_limit_is_refused_and_changes_nothing(unseen):
    tab = unseen()
    tab.do("step", by="episode")
    assert "limit" in tab.act("set", name="lookback", value=11)
    assert (tab.view["figures"]["episode"], controls(tab)["lookback"]["value"]) == (1, 2)
    tab.do("go", path="population")
    assert "limit is 1,000,000" in tab.act("set", name="repetitions", value=100_000)
    assert "rounds in one step" in tab.act("set", name="episode_length", value=10_000_000)


def test_the_later_of_a_slider_and_an_edit_wins(unseen, write):
    write("globals.yaml", "learning_rate: 0.2\nnoise: 0.1")
    tab = unseen()
    tab.set(learning_rate=0.5, noise=0.3)
    tab.do("step", by="episode")
    write("globals.yaml", "learning_rate: 0.25\nnoise: 0.1")
    until(lambda: controls(tab)["learning_rate"]["value"] == 0.25)
    assert (controls(tab)["noise"]["value"], tab.view["figures"]["episode"]) == (0.3, 1)


def test_an_agents_own_value_has_a_control_that_acts(unseen, write):
    write("simulations/ipd_q.yaml", "agents: [{agent: q_learner, name: shy, globals: {epsilon: 0.2}}]")
    tab = unseen()
    tab.do("set", name="agents.shy.epsilon", value=0.6)
    assert (tab.view["figures"]["epsilon"], tab.view["unsaved"]) == (0.6, False)


@pytest.mark.parametrize("text", ["lookback: [", "opponent: nobody_at_all"])
def test_a_page_opens_once_its_broken_file_is_mended(unseen, write, text):
    write("globals.yaml", text)
    tab = unseen()
    assert tab.problem.startswith("globals.yaml:1:") and tab.view is None
    write("globals.yaml", "opponent: grudger")
    assert until(lambda: tab.view)["choice"]["opponent"] == "grudger"
    assert not tab.problem


def test_a_failing_behavior_stops_the_run_with_its_place_and_the_tab_lives_on(unseen, write):
    write("behaviors/mine.py", FAILING)
    tab = unseen()
    tab.do("choose_opponent", name="brittle")
    assert "mine.py" in tab.act("step", by="episode")
    tab.do("choose_opponent", name="cooperator")
    tab.do("step", by="episode")


def test_a_replayed_match_is_the_tournaments_own_even_with_a_learner(unseen):
    names, settings = ["grudger", "q_learner", "random"], {"episode_length": 30, "noise": 0.1, "repetitions": 3}
    tab = unseen("population")
    tab.do("enter_all", which="none")
    for name in names:
        tab.do("enter", name=name, entered=True)
    tab.set(**settings)
    ranking = tab.run_to_end()["results"]["ranking"]

    results = playchain.tournament(names, **settings)
    order = [row["agent"] for row in ranking]
    assert order == results.ranking.agent.tolist()
    assert np.allclose([row["mean_score_low"] for row in ranking], results.ranking.mean_score_low, rtol=1e-5)
    for row in results.episodes.itertuples():
        tab.do("show_match", row=order.index(row.agent), column=order.index(row.opponent), repetition=row.repetition)
        match = tab.view["match"]["strip"]
        assert [side["score"] for side in match["sides"]] == [row.reward, row.opponent_reward]
        assert strip(match)[0].count("c") == row.cc + row.cd
    assert "no such match" in tab.act("show_match", row=0, column=3)


@pytest.mark.parametrize("simulation", ["ipd_ecology", "ipd_moran"])
def test_evolution_ends_with_the_shares_of_the_command_line(unseen, simulation):
    tab = unseen("population")
    tab.do("show", mode="evolution")
    tab.do("choose_simulation", name=simulation)
    tab.set(steps=40, seed=3)
    tab.do("set_speed", speed="max")
    legend = tab.run_to_end()["evolution"]["legend"]
    shares = playchain.run(simulation, steps=40, seed=3).table("shares").groupby("agent", observed=True).share.last()
    assert {row["name"]: row["share"] for row in legend} == shares.to_dict()


@pytest.mark.parametrize(
    ("mode", "simulation", "length"), [("pairing", "ipd_population", "steps"), ("invasion", "ipd_fixation", "trials")]
)
def test_pairings_and_invasions_give_the_command_lines_report(unseen, mode, simulation, length):
    tab = unseen("population")
    tab.do("show", mode=mode)
    assert "limit is 1,000,000" in tab.act("set", name=length, value=500_000)
    assert "rounds in one step" in tab.act("set", name="episode_length", value=1_000_000)
    tab.set(**{length: 20}, seed=3)
    report = tab.run_to_end()["report"]
    results = playchain.run(simulation, **{length: 20}, seed=3)
    heading, *tables = results.report.sections()
    assert report["sections"][0] == {"text": heading}
    assert [shown["rows"] for shown in report["sections"][1:]] == [list(map(list, table.rows)) for table in tables]
    assert [plot["name"] for plot in report["plots"]] == results.plot_names
    assert tab.act("step") and tab.act("show_match", row=0, column=1)


def test_a_simulation_may_borrow_anothers_agents(unseen, write):
    write("simulations/league.yaml", "schedule: round_robin\nagents: [grudger, {agents_of: pair}]")
    write("simulations/pair.yaml", "agents: [cooperator, defector]")
    write("simulations/borrowed.yaml", "agents: [{agents_of: pair}]")
    tab = unseen()
    tab.do("choose_simulation", name="borrowed")
    assert (tab.view["choice"]["opponent"], tab.view["choice"]["fixed"]) == ("defector", True)
    tab.do("go", path="population")
    tab.do("choose_simulation", name="league")
    tab.do("enter", name="cooperator", entered=False)
    assert [row["agent"] for row in tab.run_to_end()["results"]["ranking"]] == ["defector", "grudger"]


def test_a_users_learning_step_is_compared_with_the_bundled_one(unseen, write):
    write("behaviors/mine.py", "from playchain import behavior\n@behavior\ndef idle(me, ctx):\n    pass")
    write("simulations/mine.yaml", "agents: [{agent: q_learner, use: {update_q: idle}}]")
    tab = unseen()
    tab.set(noise=0.1)
    tab.do("step", by="episode")
    assert tab.view["records_updates"]
    tab.do("pin")
    assert "run 1: noise 0.1" in [line["name"] for line in tab.view["reward"]["lines"]]
    tab.do("choose_simulation", name="mine")
    tab.do("step", by="episode")
    assert "run 1: ipd_q, noise 0.1" in [line["name"] for line in tab.view["reward"]["lines"]]
    assert tab.view["table"] and not tab.view["records_updates"]


def test_training_on_the_play_page_gives_the_command_lines_table(unseen):
    tab = unseen("play")
    tab.do("choose_opponent", name="q_learner")
    tab.do("choose_partner", name="grudger")
    tab.do("train")
    until(lambda: tab.view["learner"]["schooling"] == "Trained against grudger.")
    trained = tab.tab.pages["play"]._opponent.driver.q_table(0)
    assert np.array_equal(trained.values, playchain.run("ipd_q", opponent="grudger").q_tables["q_learner"].values)


def test_a_frame_is_no_larger_after_many_episodes(unseen):
    tab = unseen()
    tab.set(episode_length=5, episodes=1000)
    tab.do("set_speed", speed="max")
    early = len(json.dumps(tab.run_to_end()))
    tab.set(episodes=1_000_000)
    view = tab.run_to_end()
    assert view["figures"]["episode"] == 1_000_000 and len(json.dumps(view)) < 1.5 * early


def test_numbers_are_sent_with_six_digits():
    sent = json.dumps(numbers([0, 286.9712345, -1 / 3000, 1234567.8, np.nan, np.inf]))
    assert sent == "[0.0, 286.971, -0.000333333, 1234568.0, null, null]"


def test_a_series_keeps_exact_means_however_it_is_fed():
    values, series = np.arange(4000.0) ** 2, Series()
    for part in np.split(np.arange(4000), [1, 499, 501, 3000]):
        series.add(part, values[part])
    assert np.array_equal(series.y, values.reshape(MAX_POINTS, 8).mean(axis=1))
    assert series.rolling(3)[-1] == pytest.approx(values[-24:].mean())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "simulation", "small"),
    [
        ("pairing", "public_goods_population", {"steps": 2}),
        ("evolution", "public_goods", {"steps": 50, "mutation": 0.5}),
        ("evolution", "public_goods_ecology", {"steps": 3}),
        ("invasion", "public_goods_fixation", {"trials": 2, "population_size": 6}),
        ("spatial", "public_goods_spatial", {"steps": 2, "grid_width": 5, "grid_height": 5}),
    ],
)
def test_the_views_play_games_for_groups(unseen, mode, simulation, small):
    tab = unseen("population")
    tab.do("show", mode=mode)
    tab.do("choose_simulation", name=simulation)
    assert "multiplier" in [control["name"] for control in tab.view["controls"]]
    assert "tit_for_tat" not in [agent["name"] for agent in tab.view["roster"]]
    tab.set(**small, players=4)
    tab.do("set_speed", speed="max")
    tab.run_to_end()
    expected = playchain.run(simulation, **small, players=4)
    assert tab.download("ranking", "csv").decode() == expected.ranking.to_csv(index=False, lineterminator="\n")
    if simulation == "public_goods":
        tab.do("set_counts", counts={"defector": 1, "loner": 2})
        assert tab.view["lacking"] == "public_goods has 4 seats. Enter at least as many agents."


def test_an_edit_to_a_stage_game_starts_a_new_population(unseen, write):
    game = "from playchain import *\n@stage_game\ndef mine():\n"
    game += "    return Stage(players=3, actions=2, payoff=lambda moves, seat: %d)"
    write("games/mine.py", game % 1)
    write("simulations/own.yaml", "{game: mine, schedule: moran, agents: {cooperator: 9, defector: 9}}")
    tab = unseen("population")
    tab.do("show", mode="evolution")
    tab.do("choose_simulation", name="own")
    tab.do("step")
    tab.edit("games/mine.py", game % 2)
    assert tab.view["evolution"]["step"] == 0 and "the run of own" in tab.discarded[0]
