"""The stored formats of groups, worlds, genes and searches open in every later release. Never edit a sample."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import playchain

SAMPLES = Path(__file__).parent.parent / "samples"
IN_WORKSPACE = {"workspace": SAMPLES / "wider_workspace", "engine": "python"}
# In each of ten steps, a relay sends the step's number. The last message never arrives.
HEARD = sum(range(9))


def assert_same_tables(one, other, names):
    assert sorted(one.table_names) == sorted(other.table_names) == sorted(names.split())
    for name in one.table_names:
        assert_frame_equal(one.table(name), other.table(name), check_exact=True, check_categorical=False)


def test_a_world_and_its_metric_file_keep_their_meaning():
    assert playchain.run("ring", **IN_WORKSPACE).metrics["heard_in_the_end"] == HEARD


def test_a_stage_game_keeps_its_meaning():
    played = playchain.match("always:0", "always:1", "always:2", game="market", rounds=1, **IN_WORKSPACE)
    assert played.scores == (0, 7, 14)


@pytest.mark.parametrize(
    ("game", "moves", "scores"),
    [
        ("venue", "up up", (3, 2)),
        ("venue", "down up", (1, 1)),
        ("entry", "out fight", (0, 4)),
        ("entry", "in share", (2, 2)),
    ],
)
def test_payoff_files_keep_their_meaning(game, moves, scores):
    agents = [f"always:{move}" for move in moves.split()]
    assert playchain.match(*agents, game=game, rounds=1, **IN_WORKSPACE).scores == scores


def test_an_edge_list_keeps_its_meaning():
    shares = playchain.run("friends", **IN_WORKSPACE).table("shares")
    assert shares.mean_score.iloc[-2:].tolist() == [0, 5 * (1 + 2.5) / 2]


def test_a_saved_world_opens_and_repeats(cli):
    shutil.copytree(SAMPLES / "world_run", "run")
    saved = playchain.load("run")
    assert saved.metrics["heard_in_the_end"] == saved.table("census").heard.iloc[-1] == HEARD
    assert "heard_in_the_end" in cli("report", "run").out
    assert_same_tables(saved, playchain.run("run", engine="python"), "census positions layers")


def test_a_saved_group_opens_and_repeats(cli):
    shutil.copytree(SAMPLES / "group_run", "run")
    saved, again = playchain.load("run"), playchain.run("run", engine="python")
    assert cli("report", "run").status == 0
    assert_same_tables(saved, again, "episodes settled deviations")
    for name in ("q_learner_1", "q_learner_2", "q_learner_3"):
        assert np.array_equal(saved.q_tables[name].values, again.q_tables[name].values)


@pytest.mark.parametrize(
    ("sample", "tables"),
    [
        ("unfinished_world", "census positions layers"),
        ("unfinished_match", "episodes windows settled deviations"),
        ("unfinished_genes", "shares genes"),
    ],
)
def test_a_killed_run_resumes_from_its_checkpoint(sample, tables):
    shutil.copytree(SAMPLES / sample, "run")
    resumed = playchain.run(out="run", resume=True, engine="python")
    assert_same_tables(resumed, playchain.run("run", engine="python"), tables)


def test_a_groups_table_loads():
    table = SAMPLES / "group_run" / "q_tables" / "q_learner_1.json"
    learner = playchain.Simulation("firms", q_table=table, **IN_WORKSPACE).agent("q_learner_3")
    assert (learner.steps_trained, learner.q[0].tolist(), learner.q[2].tolist()) == (16, [0, 0, 1.6], [0, 1.23, 0])


def test_a_table_of_the_positions_met_loads():
    model = playchain.Simulation("hex_q", size=4, q_table_mb=1, q_table=SAMPLES / "hex_table.json", engine="python")
    learner = model.agent("q_learner")
    assert (learner.steps_trained, learner.q.min(), learner.q.max()) == (14, -0.1, 0.1)
    assert learner.table.policy()["2101211212210122"] == "12"


def test_a_search_resumes_and_its_winner_plays():
    shutil.copytree(SAMPLES / "search", "search")
    asked = {"against": ["cooperator"], "held_out": [], "rounds": 5, "candidates": 8, "states": 2}
    asked |= {"generations": 5, "workers": 0, "engine": "python"}
    resumed = playchain.evolve("state_machine", out="search", resume=True, **asked)
    assert_frame_equal(resumed.table("generations"), playchain.evolve("state_machine", **asked).table("generations"))
    assert resumed.table("generations").iloc[:3, -1].tolist() == [3.4, 3.4, 5.0]
    Path("agents").mkdir()
    shutil.copy(SAMPLES / "search" / "agent.yaml", "agents/winner.yaml")
    assert playchain.match("winner", "cooperator", rounds=3, engine="python").moves == ("ddd", "ccc")
