"""The rows of docs/limits.md that no other test reaches."""

import gzip

import pytest

import playchain
from playchain import InputError, Rules
from playchain.hex.puzzles import COLUMNS, load_puzzles
from playchain.hex.sgf import load_sgf, read_sgf
from playchain.sweeps.cluster import parcel_of
from playchain.sweeps.definition import read_definition
from playchain.sweeps.validation import Sweep
from playchain.workspace.plan import make_plan


def many(count):
    return [{"chain": ["cooperator"], "name": f"agent {number}"} for number in range(count)]


@pytest.mark.parametrize(
    ("simulation", "overrides", "cause"),
    [
        ("ipd_q", {"repetitions": 1_000_001}, "from 1 to 1,000,000"),
        ("ipd_q", {"episodes": 10**12 + 1}, "from 1 to 1,000,000,000,000"),
        ("tictactoe_compare", {"stages": list(range(21))}, "at most 20 numbers"),
        ("tictactoe_compare", {"compare_with": ["random"] * 21}, "up to 20 agents"),
        ("ipd_q", {"machine": dict.fromkeys(range(10_001))}, "1 to 10,000 states"),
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


def test_the_largest_lookback_of_a_whole_table_is_12():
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
        ("out/sweep.json", 50, lambda: playchain.load("out")),
        ("links.txt", 100, lambda: make_plan("ipd_spatial", {"space": "links.txt"})),
        ("games/ipd.csv", 0.25, make_plan),
        ("games/ipd.nfg", 0.25, make_plan),
        ("game.sgf", 1, lambda: load_sgf("game.sgf")),
        ("puzzles.csv", 10, lambda: load_puzzles("puzzles.csv")),
        (
            "behaviors/data.bin",
            200,
            lambda: parcel_of(Sweep(read_definition({"vary": {"noise": 0}})), "auto"),
        ),
    ],
)
def test_a_file_past_its_size_is_refused(write, file, megabytes, open_it):
    with write(file, "").open("r+b") as sparse:
        sparse.truncate(int(megabytes * 1_000_000) + 1)
    with pytest.raises(InputError, match=f"larger than the limit of {megabytes} MB"):
        open_it()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"graph [" + b" " * 25_000_000, "the limit of 25 MB for GML"),
        (lambda: gzip.compress(bytes(100_000_001), 1), "the limit of 100 MB"),
        (lambda: b"*Vertices 300001\n*Edges\n", "may have 300,000 nodes"),
        (lambda: b"%%MatrixMarket matrix coordinate real general\n9 9 5000000\n", "may have 2,000,000 links"),
        (lambda: b"1,2" + b"," * 1000, "at most 1,000 columns"),
        (lambda: b"1,2" + b"," * 998 + b"\n" * 40_001, "40,000,000 cells"),
    ],
)
def test_a_graph_files_limits(folder, make, cause):
    (folder / "graph").write_bytes(make())
    with pytest.raises(InputError, match=cause):
        make_plan("ipd_spatial", {"space": "graph"})


def test_a_matrix_game_has_at_most_1000_actions(write):
    write("games/ipd.yaml", f"actions: {[f'a{number}' for number in range(1001)]}")
    with pytest.raises(InputError, match="from 2 to 1,000 actions"):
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
        ({"repetitions": 500_001}, "1,000,002 runs. The limit is 1,000,000"),
        ({"workers": 513}, "from 0 to 512"),
        ({"sampler": "optuna", "samples": 10_001, "maximize": "mean_reward"}, "The limit is 10,000"),
    ],
)
def test_a_sweeps_limits(keys, cause):
    with pytest.raises(InputError, match=cause):
        playchain.sweep(vary={"lookback": [1, 2]}, **keys)


def test_agents_build_on_one_another_30_deep(write):
    write("agents/a0.yaml", "chain: [grudger]")
    for number in range(1, 31):
        write(f"agents/a{number}.yaml", f"agent: a{number - 1}")
    assert list(make_plan("ipd_q", {"opponent": "a29"}).entrants[1].kind.chain) == ["grudger"]
    with pytest.raises(InputError, match="more than 30 levels deep"):
        make_plan("ipd_q", {"opponent": "a30"})


def test_borrowed_agents_are_counted_as_they_come(write):
    write("simulations/crowd.yaml", f"agents: [{'random,' * 1001}]")
    with pytest.raises(InputError, match="The limit is 2,000"):
        make_plan({"agents": [{"agents_of": "crowd"}] * 2 + [{"agents_of": "never reached"}]})


def test_an_sgf_game_has_at_most_10_000_values():
    assert len(read_sgf(f"(;SZ[3]{';B[]' * 9_999})").history) == 9_999
    with pytest.raises(InputError, match=":1: the game has more than the limit of 10,000 values"):
        read_sgf(f"(;SZ[3]{';B[]' * 10_000})")


def test_a_puzzle_files_header_is_in_its_first_1000_lines(write):
    table = ",".join(COLUMNS) + "\n3,first,,,b2,easy"
    assert len(load_puzzles(write("puzzles.csv", "title\n" * 999 + table))) == 1
    with pytest.raises(InputError, match="none of the first 1,000 lines is a header"):
        load_puzzles(write("puzzles.csv", "title\n" * 1000 + table))


def test_an_htp_command_has_at_most_100_000_characters(cli):
    typed = f"{'name':100000}\n{'name':100001}\n{'quit':>350000}\nname\n"
    refusal = "? the command is longer than the limit of 100,000 characters"
    replies = cli("htp", "--agent", "random", typed=typed).out.split("\n\n")
    assert replies == ["= playchain", refusal, refusal, "= playchain", ""]
