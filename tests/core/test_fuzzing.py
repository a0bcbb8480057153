"""Damaged files give our own errors and no other."""

import gzip
import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import playchain
from playchain import InputError
from playchain.cli.options import overrides
from playchain.hex import puzzles
from playchain.hex.sgf import read_sgf
from playchain.learning.files import table_from_text, table_to_text
from playchain.spaces.graph_files import read_graph
from playchain.sweeps.definition import read_definition
from playchain.sweeps.validation import Sweep
from playchain.workspace.plan import make_plan
from playchain.workspace.workspace import BUNDLED_ROOT

pytestmark = pytest.mark.slow

SAMPLES = Path(__file__).parent.parent / "samples"
SCRAPS = [
    *b"\n\t :-[]{},#&*!|>'\"%@?.0\\\x00\xff",
    b"<<: ",
    b"1e999",
    b".nan",
    b"-1",
    b"~",
    b"9" * 5000,
    b"!!int ",
    b"&a ",
    b"*a",
]
WORDS = [
    "agent",
    "chain",
    "use",
    "name",
    "count",
    "globals",
    "self",
    "q_learner",
    "random",
    "payoffs",
    "hex",
    "reward",
    "agents_of",
]

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3),
    max_leaves=5,
)


@st.composite
def damaged(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start, scrap = draw(st.integers(0, len(content))), draw(st.sampled_from([b"", *SCRAPS]))
        content = (
            content[:start]
            + (bytes([scrap]) if isinstance(scrap, int) else scrap)
            + content[start + draw(st.integers(0, 6)) :]
        )
    return content


@st.composite
def edited(draw, document):
    """JSON with one part, at any depth, replaced or removed."""
    if not document or not isinstance(document, dict | list) or draw(st.integers(0, 7)) == 0:
        return draw(values)
    copy = type(document)(document)
    key = draw(st.sampled_from(list(document) if isinstance(document, dict) else range(len(document))))
    copy[key] = draw(edited(document[key]))
    if draw(st.integers(0, 7)) == 0:
        del copy[key]
    return copy


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (
            "globals.yaml",
            b"\n".join(line.partition(b"#")[0] for line in (BUNDLED_ROOT / "globals.yaml").read_bytes().splitlines()),
        ),
        (
            "agents/q_learner.yaml",
            b"chain: [reward, strategy_q]\nuse: {action: action_softmax}\nglobals:\n  lookback: 1\n",
        ),
        (
            "simulations/ipd_q.yaml",
            b"schedule: round_robin\nagents:\n  - random\n  - {agent: q_learner, name: x, count: 2}\n",
        ),
        ("games/ipd.yaml", b"actions: [c, d]\npayoffs:\n  - [[3, 3], [0, 5]]\n  - [[5, 0], [1, 1]]\n"),
        ("games/ipd.csv", b'Title\n,c,d\nc,"3,3",(0, 5)\nd,"5, 0",1 1\n'),
        ("games/ipd.csv", b"price;1.5;2\n1.5;3;0,5\n2;5;1\n"),
        ("games/ipd.nfg", b'NFG 1 R "t" { "A" "B" } { 2 2 }\n3 3 5 0 0 5 1 1/2\n'),
        (
            "games/ipd.nfg",
            b'NFG 1 R "" { "A" "B" } { { "c" "d" } { "c" "d" } } ""\n{ { "" 1, 2 } { "x" 3, 4 } }\n1 2 0 1',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files_of_a_workspace(write, file, content):
    path = write(file, "")
    path.write_bytes(content)
    assert make_plan().entrants

    @settings(max_examples=80)
    @given(damaged(content))
    def check(changed):
        path.write_bytes(changed)
        with suppress(InputError):
            make_plan().pinned()

    check()


@pytest.mark.parametrize(
    "content",
    [
        b"# Directed graph\n1\t2\n2\t3\t0.5\n",
        b'Links\nSource;Target;Type;Weight\na;"b c";Directed;1,5\nb c;d;Directed;2\n',
        b"a b {'weight': 2}\nb c {}\n",
        b'*Vertices 3\n1 "a b"\n*Arcs\n1 2 2.5\n*Edgeslist\n2 3 1\n*Matrix\n0 1 0\n1 0 0\n0 0 0\n',
        b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 2 2\n",
        b"%%MatrixMarket matrix array integer symmetric\n2 2\n0\n1\n0\n",
        b'graph [ node [ id 1 label "a" ] node [ id 2 label "b" ] edge [ source 1 target 2 value 3 ] ]',
        b'<graphml><graph><node id="a"/><edge source="a" target="b"/></graph></graphml>',
        gzip.compress(b"1 2\n2 3\n", mtime=0),
    ],
    ids=["snap", "csv", "networkx", "pajek", "sparse", "dense", "gml", "graphml", "gzip"],
)
def test_damaged_graphs(folder, content):
    path = folder / "graph.txt"
    path.write_bytes(content)
    assert len(read_graph(path).links())

    @settings(max_examples=100)
    @given(damaged(content))
    def check(changed):
        path.write_bytes(changed)
        with suppress(InputError):
            graph = read_graph(path)
            assert len(graph.labels) == graph.size > graph.links().max(initial=1)

    check()


def test_any_value_for_any_global_or_agent():
    workspace = make_plan().workspace
    names = [*workspace.declared, "agents", "agents.q_learner", "agents.q_learner.count", "payoffs", "hex", "game"]
    simulations = [name for name in workspace.names("simulations") if not workspace.is_sweep(name)]

    @settings(max_examples=500)
    @given(st.sampled_from(simulations), st.sampled_from(names) | st.just("agents"), values)
    def check(simulation, name, value):
        with suppress(InputError):
            make_plan(simulation, {name: value}, workspace=workspace).pinned()

    check()


@settings(max_examples=200)
@given(damaged(b"agents=[a, {b: 1}]"))
def test_damaged_set_option(text):
    with suppress(InputError):
        assert len(overrides([text.decode("latin-1")])) == 1


def test_damaged_q_tables():
    table = playchain.run(episodes=3, lookback=1).q_tables["q_learner"]
    text = table_to_text(table)

    @settings(max_examples=300)
    @given(damaged(text.encode()).map(lambda data: data.decode("latin-1")) | edited(json.loads(text)).map(json.dumps))
    def check(changed):
        with suppress(InputError):
            assert table_from_text(changed, "table.json", "ipd", table.space).values.shape == (4, 2)

    check()


@pytest.mark.parametrize("file", ["checkpoint/state.npz", "checkpoint/part-000000/episodes.arrow", "run.json"])
def test_a_damaged_unfinished_run_is_refused_or_resumes_rightly(cli, folder, monkeypatch, file):
    monkeypatch.setattr("playchain.storage.run_folder.SavedResults.write_plots", lambda self: [])
    sample = SAMPLES / "unfinished_run"
    content, expected = (sample / file).read_bytes(), playchain.run(sample).episodes

    @settings(max_examples=40)
    @given(
        edited(json.loads(content)).map(lambda info: json.dumps(info).encode())
        if file == "run.json"
        else damaged(content)
    )
    def check(changed):
        shutil.rmtree("run", ignore_errors=True)
        shutil.copytree(sample, "run")
        (folder / "run" / file).write_bytes(changed)
        status = cli("run", "--resume", "--out", "run").status
        assert status in (0, 2)
        assert status or file == "run.json" or playchain.load("run").episodes.equals(expected)

    check()


SWEEP = {
    "simulation": "ipd_q",
    "repetitions": 2,
    "samples": 2,
    "globals": {"episodes": 5},
    "vary": {"lookback": {"range": [1, 3]}, "noise": {"linspace": [0, 0.1], "samples": 2}, "epsilon": {"beta": [2, 3]}},
}


def test_damaged_sweeps():
    assert len(list(Sweep(read_definition(SWEEP)).runs)) == 16

    @settings(max_examples=150)
    @given(edited(SWEEP).filter(lambda document: isinstance(document, dict) and not re.search(r"\d{3}", str(document))))
    def check(document):
        with suppress(InputError):
            Sweep(read_definition(document))

    check()


def test_a_damaged_sweep_record(folder):
    shutil.copytree(SAMPLES / "sweep", "sweep")
    record = folder / "sweep" / "sweep.json"

    @settings(max_examples=60)
    @given(edited(json.loads(record.read_bytes())))
    def check(changed):
        record.write_text(json.dumps(changed))
        with suppress(InputError):
            assert "varying lookback" in playchain.load("sweep").text()

    check()


@settings(max_examples=300)
@given(damaged(b"(;FF[4]GM[11]SZ[5]AB[a1]PL[W];W[b2];B[c3](;W[d4];B[resign])(;W[e5]))"))
def test_damaged_sgf(content):
    with suppress(InputError):
        assert 2 <= read_sgf(content.decode("latin-1"), "game.sgf").position.size <= 19


def test_damaged_puzzles(folder):
    content, path = b"".join(Path(puzzles.BUNDLED).read_bytes().splitlines(keepends=True)[:4]), folder / "puzzles.csv"

    @settings(max_examples=200)
    @given(damaged(content))
    def check(changed):
        path.write_bytes(changed)
        with suppress(InputError):
            assert all(puzzle.winning_moves for puzzle in puzzles.load_puzzles(path))

    check()


def test_damaged_htp_commands(cli):
    @settings(max_examples=60)
    @given(damaged(b"1 boardsize 3 3\nplay black a1\ngenmove white\nundo\nshowboard\nknown_command play"))
    def check(typed):
        result = cli("htp", "--agent", "random", typed=typed.decode("latin-1") + "\nname\n")
        assert (result.status, result.out.endswith("= playchain\n\n")) == (0, True)

    check()


@pytest.mark.parametrize("sample", ["run", "sweep"])
def test_an_edited_record_is_refused_or_reported_on(folder, sample):
    shutil.copytree(SAMPLES / sample, sample)
    record = folder / sample / f"{sample}.json"

    @settings(max_examples=100)
    @given(edited(json.loads(record.read_text())))
    def check(info):
        record.write_text(json.dumps(info))
        with suppress(InputError):
            results = playchain.load(sample)
            assert results.summary() if sample == "run" else results.text()
            assert results.metrics
            assert results.plot_names

    check()
