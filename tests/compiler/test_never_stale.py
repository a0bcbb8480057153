"""Cached code holds no address, and is used only for the very source and constants that made it."""

import math
import os
import re
import threading
import types

import numpy as np
import pytest

import playchain
from playchain import C, D, Simulation, behavior
from playchain.native import Kernel, cache, copy_bytes, loading
from playchain.native.backend.linker import build
from playchain.native.fingerprint import Survey, fingerprint

MATCH = ("-m", "playchain", "match", "mine", "alternator", "--rounds", "4")
COLUMN = np.arange(12).reshape(3, 4)[:, 1]


def moves(engine="auto"):
    return playchain.match("mine", "cooperator", rounds=4, engine=engine).moves[0]


@pytest.mark.parametrize(("engine", "extra"), [("auto", ""), ("compiled", " * int(abs(1j))")])
def test_scattered_and_large_arrays_load_from_the_cache(mine, elsewhere, monkeypatch, engine, extra):
    written, write = [], cache.write
    monkeypatch.setattr(cache, "write", lambda code: (written.append(code), write(code)))
    header = "REPLY = np.array([[C, 9], [D, 9]])[:, 0]\nLARGE = np.arange(400_000)[::-1]"
    mine(f"me.move = REPLY[max(me.their_last, 0)] * (LARGE[ctx.round] == 399_999 - ctx.round){extra}", header)
    assert playchain.match("mine", "alternator", rounds=4, engine=engine).moves[0] == "ccdc"
    warm = elsewhere(*MATCH, "--engine", engine)
    assert (warm.returncode, "ccdc" in warm.stdout) == (0, True)
    assert [code.portable for code in written] == [True] * len(written)
    assert extra or "compiling" not in warm.stderr  # a refusal is worked out anew


@pytest.mark.slow
def test_code_with_an_address_in_it_is_not_cached(folder, monkeypatch):
    monkeypatch.setenv("PLAYCHAIN_CACHE", str(folder))
    # numba compiles the key by itself, and writes the column's address into it.
    code = build(lambda n: sorted([n, 2], key=lambda item: COLUMN[item])[0], (int,), True, "playchain_test")
    cache.write(code)
    assert (code.portable, list(folder.iterdir())) == (False, [])


def test_the_c_functions_that_llvm_adds_are_imports():
    def uses(x, address):
        copy_bytes(address, address + 8, int(x))
        return math.log(x) + math.exp(x)

    code = build(uses, (float, int), False, "playchain_test")
    assert {"log", "exp", "memmove"} <= set(code.imports) <= set(loading.C_FUNCTIONS)


@pytest.mark.parametrize(
    ("config", "header", "body"),
    [
        ("LIMIT = {}", "import config\ndef late(cfg, n):\n    return n >= cfg.LIMIT", "late(config, ctx.round)"),
        ("LIMIT = {}", "import config", "ctx.round >= getattr(config, 'LIMIT')"),
        (
            "LIMIT = {}",
            "import config\nclass At(enum.IntEnum):\n    A = 1\n    B = 3\n    LIMIT = config.LIMIT",
            "ctx.round >= At.LIMIT",
        ),
        (
            "def start(items):\n    return len(items[:{}])",
            "from config import start",
            "ctx.round >= start((0, 0, 0, 0))",
        ),
        ("TABLE = {{'limit': [{}]}}", "from config import TABLE", "ctx.round >= TABLE['limit'][0]"),
        ("class Limits:\n    late = {}\nLIMITS = Limits()", "from config import LIMITS", "ctx.round >= LIMITS.late"),
        ("def limit(n={}):\n    return n", "from config import limit", "ctx.round >= limit()"),
    ],
)
def test_every_edit_is_seen(mine, write, caplog, config, header, body):
    mine(f"me.move = {body}", header)
    for limit, expected in ((1, "cddd"), (3, "cccd")):
        write("config.py", config.format(limit))
        assert moves() == expected
    assert caplog.messages == []


def test_what_the_fingerprint_does_not_understand_is_never_cached(folder, monkeypatch):
    monkeypatch.setenv("PLAYCHAIN_CACHE", str(folder))
    holder = types.ModuleType("holder")
    holder.limit, holder.real = 2, threading.Lock()

    def uses(n):
        return n.real + holder.limit

    assert (Survey(uses).unknown, Survey(uses).key == Survey(uses).key) == (["a lock"], False)
    assert Kernel(uses)(1) == 3
    assert [path for path in folder.iterdir() if "trial" not in path.name] == []


@pytest.mark.parametrize(
    ("first", "second"),
    [(0.0, -0.0), (1, True), (slice(1), slice(3)), (np.float64(1e-9), np.float64(2e-9)), ([1], (1,))],
)
def test_values_that_look_alike_have_other_fingerprints(first, second):
    assert fingerprint(first) != fingerprint(second)


LIMIT, LIMITS, SHARED = 2, np.array([0]), []


@pytest.mark.parametrize("engine", ["auto", "python"])
def test_a_constant_changed_under_a_live_simulation_is_seen(monkeypatch, engine):
    @behavior
    def late(me, ctx):
        me.move = D if ctx.round >= LIMIT + LIMITS[0] else C

    monkeypatch.setitem(globals(), "LIMITS", np.array([0]))
    model = Simulation(agents=[late, "cooperator"], episode_length=10, engine=engine)
    model.run(1)
    monkeypatch.setitem(globals(), "LIMIT", 7)
    model.step()
    LIMITS[0] = 2
    episode = model.next_episode()
    episode.advance()
    LIMITS[0] = 3
    episode.finish()
    assert model.episodes.reward[::2].tolist() == [2 * 3 + 8 * 5, 7 * 3 + 3 * 5, 10 * 3]


def test_a_scripts_variable_is_not_taken_for_an_attribute_of_the_same_name(monkeypatch):
    def ahead(me, ctx):
        me.move = ctx.score > 3

    before = fingerprint(ahead)
    monkeypatch.setitem(globals(), "score", threading.Lock())
    assert Survey(ahead).key == before


def test_a_list_that_another_behavior_fills_is_no_constant(monkeypatch, caplog):
    monkeypatch.setitem(globals(), "SHARED", [])

    @behavior
    def writer(me, ctx):
        SHARED.append(1)
        me.move = C

    @behavior
    def reader(me, ctx):
        me.move = len(SHARED) > 2

    assert playchain.match(writer, reader, rounds=4).moves[1] == "ccdd"
    assert 'it reads "SHARED", which "writer" may change' in caplog.messages[-1]


def test_a_resumed_sweep_sees_an_edit_to_a_module_that_is_passed_on():
    config = types.ModuleType("config")
    config.LIMIT = 2

    def is_late(given, n):
        return n >= given.LIMIT

    @behavior
    def late(me, ctx):
        me.move = is_late(config, ctx.round)

    given = {"vary": {"episode_length": [3, 4]}, "opponent": "late", "episodes": 1, "workers": 0, "engine": "python"}
    playchain.sweep("ipd_q", out="sweep", **given)
    playchain.sweep("ipd_q", out="sweep", resume=True, **given)
    config.LIMIT = 7
    with pytest.raises(playchain.InputError, match='the behavior "late" has changed'):
        playchain.sweep("ipd_q", out="sweep", resume=True, **given)


def test_the_cache_keeps_what_was_used_last_within_its_size(folder, monkeypatch):
    monkeypatch.setenv("PLAYCHAIN_CACHE", str(folder))
    monkeypatch.setattr(cache, "MAX_BYTES", 3500)
    (folder / "notes.bin").write_bytes(bytes(9000))
    for age, name in enumerate("abc"):
        cache.write(cache.ObjectCode(f"playchain_{name}", "int", [], bytes(1000)))
        os.utime(folder / f"playchain_{name}.bin", (age, age))
    assert cache.read("playchain_a")
    cache.write(cache.ObjectCode("playchain_d", "int", [], bytes(1000)))
    assert sorted(path.stem for path in folder.iterdir()) == ["notes", "playchain_a", "playchain_c", "playchain_d"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "fault", "said"),
    [("numba", "raise ImportError('no numba here')", "no numba here"), ("llvmlite", "import os; os._exit(77)", "77")],
)
def test_a_broken_toolchain_leaves_auto_in_python_with_the_reason(write, folder, elsewhere, library, fault, said):
    write(f"broken/{library}/__init__.py", fault)
    path = os.pathsep.join([str(folder / "broken"), *filter(None, [os.environ.get("PYTHONPATH")])])
    match = ("-m", "playchain", "match", "minimax", "random", "--game", "tictactoe", "--set", "minimax_depth=1")
    result = elsewhere(*match, PYTHONPATH=path)
    assert result.returncode == 0, result.stderr
    assert re.search(f"everything runs in Python, because the compiler does not work .*{said}", result.stderr)
    refused = elsewhere(*match, "--engine", "compiled", PYTHONPATH=path)
    assert (refused.returncode, "Traceback" in refused.stderr, said in refused.stderr) == (1, False, True)
