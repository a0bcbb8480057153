"""Programs and files made with a release must work in every later one. Add to these tests; never edit a sample."""

import inspect
import re
import shutil
import subprocess
import sys
import typing
from importlib import import_module
from pathlib import Path

import pytest

import playchain
from playchain.dashboard import pages
from playchain.hex.game import Position
from playchain.hex.puzzles import load_puzzles
from playchain.hex.sgf import load_sgf
from playchain.moved import MOVED

SAMPLES = Path(__file__).parent.parent / "samples"

NAMES = """
    behavior Field Global Me Context C D RESIGN run match tournament sweep load ceiling Simulation Schedule InputError
    Stage stage_game board_game Rules FIRST SECOND DRAW ONGOING check_game move_values prove __version__
    metric equilibria evolve fingerprint
"""
COMMANDS = """
    run match tournament sweep report dashboard play htp solve puzzles init list check check-game prove evolve
    fingerprint
"""
SIGNATURES = {
    "run": "simulation engine workspace out resume overwrite globals",
    "match": "first second others game trace engine workspace globals",
    "tournament": "agents game engine workspace out globals",
    "Simulation": "simulation engine workspace repetition rng globals",
    "fingerprint": "agent others probe game engine workspace out globals",
    "equilibria": "game workspace globals",
    "metric": "function game schedule",
    "stage_game": "make_stage globals",
    "Stage": "players actions payoff by_total nash optimum action_name reward_name",
    "board_game": "make_rules globals reported_by",
    "Rules": "start moves legal apply outcome cells marks max_turns playout players move_names show why_illegal "
    "symmetry",
    "Field": "default lifetime shape public",
    "Global": "default help min max choices parse file when_frozen stops",
    "load": "folder",
    "evolve": "family against held_out genes name out workers scheduler resume overwrite engine workspace progress "
    "globals",
}
# Beyond those of the first release, which test_released_signatures.py has.
MEMBERS = {
    "chain.protocols.Me": "die end_episode end_run go_by go_to meet send spawn",
    "chain.protocols.Context": "anyone at born by_total count empty_place everyone find inbox inherited last_moves "
    "neighbours payoff payoff_if place_at places players step stepping them",
    "chain.protocols.Other": "alive die id is_a place",
    "chain.protocols.Message": "sender topic value",
    "model.Simulation": "add agents_by_type grid layers",
    "agent.Agent": "cell pos step",
    "analysis.results.Results": "animate animation_names",
    "discovery.results.Evolved": "plot plot_names save summary table table_names",
    "episodes.streaming.LongEpisode": "run",
}
DECLARATIONS = "name on fields globals adjusts attaches resources history game layers actions observer genes"
PAGES = "analysis population world sweep play tictactoe compare hex tutorial puzzles results"
FLAGS = {
    "run": "set seed engine out resume overwrite workspace json",
    "match": "game rounds noise trace set seed engine workspace json",
    "tournament": "with game rounds repetitions noise self-play set seed engine out overwrite workspace json",
    "fingerprint": "probe resolution game rounds repetitions noise set seed engine out overwrite workspace json",
    "sweep": "out workers scheduler resume overwrite dry-run repetitions curves set seed engine workspace json",
    "evolve": "against held-out name gene generations candidates states depth caution game rounds noise out "
    "workers scheduler resume overwrite set seed engine workspace json",
    "report": "format csv out metric minimize json",
    "dashboard": "port host no-browser read-only workspace",
    "htp": "agent set workspace",
    "solve": "size first second to-move opening-rule seconds memory-mb json game list",
    "list": "workspace json",
    "check": "set workspace json",
    "check-game": "set seed workspace",
    "prove": "game side exploring set workspace json",
    "play ipd": "opponent agent game rounds noise side games table save set seed engine workspace",
    "play tictactoe": "opponent agent side games table save set seed engine workspace",
    "play game": "opponent agent side games table save set seed engine workspace",
    "play hex": "white first black second opponent size level load save set seed workspace game list",
    "puzzles play": "tier start",
    "puzzles score": "agent tier set workspace json",
}
# What the docs and bundled behaviors import. Saved runs hold copies of those behaviors.
IMPORTED = {
    "playchain.errors": "suggest",
    "playchain.games.board": "MAX_TURNS REWARDS",
    "playchain.games.hex_game": "HexGame Position",
    "playchain.games.matrix": "MAX_ACTIONS MAX_PAYOFF",
    "playchain.games.states": "state_space",
    "playchain.interop.axelrod": "axelrod_player",
    "playchain.interop.axelrod_guest": "Guest strategy_class",
    "playchain.interop.htp_client": "Forfeit HtpProgram",
    "playchain.interop.pettingzoo": "env",
    "playchain.interop.sgf": "read_sgf write_sgf",
    "playchain.search.budget": "Budget",
    "playchain.search.hex.alphabeta": "AlphaBeta",
    "playchain.search.hex.mcts": "Knowledge Mcts",
    "playchain.search.minimax": "MAX_POSITIONS Memory memory_shapes search",
    "playchain.search.thinker": "Thinker",
    "playchain.search.uct": "Uct",
    "playchain.settings": "MAX_LIST_LENGTH shown",
    "playchain.games.named_actions": "Action",
    "playchain.hex.engine.alphabeta": "AlphaBeta",
    "playchain.hex.engine.mcts": "Knowledge Mcts",
    "playchain.hex.game": "Position",
    "playchain.hex.htp.client": "Forfeit HtpProgram",
    "playchain.learning.first_values": "FirstValues",
    "playchain.learning.met_states": "MetStates rows_for",
    "playchain.learning.rows": "KEY row_of row_of_board",
    "playchain.learning.states": "BoardStates HistoryStates NumberedStates StateSpace States state_space",
    "playchain.native": "clear_best highest",
    "playchain.viz": "Census Chain Plot QTable Ranking RewardPlot Shares Space World model_params refresh",
}
SHARED = {
    "_learning": "CHOICE_FIELDS EPSILON LEARNING_RATE MODE_GLOBALS OPTIMIZED_EPSILON REWARD_FIELDS TABLE_GLOBALS "
    "UPDATE_FIELDS UPDATE_GLOBALS best_value credit decayed fills_a_row learns table_fields take trains",
    "_rows": "ROW_GLOBALS SYMMETRY row_fields",
    "matrix_learner": "HISTORY_FIELDS HISTORY_GLOBALS begin_history extend_history find_row recall_history",
    "_families": "AFTER CHANCES LOOKUP MACHINE PLAY REACTIVE action_numbers baseline four_chances machine moves table",
    "_search": "BUDGET THINKER budget hex_position new_seed",
}
MINE = "from playchain import behavior\n@behavior\ndef mine(me, ctx):\n    me.move = 0"
# Each module of the first release, with the public names that it defined.
MODULES = {line.split()[0]: line.split()[1:] for line in (SAMPLES / "modules.txt").read_text().splitlines()}


@pytest.mark.parametrize(("name", "parameters"), SIGNATURES.items())
def test_signatures(name, parameters):
    assert list(inspect.signature(getattr(playchain, name)).parameters) == parameters.split()


def test_public_names():
    assert sorted(playchain.__all__) == sorted(NAMES.split())
    assert all(getattr(playchain, name) is not None for name in playchain.__all__)


@pytest.mark.parametrize(("path", "names"), MEMBERS.items())
def test_members(path, names):
    module, _, name = path.rpartition(".")
    found = getattr(import_module(f"playchain.{module}"), name)
    assert set(names.split()) - {*dir(found), *inspect.get_annotations(found)} == set()


def test_what_a_behavior_may_declare():
    declared = typing.get_overloads(playchain.behavior)[-1]
    assert set(inspect.signature(declared).parameters) >= set(DECLARATIONS.split())


def test_the_dashboards_routes():
    assert {page.path for page in pages.PAGES} >= set(PAGES.split())


@pytest.mark.parametrize(("command", "flags"), FLAGS.items())
def test_flags(cli, command, flags):
    assert set(re.findall(r"--([\w-]+)", cli(*command.split(), "--help").out)) >= set(flags.split())


def test_bundled_files_keep_their_names(cli):
    listed = set(cli("list").out.split())
    assert set((SAMPLES / "bundled_names.txt").read_text().split()) - listed == set()


@pytest.mark.parametrize(("file", "names"), SHARED.items())
def test_what_bundled_behaviors_share(write, file, names):
    write("behaviors/mine.py", f"from {file} import {', '.join(names.split())}\n{MINE}")
    assert playchain.match("mine", "defector", rounds=1, engine="python").moves == ("c", "d")


def missing(module, names):
    try:
        found = import_module(module)
    except ImportError as error:  # An extra may not be installed.
        if "pip install" not in str(error) and error.name not in ("distributed", "gymnasium", "optuna", "pettingzoo"):
            raise
        return []
    return [f"{module}.{name}" for name in names if not hasattr(found, name)]


@pytest.mark.parametrize(("module", "names"), IMPORTED.items())
def test_what_the_docs_and_behaviors_imported(module, names):
    assert missing(module, names.split()) == []


def test_every_released_module_imports_with_its_public_names():
    assert [name for module, names in MODULES.items() for name in missing(module, names)] == []


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_an_old_path_gives_the_same_module(old, new):
    package, _, name = f"playchain.{old}".rpartition(".")
    module = import_module(f"playchain.{new}")
    assert getattr(import_module(package), name) is module
    assert import_module(f"playchain.{old}") is module
    assert module.__spec__.name == module.__name__ == f"playchain.{new}"


def test_old_paths_are_lazy_and_work_in_every_form_of_import():
    program = """
import sys, playchain.games
assert "playchain.hex" not in sys.modules and not hasattr(playchain.games, "go")
assert playchain.games.hex_game.HexGame.__module__ == "playchain.hex.game"
import playchain.search.hex.grid
import playchain.search.hex.distance as distance
from playchain.interop import sgf
from playchain.search.hex import tree
from playchain.search.hex.mcts import Mcts
from playchain.hex import engine
assert (playchain.search.hex.grid, distance, tree) == (engine.grid, engine.distance, engine.tree)
assert Mcts is engine.mcts.Mcts
assert sgf is playchain.hex.sgf and tree.__name__ == "playchain.hex.engine.tree"
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    with pytest.raises(ModuleNotFoundError):
        import_module("playchain.search.hex.nothing")


def test_commands(cli):
    assert cli("--help").out == cli("--help", "run").out  # the first is made from an outline of the commands
    listed = cli("--help").out.partition("Commands:")[2].splitlines()
    assert {line.split()[0] for line in listed if line[2:3].strip()} >= set(COMMANDS.split())


def test_a_saved_run_opens_and_repeats(cli):
    shutil.copytree(SAMPLES / "run", "run")
    saved = playchain.load("run")
    assert (len(saved.episodes), saved.q_tables["q_learner"].progress["episodes_trained"]) == (40, 20)
    assert cli("report", "run", "--csv").status == 0
    again = playchain.run("run")
    assert again.episodes.equals(saved.episodes)
    assert (again.q_tables["q_learner"].values == saved.q_tables["q_learner"].values).all()


def test_an_unfinished_run_resumes(write):
    write("globals.yaml", "lookback: [")  # the folder has its own copy, so this one is not read
    shutil.copytree(SAMPLES / "unfinished_run", "run")
    assert playchain.run(out="run", resume=True).episodes.equals(playchain.load(SAMPLES / "run").episodes)


def test_a_saved_sweep_opens(cli):
    shutil.copytree(SAMPLES / "sweep", "sweep")
    saved = playchain.load("sweep")
    assert (saved.summary.lookback.tolist(), len(saved.curves)) == ([1, 1, 2, 2], 160)
    assert cli("report", "sweep").status == 0
    row = saved.summary.iloc[3]
    again = playchain.run(workspace="sweep/workspace", lookback=2, seed=int(row.seed))
    assert again.metrics["mean_reward"] == row.mean_reward


def test_an_unfinished_evolution_resumes():
    shutil.copytree(SAMPLES / "unfinished_grid", "run")
    resumed = playchain.run(out="run", resume=True, engine="python")
    unbroken = playchain.run("run", engine="python")
    assert resumed.table_names == ["shares", "grid"]
    assert all(resumed.table(name).equals(unbroken.table(name)) for name in resumed.table_names)


def test_a_killed_sweep_opens():
    saved = playchain.load(SAMPLES / "unfinished_sweep")
    assert not saved.complete
    assert saved.curves[saved.curves.agent == "defector"].reward.tolist() == [10, 10, 15, 15]
    assert saved.summary.episode_length.tolist() == [2, 3]


def test_a_workspaces_files_keep_their_meaning():
    given = {"workspace": SAMPLES / "workspace", "engine": "python"}
    episodes = playchain.run("meeting", **given).episodes
    assert dict(zip(episodes.agent, episodes.reward, strict=True)) == {"hawk": 16, "dove": 4}
    assert playchain.sweep("lengths", workers=0, **given).summary.episode_length.tolist() == [1, 2, 3]
    assert playchain.Simulation("tictactoe_q", **given).agent("q_learner").epsilon == 0.25


def test_a_saved_board_table_loads():
    model = playchain.Simulation("tictactoe_q", q_table=SAMPLES / "tictactoe_table.json", engine="python")
    learner = model.agent("q_learner")
    assert (learner.episodes_trained, learner.q.min(), learner.q.max()) == (2, -0.1, 0.05)


def test_a_saved_hex_game_opens():
    game = load_sgf(SAMPLES / "game.sgf")
    assert [game.name(turn.move) for turn in game.history] == ["a2", "swap", "c3", "d2", "resign"]
    assert (game.size, game.opening_rule, game.names, game.winner) == (5, "swap", ("Zoë [1]", "Bob"), playchain.SECOND)


def test_saved_puzzles_open():
    first, _ = load_puzzles(SAMPLES / "puzzles.csv")
    assert first.position == Position.of(4, ["b3", "c3", "b4"], ["c2", "d3"], playchain.SECOND)
    assert (sorted(map(first.position.name, first.winning_moves)), first.tier) == (["b1", "b2"], "easy")
