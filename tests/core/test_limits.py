"""The rows of docs/limits.md that no other test reaches."""

import pytest

import playchain
from playchain import InputError, Rules
from playchain.workspace.plan import make_plan


def many(count):
    return [{"chain": ["cooperator"], "name": f"agent {number}"} for number in range(count)]


@pytest.mark.parametrize(
    ("simulation", "overrides", "cause"),
    [
        ("ipd_q", {"repetitions": 1_000_001}, "from 1 to 1,000,000"),
        ("ipd_q", {"threads": 257}, "from 1 to 256"),
        ("ipd_q", {"payoffs.reward": 1.1e12}, "to 1,000,000,000,000"),
        ("ipd_q", {"opponent": ["random"] * 101}, "up to 100 names"),
        ("ipd_q", {"agents": [{"agent": "random", "name": "x" * 201}]}, "at most 200 characters"),
        ("ipd_tournament", {"agents": many(2001)}, "The limit is 2,000"),
        ("ipd_tournament", {"agents": {"random": 2001}}, "at most 2,000 agents"),
        ("ipd_population", {"agents": {"random": 4_000_000, "grudger": 1}}, "The limit is 4,000,000"),
        ("ipd_population", {"agents": {"q_learner": 300}, "lookback": 10}, "The limit is 4 GB"),
    ],
)
def test_past_a_limit_is_refused(simulation, overrides, cause):
    with pytest.raises(InputError, match=cause):
        playchain.run(simulation, engine="python", **overrides)


def test_the_largest_lookback_is_12():
    assert make_plan("ipd_q", {"lookback": 12}).entrants[0].shapes["q"] == (4**12, 2)


def test_a_list_has_at_most_100_000_numbers():
    with pytest.raises(ValueError, match="at most 100,000 numbers"):
        playchain.Global([0.0]).check([0] * 100_001)


@pytest.mark.parametrize(
    ("file", "megabytes", "open_it"),
    [
        ("behaviors/big.py", 1, make_plan),
        ("table.json", 200, lambda: make_plan("ipd_q", {"q_table": "table.json"})),
        ("out/run.json", 50, lambda: playchain.load("out")),
    ],
)
def test_a_file_past_its_size_is_refused(write, file, megabytes, open_it):
    with write(file, "").open("r+b") as sparse:
        sparse.truncate(megabytes * 1_000_000 + 1)
    with pytest.raises(InputError, match=f"larger than the limit of {megabytes} MB"):
        open_it()


def test_a_matrix_game_has_at_most_16_actions(write):
    write("games/ipd.yaml", f"actions: {[f'a{number}' for number in range(17)]}")
    with pytest.raises(InputError, match="from 2 to 16 actions"):
        make_plan()


@pytest.mark.parametrize("sizes", [{"start": [0] * 10_001}, {"moves": 10_001}, {"max_turns": 100_001}])
def test_a_board_games_sizes(sizes):
    with pytest.raises(ValueError, match=r"10,000|100,000"):
        Rules(**{"start": [0], "moves": 1, **sizes}, legal=None, apply=None, outcome=None)


@pytest.mark.parametrize(
    ("simulation", "overrides", "cause"),
    [
        ("ipd_population", {"agents": many(501)}, "at most 500 types"),
        ("ipd_spatial", {"grid_width": 2001, "grid_height": 2000}, "4,000,000"),
        ("ipd_spatial", {"space": {"graph": "ring", "nodes": 300_001}}, "300,000"),
        ("ipd_spatial", {"space": {"graph": "complete", "nodes": 2001}}, "2,000,000"),
    ],
)
def test_a_populations_limits(simulation, overrides, cause):
    with pytest.raises(InputError, match=cause):
        make_plan(simulation, overrides)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"workers": 513}, "from 0 to 512"),
        ({"sampler": "optuna", "samples": 10_001, "maximize": "mean_reward"}, "The limit is 10,000"),
    ],
)
def test_a_sweeps_limits(keys, cause):
    with pytest.raises(InputError, match=cause):
        playchain.sweep(vary={"lookback": [1, 2]}, **keys)
