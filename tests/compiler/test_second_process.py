"""Compiling on another core: what is done there, and that nothing depends on it or is left behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from playchain.base.processes import usable_cores

pytestmark = pytest.mark.skipif(usable_cores() < 2, reason="with one core there is no second process")

PRELUDE = """
import os, sys, time
from playchain.native import cache, kernel
from playchain.native.ahead import Chore, second_process

def wait_for(chores):
    second_process.foresee(lambda: chores)
    second_process.hand_out()
    deadline = time.monotonic() + 200
    while not all(cache.has(chore.symbol) for chore in chores) and time.monotonic() < deadline:
        time.sleep(0.05)

def busy_with(symbol, function, *args):
    second_process.foresee(lambda: [Chore(symbol, function, args)])
    second_process.hand_out()
    while second_process._waiting:
        time.sleep(0.001)

@kernel
def square(n):
    return n * n
"""
SQUARE = "square.chore((int,), '').symbol"


@pytest.fixture
def cold(write, folder, elsewhere):
    """Run a script, which has no `if __name__` guard, with an empty cache."""

    def cold(script):
        result = elsewhere(write("script.py", PRELUDE + script), PLAYCHAIN_CACHE=folder / "cache")
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.split()

    return cold


def test_the_second_process_can_compile_all_of_a_bundled_simulation(cold):
    assert cold(
        """
import playchain
from playchain.episodes import foresight
from playchain.native import kernels
from playchain.workspace.plan import make_plan
plan = make_plan({"game": "ipd", "schedule": "round_robin", "agents": ["grudger", "cycler_ccd"]})
wait_for(list(foresight._chores({entrant.kind: "" for entrant in plan.entrants}, plan.game.family, 2)))
with kernels.report_compiling((missed := []).append):
    print(*playchain.match("grudger", "cycler_ccd", rounds=5).moves)
    playchain.run({"game": "ipd", "schedule": "round_robin", "agents": ["grudger", "cycler_ccd"]})
print(missed, all(code.ir for code in kernels._code_at.values()))
"""
    ) == ["cccdd", "ccdcc", "[]", "True"]


@pytest.mark.slow
def test_the_chores_of_hex_are_the_kernels_that_its_engine_uses_and_load_without_numba(elsewhere):
    from playchain.hex.engine import foresight
    from playchain.hex.engine.mcts import Mcts
    from playchain.hex.game import Position
    from playchain.search.budget import Budget

    Mcts(5, memory_mb=32).search(Position.of(5), Budget(simulations=50))
    assert all(specs in kernel._by_specs for kernel, specs in foresight._kernels())
    warm = "import sys; from playchain.hex.engine.mcts import Mcts; Mcts(5); print('numba' in sys.modules)"
    assert elsewhere("-c", warm).stdout == "False\n"


def test_a_users_files_run_only_in_the_users_process(cold, write, folder):
    note = "with open('ran.txt', 'a') as ran: print(os.getpid(), file=ran)\n"
    mine = "from playchain import D, behavior\n@behavior\ndef mine(me, ctx):\n    me.move = D\n"
    write("behaviors/mine.py", f"import os\n{note}{mine}")
    moves, own = cold(
        f"{note}import playchain\nprint(playchain.match('mine', 'tit_for_tat', rounds=3).moves[1], os.getpid())"
    )
    assert (moves, (folder / "ran.txt").read_text().split()) == ("cdd", [own, own])


@pytest.mark.slow
@pytest.mark.parametrize("chore", ["'os:_exit', 3", "'no_such_module:run'", "'time:sleep', 0.1"])
def test_what_the_second_process_fails_at_is_compiled_by_the_first(cold, chore):
    assert cold(f"busy_with({SQUARE}, {chore})\nprint(square(12))") == ["144"]


def test_while_it_waits_the_first_process_compiles_what_else_is_needed(cold):
    assert cold(
        f"""
import threading
cube = kernel(lambda n: n * n * n)
later = cube.chore((int,), "os:abort")
second_process.foresee(lambda: [Chore({SQUARE}, "time:sleep", (1000,)), later])
second_process.hand_out()
while not second_process._in_hand:
    time.sleep(0.001)
waiting = threading.Thread(target=square, args=(12,), daemon=True)
waiting.start()
while not cache.has(later.symbol):
    time.sleep(0.01)
print(waiting.is_alive(), cube(3))
"""
    ) == ["True", "27"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_child_does_not_wait_for_its_parents_chore(cold):
    assert cold(
        f"""
import warnings
warnings.simplefilter("ignore")
busy_with({SQUARE}, "time:sleep", 1000)
if not os.fork():
    print(square(12), flush=True)
    os._exit(0)
os.wait()
"""
    ) == ["144"]


@pytest.mark.skipif(os.name == "nt", reason="these are POSIX signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_the_second_process_ends_with_the_first(write, folder, ending):
    script = write("script.py", f"{PRELUDE}busy_with({SQUARE}, 'time:sleep', 1000)\nprint(flush=True)\nsquare(12)")
    environment = {**os.environ, "PLAYCHAIN_CACHE": str(folder / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, script], env=environment, **pipes) as first:
        first.stdout.readline()
        (second,) = psutil.Process(first.pid).children()
        first.send_signal(getattr(signal, ending))
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while second.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.mark.skipif(os.name == "nt", reason="these are POSIX signals")
def test_an_interrupted_trial_does_not_condemn_the_compiler(cold):
    assert cold(
        """
import signal
from playchain.native import toolchain
toolchain.start_trial()
while not second_process._process:
    time.sleep(0.001)
second_process._process.send_signal(signal.SIGINT)
print(toolchain.failure())
"""
    ) == ["None"]


@pytest.mark.slow
def test_a_pipe_gets_one_line_about_compiling_and_a_warm_run_none(folder, elsewhere):
    words = ("-m", "playchain", "tournament", "grudger", "bully", "prober", "--json")
    first, second = (elsewhere(*words, PLAYCHAIN_CACHE=folder / "cache").stderr for _ in range(2))
    assert (first.count("compiling"), second.count("compiling")) == (1, 0)


@pytest.mark.slow
def test_the_dashboard_has_compiled_its_first_page_before_it_is_asked(cold):
    assert cold(
        """
from itertools import islice
import playchain
from playchain.dashboard import rehearsal
from playchain.native import kernels
first = list(islice(rehearsal.chores(), 1))
kernels.compile_ahead(lambda: first)
while not cache.has(first[0].symbol):
    time.sleep(0.05)
with kernels.report_compiling((missed := []).append):
    playchain.run(episodes=3)
print(missed)
"""
    ) == ["[]"]
