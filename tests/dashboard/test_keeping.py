"""Downloads, Save run and the command, with no browser."""

import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import playchain
from dashboard.browsing import until
from playchain.dashboard import record

MOODY = """
import random
from playchain import C, D, behavior

@behavior
def moody(me, ctx):
    me.move = random.choice([C, D])
"""
SMALL = {
    "analysis": {"episodes": 30, "epsilon": 0.5},
    "tournament": {"episode_length": 5, "repetitions": 2},
    "pairing": {"steps": 3},
    "evolution": {"steps": 6},
    "invasion": {"trials": 4, "population_size": 4},
    "spatial": {"steps": 2, "grid_width": 6, "grid_height": 5},
}


def finished(unseen, view, **options):
    tab = unseen("analysis" if view == "analysis" else "population", **options)
    if view != "analysis":
        tab.do("show", mode=view)
        tab.do(
            "set_counts",
            counts={"defector": 1, "random": 1} if view in ("tournament", "invasion") else {"defector": 3, "random": 3},
        )
    tab.set(**SMALL[view], seed=4, noise=0.1)
    tab.do("set_speed", speed="max")
    tab.run_to_end()
    return tab


@pytest.mark.slow
@pytest.mark.parametrize("view", SMALL)
def test_the_folder_the_command_and_the_downloads_all_agree(unseen, cli, view):
    tab = finished(unseen, view)
    if view in ("analysis", "evolution", "spatial"):
        tab.set(noise=0.3)
        tab.set(noise=0.1)  # a change that is taken back is none
        tab.do("step", **({"by": "episode"} if view == "analysis" else {}))  # past the end
    tab.set(noise=0.3)
    assert tab.errand("save_run").startswith("Saved in runs/")
    (saved,) = Path("runs").iterdir()
    assert cli(*shlex.split(tab.view["keep"]["command"])[1:], "--out", "typed").status == 0

    def record_of(folder):
        return json.loads(Path(folder, "run.json").read_text())

    assert record_of(saved) == record_of("typed") and not tab.view["keep"]["unseeded"]
    assert record_of(saved)["simulation"]["globals"]["noise"] == 0.1
    typed, again, offered = playchain.load("typed"), playchain.run(saved), tab.view["keep"]["downloads"]
    if view == "analysis":
        learned = pd.read_parquet(io.BytesIO(tab.download(offered["tables"].pop(), "parquet")))
        table = typed.q_tables["q_learner"]
        assert learned[["Q(c)", "Q(d)"]].to_numpy().tolist() == table.values[table.met].tolist()
    assert offered["figures"] == typed.plot_names and set(offered["tables"]) == {
        *typed.table_names,
        *typed.report.frames(),
    }
    for name in offered["tables"]:
        table = typed.table(name)
        for other in (
            playchain.load(saved).table(name),
            again.table(name),
            pd.read_parquet(io.BytesIO(tab.download(name, "parquet"))),
        ):
            pd.testing.assert_frame_equal(other, table, check_exact=name in typed.table_names, check_categorical=False)
    figure = offered["figures"][0]
    assert tab.download(figure, "png") == Path("typed", f"{figure}.png").read_bytes()


def test_downloads_work_read_only_also_for_a_run_too_long_to_hold(unseen, monkeypatch, folder):
    monkeypatch.setattr(record, "MAX_ROWS_HELD", 10)
    tab = finished(unseen, "analysis", read_only=True)
    expected = playchain.run(**SMALL["analysis"], seed=4, noise=0.1).episodes
    assert pd.read_csv(io.BytesIO(tab.download("episodes", "csv"))).reward.tolist() == expected.reward.tolist()
    assert tab.download("cooperation", "pdf").startswith(b"%PDF")
    assert tab.act("save_run") == "this dashboard is read-only."
    assert "is not among the figures" in tab.errand("download", name="../x", kind="svg")
    assert list(folder.iterdir()) == []


def test_a_run_that_was_changed_on_the_way_has_its_data_but_no_command(unseen):
    tab = unseen()
    tab.do("step", by="episode")
    tab.set(episode_length=3)
    tab.do("step", by="episode")
    assert tab.view["made_with"] == ["episode_length 100 then 3 from episode 2"]
    assert tab.view["keep"]["command"] is None and "episode_length changed while it ran" in tab.act("save_run")
    assert pd.read_csv(io.BytesIO(tab.download("episodes", "csv"))).rounds.tolist() == [100, 100, 3, 3]


def test_the_command_undoes_a_later_edit_of_globals(unseen):
    tab = unseen()
    tab.do("step", by="episode")
    tab.edit("globals.yaml", "learning_rate: 0.7")
    assert tab.view["keep"]["command"] == "playchain run ipd_q --set learning_rate=0.1 --set episodes=1"


def test_a_strategy_with_chance_of_its_own_is_never_shown_as_repeated(unseen, write):
    write("behaviors/moody.py", MOODY)
    tab = unseen("population")
    tab.do("set_counts", counts={"moody": 1, "cooperator": 1})
    tab.set(episode_length=200, repetitions=3)
    tab.run_to_end()
    scored = pd.read_csv(io.BytesIO(tab.download("episodes", "csv")))
    tab.do("show_match", row=0, column=1)
    assert tab.view["match"]["strip"] is None and tab.view["keep"]["unseeded"]
    assert {side["name"]: side["score"] for side in tab.view["match"]["recorded"]} == dict(
        zip(scored.agent[:2], scored.reward[:2], strict=True)
    )
    tab.set(episode_length=100_000)  # so that two runs cannot have equal sums by luck
    tab.run_to_end()
    assert "other numbers than those shown" in tab.errand("save_run")


def test_save_writes_only_what_takes_effect_and_only_for_its_game(unseen):
    tab = unseen()
    tab.set(episodes=1)
    tab.do("save")
    for _ in range(2):
        tab.do("step", by="episode")
    assert (tab.view["figures"]["episode"], tab.view["figures"]["episodes"], tab.view["unsaved"]) == (2, 2, False)
    tab.do("choose_simulation", name="rock_paper_scissors_q")
    tab.do("choose_opponent", name="random")
    tab.set(learning_rate=0.4)
    said = tab.act("save")
    assert "Saved learning_rate" in said and "opponent was not saved" in said and "rock_paper_scissors_q.yaml:5" in said
    assert Path("globals.yaml").read_text() == "format: 1\nepisodes: 1\nrock_paper_scissors:\n  learning_rate: 0.4\n"


def test_results_follow_their_folder_whatever_the_behaviors(unseen, write):
    playchain.sweep({"agents": ["defector"]}, {"noise": [0, 1]}, episodes=1, workers=0, out="study", engine="python")
    playchain.run(episodes=2, out="duel")
    write("behaviors/broken.py", "def (")
    tab = unseen("results")
    assert tab.view["name"] == "duel"
    Path("behaviors/broken.py").unlink()
    playchain.run(episodes=3, out="duel", overwrite=True)
    until(lambda: "3 episodes" in json.dumps(tab.view["report"]))
    assert len(pd.read_csv(io.BytesIO(tab.download("episodes", "csv")))) == 6
    Path("duel").rename(".gone")
    assert "is gone" in tab.act("download", name="episodes", kind="csv")
    tab.do("choose", name="study")
    tab.do("judge_by", metric="opponent_mean_reward", minimize=True)
    tab.do("refresh")
    assert (tab.view["sweep"]["metric"], tab.view["sweep"]["minimize"]) == ("opponent_mean_reward", True)
