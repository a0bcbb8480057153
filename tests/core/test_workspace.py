import json
import os

import pytest

import playchain
from playchain import InputError
from playchain.base.files import decode_text
from playchain.workspace.folder import bundled_folder
from playchain.workspace.plan import make_plan
from playchain.workspace.workspace import Workspace

BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 14))
BEHAVIOR = "from playchain import behavior\n\n@behavior\ndef mine(me, ctx):\n    me.move = 0\n"


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (
            "globals.yaml",
            "seed: 1\nlearning_rat: 0.1",
            'globals.yaml:2: unknown setting "learning_rat". Did you mean "learning_rate"?',
        ),
        ("globals.yaml", "seed: 1\n\nnoise: 1.5", "globals.yaml:3: noise must be a number from 0 to 1, not 1.5."),
        ("globals.yaml", "noise: .nan", "globals.yaml:1: noise must be a number from 0 to 1, not NaN."),
        ("globals.yaml", "noise: NaN", "globals.yaml:1: noise must be a number"),
        ("globals.yaml", "noise: 0,1", "Write numbers with a decimal point"),
        ("globals.yaml", "noise:", "globals.yaml:1: noise must be a number from 0 to 1, not nothing."),
        ("globals.yaml", "lookback: 2.5", "lookback must be a whole number"),
        ("globals.yaml", "lookback: true", "lookback must be a whole number"),
        ("globals.yaml", "lookback: 31", 'globals.yaml:1: with lookback 31, "q" would take 78.4 EB of memory'),
        ("globals.yaml", "lookback: 1000000000", "would take more than 10^"),
        ("globals.yaml", "episode_length: 1000000000001", "from 1 to 1,000,000,000,000"),
        ("globals.yaml", "warm_up: lerned", 'Did you mean "learned"?'),
        (
            "globals.yaml",
            "opponent: tit_for_tad",
            'globals.yaml:1: unknown agent "tit_for_tad". Did you mean "tit_for_tat"?',
        ),
        (
            "globals.yaml",
            "payoffs:\n  reward: 3\n  temtation: 5",
            'globals.yaml:3: unknown setting "payoffs.temtation". Did you mean "payoffs.temptation"?',
        ),
        (
            "globals.yaml",
            "payoffs: [3, 0, 5, 1]",
            "payoffs must be a mapping of reward, sucker, temptation, punishment",
        ),
        ("globals.yaml", "payoffs: {reward: .inf}", "payoffs.reward must be a number"),
        ("globals.yaml", "tictactoe:\n  epsilon: 7", "globals.yaml:2: epsilon must be a number from 0 to 1"),
        ("globals.yaml", "tictacto:\n  epsilon: 1", 'unknown section "tictacto". Did you mean "tictactoe"?'),
        ("globals.yaml", "seed: 1\nseed: 2", 'globals.yaml:2: "seed" is given twice: here and on line 1.'),
        ("globals.yaml", "payoffs:\n\treward: 3", "globals.yaml:2: this is not valid YAML"),
        ("globals.yaml", "seed: 1\nnoise:0.1\nlookback: 1", "globals.yaml:2: this is not valid YAML"),
        ("globals.yaml", "seed: 1\npayoffs: {reward: 3\nnoise: 0", "globals.yaml:2: this is not valid YAML"),
        ("globals.yaml", "noise = 0.1", 'globals.yaml:1: expected lines of "key: value"'),
        ("globals.yaml", BOMB, "its aliases expand to more than the limit of 200,000 values"),
        ("globals.yaml", f"noise: [&a {'x' * 100_000}{', *a' * 50}]", "more than the limit of 5,000,000 characters"),
        ("globals.yaml", "warm_up: 0x" + "f" * 999, "globals.yaml:1: a number has more than the limit of 1,000 digits"),
        ("globals.yaml", f"# {']' * 9000}\na: {'[' * 9000}", "nested more than 30 levels"),
        ("globals.yaml", "noise: " + "[" * 30 + "1" + "]" * 30, "nested more than 30 levels"),
        ("globals.yaml", "noise: " + "[" * 29 + "1" + "]" * 29, "noise must be a number"),
        ("globals.yaml", r'opponent: "\U99999999"', "globals.yaml:1: this is not valid YAML"),
        ("globals.yaml", r'q_table: "C:\Users\me\table.json"', "such as a Windows path, in single quotes"),
        ("globals.yaml", "q_table: ~nobody_at_all/table.json", "table.json: cannot read it: no such file"),
        ("globals.yaml", "```yaml\nseed: 1\n```", "Remove the lines of backticks"),
        ("globals.yaml", "format: 1.5", '"format" must be a version number'),
        ("globals.yaml", "a: &a [*a]", "an alias holds itself"),
        ("globals.yaml", "a: " + "[" * 5000, "nested more than 30 levels"),
        ("globals.yaml", "#" * 250_001, "larger than the limit of 0.25 MB"),
        ("globals.yaml", "seed: !!python/object/apply:os.getpid []", "is not allowed"),
        ("globals.yaml", "format: 2", "it has format 2, and this playchain reads up to 1"),
        ("globals.yaml.txt", "seed: 1", 'saved with ".txt" on its end'),
        (
            "agents/q_learner.yaml",
            "chain: [reward, strategy_k]",
            'agents/q_learner.yaml:1: unknown behavior "strategy_k". Did you mean "strategy_q"?',
        ),
        (
            "agents/q_learner.yaml",
            "description: x\nchian: [reward]",
            'agents/q_learner.yaml:2: unknown key "chian". Did you mean "chain"?',
        ),
        (
            "agents/q_learner.yaml",
            "chain: [reward]",
            'agents/q_learner.yaml:1: the chain of "q_learner" never sets a move',
        ),
        ("agents/q_learner.yaml", "chain: []", 'an agent needs a "chain"'),
        ("agents/q_learner.yaml", "chain: [grudger, grudger]", "is in the chain twice"),
        (
            "agents/q_learner.yaml",
            "chain: [grudger]\nglobals:\n  epsilon: 0",
            'agents/q_learner.yaml:3: no behavior of "q_learner" reads epsilon',
        ),
        ("agents/q_learner.yaml", "chain: [grudger]\nuse: {action: action_softmax}", '"use" replaces "action"'),
        (
            "simulations/ipd_q.yaml",
            "game: ipdd\nagents: [random]",
            'simulations/ipd_q.yaml:1: unknown game "ipdd". Did you mean "ipd"?',
        ),
        (
            "simulations/ipd_q.yaml",
            "agents: [random]\nschedule: dual",
            'simulations/ipd_q.yaml:2: unknown schedule "dual". Did you mean "duel"?',
        ),
        (
            "simulations/ipd_q.yaml",
            "agents:\n  - random\n  - grudge",
            'simulations/ipd_q.yaml:3: unknown agent "grudge"',
        ),
        (
            "simulations/ipd_q.yaml",
            "agents:\n  - {agent: random, count: -1}",
            'simulations/ipd_q.yaml:2: "count" should be greater than or equal to 0',
        ),
        ("simulations/ipd_q.yaml", "game: ipd", '"agents" is missing'),
        (
            "simulations/ipd_q.yaml",
            "game: tictactoe\nagents: [grudger]",
            "is written for games with two actions, and cannot play tictactoe",
        ),
        (
            "simulations/ipd_q.yaml",
            "agents: [{agent: random, name: a}, {agent: grudger, name: a}]",
            'two agents are named "a"',
        ),
        ("behaviors/mine.py", "import os\ndef broken(:", "behaviors/mine.py:2: SyntaxError"),
        ("behaviors/mine.py", "\nimport os\nimport not_installed", "behaviors/mine.py:2: ModuleNotFoundError"),
        (
            "behaviors/mine.py",
            BEHAVIOR.replace("@behavior", "@behavior(feilds={})"),
            "behaviors/mine.py:3: TypeError: behavior() got an unexpected keyword argument 'feilds'",
        ),
        (
            "behaviors/mine.py",
            BEHAVIOR * 2,
            'behaviors/mine.py:8: the behavior "mine" is already defined at behaviors/mine.py:3',
        ),
    ],
    ids=lambda value: value[:40],
)
@pytest.mark.parametrize("command", ["run", "check"])
def test_bad_input_exits_2_with_file_line_and_cause(write, cli, folder, command, file, text, expected):
    write(file, text)
    result = cli(command)
    assert result.status == 2
    assert expected in result.err
    assert not list(folder.glob("runs/*"))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["run", "ipd_qq"], 'unknown simulation "ipd_qq". Did you mean "ipd_q"?'),
        (["run", "missing.yaml"], "missing.yaml: cannot read it"),
        (["run", "--set", "lookback"], "write KEY=VALUE"),
        (["run", "--set", "lookbak=1"], 'command line: unknown setting "lookbak". Did you mean "lookback"?'),
        (["run", "--set", "agents.q_lerner.epsilon=1"], 'Did you mean "q_learner"?'),
        (["run", "--seed", "-1"], "seed must be a whole number from 0"),
        (["run", "--engine", "numba"], 'unknown engine "numba"'),
        (["run", "--workspace", "nowhere"], "there is no such workspace folder"),
        (["run", "--set", "game="], "game must be a name, a file or a mapping"),
        (["run", "--set", "game=chikcen"], 'command line: unknown game "chikcen". Did you mean "chicken"?'),
        (["run", "--set", "schedule=moran"], '"schedule" is not a global. It stands at the top of a simulation'),
        (["match", "grudger", "random", "--rounds", "2.5"], "must be a whole number"),
        (["match", "grudger", "nobody"], 'unknown agent "nobody"'),
        (["list", "agent"], 'Did you mean "agents"?'),
        (["report", "."], "not a run's folder"),
    ],
)
def test_bad_arguments_exit_2(cli, words, expected):
    result = cli(*words)
    assert (result.status, expected in result.err) == (2, True), result.err


def test_a_turn_with_no_move_is_reported_as_the_style_guide_has_it(write, cli):
    write("behaviors/mine.py", BEHAVIOR.replace("me.move = 0", "if ctx.episode < 3: me.move = 0"))
    result = cli("run", "--set", "opponent=mine")
    assert result.status == 2
    assert result.err.endswith(
        'behaviors/mine.py:3: "mine" failed for agent "mine" in episode 3, round 0: no move was set.\n'
    )


CLEAN = "lookback: 3\nlearning_rate: 0.001\nlearning: false\npayoffs:\n  reward: 4\n"


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("globals.yml", CLEAN.encode()),
        ("globals.YAML", CLEAN.encode()),
        ("globals.yaml", CLEAN.encode("utf-8-sig")),
        ("globals.yaml", CLEAN.replace("\n", "\r\n").encode("utf-16")),
        ("globals.yaml", CLEAN.replace("\n", "\r").encode()),
        ("globals.yaml", ("# caf\xe9\n" + CLEAN).encode("cp1252")),
        ("globals.yaml", CLEAN.replace("0.001", "1e-3").replace("false", "No").encode()),
        ("globals.yaml", CLEAN.replace("3", '"3"').replace("0.001", "1/1000").encode()),
        ("globals.yaml", CLEAN.replace(": ", ":\t").replace("\n", "\t\n").encode()),
        ("globals.yaml", CLEAN.replace(" ", "\u00a0").encode()),
        ("globals.yaml", f"---\n{CLEAN}hex:\n...\n".encode()),
        ("globals.yaml", CLEAN.replace("payoffs:\n  reward", "payoffs.reward").encode()),
    ],
)
def test_a_file_as_people_save_it_means_the_same(folder, file, content):
    (folder / file).write_bytes(content)
    plan = make_plan()
    learner = plan.entrants[0].values
    assert (learner["lookback"], learner["learning_rate"], learner["learning"], plan.settings["payoffs.reward"]) == (
        3,
        0.001,
        False,
        4,
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "# ½ × ±\n", "ÉÈÀ,ÖÜ\n", "–1,5;2\n", "# coding: cp1252\nZoë"])  # noqa: RUF001
def test_short_text_is_read_rightly_in_each_encoding(text, encoding):
    assert decode_text(text.encode(encoding), "file") == text


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="file: this is not a text file"):
        decode_text(b"PK\x03\x04\x14\x00\x00\x00", "file")


def test_later_places_win_and_check_says_which(write, cli):
    write(
        "globals.yaml",
        "epsilon: 0.1\nepsilon_min: 0.1\nepsilon_decay: 0.1\nlearning_rate: 0.1\nlookback: 1\nipd:\n  epsilon_min: 0.2",
    )
    write("simulations/mine.yaml", "agents: [q_learner, other]\nglobals: {epsilon_decay: 0.3, learning_rate: 0.3}")
    write("agents/other.yaml", "agent: q_learner\nglobals: {learning_rate: 0.5, lookback: 5}")
    shown = json.loads(
        cli("check", "mine", "--json", "--set", "learning_rate=0.4", "--set", "agents.other.lookback=4").out
    )
    expected = {
        "discount_factor": (0.95, "default"),
        "epsilon": (0.1, "globals.yaml:1"),
        "epsilon_min": (0.2, "globals.yaml:7"),
        "epsilon_decay": (0.3, "simulations/mine.yaml:2"),
        "agents.q_learner.learning_rate": (0.4, "command line"),
        "agents.other.learning_rate": (0.5, "agents/other.yaml:2"),
        "agents.other.lookback": (4, "command line"),
    }
    assert {name: tuple(shown[name].values()) for name in expected} == expected


def test_an_edit_is_never_ignored_in_silence(write):
    write("globals.yaml", "noise: 0.2\ndiscount_factor: 0.5\nlookback: 2\nopponent: random")
    write("simulations/pinned.yaml", "agents: [q_learner, grudger]\nglobals: {noise: 0.1, lookback: 3}")
    assert make_plan("pinned", {"temperature": 1}).notes == (
        "globals.yaml:1: noise is 0.2 here, but simulations/pinned.yaml:2 sets it to 0.1, which wins.",
        "globals.yaml:4: opponent has no effect, because this simulation lists its agents.",
        "argument: temperature has no effect, because nothing in this simulation reads it.",
    )
    assert any(
        "discount_factor is 0.5 here, but bundled globals.yaml" in note for note in make_plan("tictactoe_q").notes
    )
    assert make_plan("ipd_q", {"noise": 0}).notes == ()


def test_one_match_keeps_only_the_notes_that_bear_on_it(write, caplog):
    write("globals.yaml", "episodes: 7\nopponent: random\npayoffs: {reward: 4}")
    playchain.match("random", "random", game="rock_paper_scissors", opponent="grudger", engine="python")
    assert caplog.messages == [
        "argument: opponent has no effect, because this simulation lists its agents.",
        "globals.yaml:3: payoffs.reward has no effect, because nothing in this simulation reads it.",
    ]


def test_the_bundled_top_level_only_repeats_the_declared_defaults():
    workspace = Workspace()
    document = workspace.bundled.document(workspace.bundled.find("", "globals"))
    top, _ = make_plan().layers.split(document, "")
    assert {name: setting.value for name, setting in top.items()} == {
        name: workspace.declared[name][0].default for name in top
    }


def test_every_bundled_simulation_and_agent_is_valid(cli):
    from playchain.workspace.workspace import BUNDLED_ROOT

    assert cli("check", "--workspace", BUNDLED_ROOT).status == 0


def test_init_writes_a_workspace_that_runs_and_overwrites_nothing(cli, folder):
    assert cli("init", "my lab é").status == 0
    assert "my_strategy (yours)" in cli("list", "--workspace", "my lab é").out
    for simulation, is_unused in (("ipd_q", False), ("my_duel", True)):
        checked = cli("check", simulation, "--workspace", "my lab é")
        opponent = next(line for line in checked.out.splitlines() if line.startswith("  opponent"))
        assert (checked.status, opponent.endswith("not used here")) == (0, is_unused)
    assert (
        playchain.match("my_agent", "defector", rounds=5, workspace="my lab é", engine="compiled").moves[0] == "cccdd"
    )
    (folder / "my lab é" / "globals.yaml").write_text("seed: 5")
    assert cli("init", "my lab é").status == 2
    assert (folder / "my lab é" / "globals.yaml").read_text() == "seed: 5"


def test_check_finds_a_fault_in_a_file_that_is_not_in_use(write, cli):
    write("agents/spare.yaml", "chain: [gruger]")
    write("simulations/spare.yaml", "agents: [nobody]")
    result = cli("check")
    assert result.status == 2
    assert "agents/spare.yaml:1" in result.err
    assert "simulations/spare.yaml:1" in result.err


def test_agents_that_build_on_each_other_are_refused(write):
    write("agents/a.yaml", "agent: b")
    write("agents/b.yaml", "agent: a")
    with pytest.raises(InputError, match="builds on itself"):
        playchain.match("a", "random")


def test_a_users_file_does_not_shadow_the_standard_library(write):
    write(
        "behaviors/math.py",
        "import math\nfrom dataclasses import dataclass\n@dataclass\nclass Point:\n    x: float = math.pi\n" + BEHAVIOR,
    )
    assert playchain.match("mine", "defector", rounds=1).moves[0] == "c"


def test_a_simulation_can_borrow_anothers_agents(write):
    write("simulations/pair.yaml", "agents: [grudger, {agent: random, name: coin}]")
    plan = make_plan({"schedule": "round_robin", "agents": ["defector", {"agents_of": "pair"}]})
    assert [entrant.name for entrant in plan.entrants] == ["coin", "defector", "grudger"]


def test_keys_left_empty_mean_nothing(write):
    write("simulations/bare.yaml", "description:\nagents: [random]\nglobals:")
    assert make_plan("bare").description == ""


def test_a_match_says_nothing_of_a_duels_settings(write, caplog):
    write("globals.yaml", "episodes: 5\nopponent: grudger\nepisode_length: 2")
    assert playchain.match("defector", "cooperator").scores == (10, 0)
    assert not caplog.records


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    ["format: '1'", "format: 1.0", "# " + "[" * 1000, "epsilon: &same 1\nlookback: &same 1"],
    ids=lambda t: t[:20],
)
def test_what_is_odd_but_clear_is_read(write, text):
    write("globals.yaml", f"{text}\nseed: 7")
    assert make_plan().settings["seed"] == 7


def test_a_name_finds_its_file_however_the_accents_are_stored(write):
    write("agents/zoe\u0308.yaml", "chain: [defector]")
    assert playchain.match("zo\u00eb", "cooperator", rounds=2, engine="python").moves == ("dd", "cc")


@pytest.mark.parametrize("name", ["~nobody_at_all", "x" * 300, "a\0b"], ids=["tilde", "long", "null"])
def test_a_path_that_cannot_exist_is_bad_input(name):
    with pytest.raises(InputError, match="no such workspace"):
        Workspace(name)
    with pytest.raises(InputError, match="cannot read it"):
        make_plan(f"{name}.yaml")


def test_resuming_starts_a_run_only_if_a_simulation_is_named(folder):
    with pytest.raises(InputError, match="there is no run here to resume"):
        playchain.run(out="empty", resume=True, episodes=2)
    assert not (folder / "empty").exists()
    assert playchain.run("ipd_q", out="empty", resume=True, episodes=2, engine="python").info["name"] == "ipd_q"


def test_a_whole_number_may_have_a_point(cli):
    played = cli(
        "match", "defector", "cooperator", "--rounds", "3.0", "--seed", "1e3", "--set", "game=chicken", "--json"
    )
    assert json.loads(played.out)["scores"] == [3, -3]


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("globals.json", "settings are read from globals.yaml"),
        ("Global.yaml", "settings are read from globals.yaml"),
        ("games/toll.xlsx", "a file of games/ ends in .yaml, .yml, .py, .csv, .tsv or .nfg"),
        ("simulations/mine.json", "a file of simulations/ ends in .yaml or .yml"),
        ("behaviors/mine.js", "a file of behaviors/ ends in .py"),
        ("agents/mine.yaml.txt", "a file of agents/ ends in .yaml or .yml"),
    ],
)
def test_a_file_that_is_meant_for_us_and_not_read_gets_a_note(write, cli, file, reason):
    write(file, "{}")
    for quiet in ("games/README.md", "games/.DS_Store", "behaviors/data.csv", "simulations/links.txt", "notes.json"):
        write(quiet, "")
    (note,) = make_plan().notes
    assert note.startswith(f"{file}: it is not read: {reason}")
    assert f"{file} is not read" in cli("check").out


def test_a_table_beside_a_game_of_its_name_is_not_that_game(write):
    write("games/ipd.yaml", "actions: [up, down]")
    write("games/ipd.csv", "1,2\n3,4")
    plan = make_plan()
    assert (plan.game.actions[0], plan.notes[0][:29]) == (("up", "down"), "games/ipd.csv: it is not read")


@pytest.mark.parametrize(
    ("file", "words", "expected"),
    [
        ("sim.json", ["run", "sim.json"], "sim.json is not read: a file of simulations/ ends in .yaml or .yml."),
        ("sim.yaml", ["run", "sim"], "sim.yaml is not in simulations/"),
        ("games/toll.xlsx", ["match", "random", "random", "--game", "toll"], "games/toll.xlsx is not read"),
        ("toll.nfg", ["match", "random", "random", "--game", "toll"], "toll.nfg is not in games/"),
        ("agents/Mine.yaml", ["match", "mine", "random"], 'is called "Mine", not "mine"'),
        ("agents/mine.yaml", ["match", "agents/mine.yaml", "random"], 'is called "mine"'),
        ("behaviors/mine.py", ["match", "behaviors/mine.py", "random"], "Name one of its functions"),
        ("behaviors/mine.py", ["match", "mine", "random"], "Name one of its functions"),
    ],
)
def test_a_file_that_exists_is_never_unknown(write, cli, file, words, expected):
    write(file, "")
    result = cli(*words)
    assert (result.status, expected in result.err, "unknown" in result.err) == (2, True, False), result.err


def test_an_error_knows_its_place_and_its_setting(write):
    with pytest.raises(InputError) as refusal:
        make_plan("ipd_q", {"noise": 0, "agents.q_learner.epsilon": 7})
    assert (refusal.value.place, refusal.value.place.setting) == ("argument", "agents.q_learner.epsilon")
    assert refusal.value.cause == "epsilon must be a number from 0 to 1, not 7."
    write("simulations/odd.yaml", "agents: [random]\ngame: 'a: b'")
    with pytest.raises(InputError, match=r'^simulations/odd.yaml:2: unknown game "a: b"'):
        make_plan("odd")


def test_a_tables_counters_may_have_a_point(write):
    write("table.json", '{"format": 1, "progress": {"episodes_trained": 1000.0}, "table": {}}')
    run = playchain.run(q_table="table.json", episodes=2, engine="python")
    assert run.q_tables["q_learner"].progress["episodes_trained"] == 1002


def test_a_run_resumes_although_a_global_has_been_added_since(folder):
    settings = {"grid_width": 3, "grid_height": 3, "steps": 1, "out": "run"}
    first = playchain.run("ipd_spatial", **settings)
    record = json.loads((folder / "run" / "run.json").read_text())
    del record["simulation"]["globals"]["weights"]
    (folder / "run" / "run.json").write_text(json.dumps(record))
    assert playchain.run("ipd_spatial", resume=True, **settings).metrics == first.metrics


def test_a_change_to_a_bundled_helper_stays_in_the_workspace_that_made_it(write):
    source = """
        import _learning
        from playchain import behavior

        {change}

        @behavior
        def copy(me, ctx):
            me.move = int(_learning.OPTIMIZED_EPSILON == 1)
        """
    for change, moves in (("_learning.OPTIMIZED_EPSILON = 1", "dd"), ("", "cc")):
        write("behaviors/copy_of_mine.py", source.format(change=change))
        assert playchain.match("copy", "cooperator", rounds=2, engine="python").moves[0] == moves


def test_an_edit_to_a_bundled_file_is_seen_by_the_next_workspace(write, folder):
    for seconds, name in enumerate(("before", "after")):
        path = write("behaviors/one.py", f"from playchain import behavior\n@behavior\ndef {name}(me, ctx): pass")
        os.utime(path, (seconds, seconds))
        assert [item.name for item in bundled_folder(folder).behaviors] == [name]
