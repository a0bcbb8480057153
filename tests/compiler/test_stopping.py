"""A loop that never ends stops on one Ctrl-C, and is named."""

import functools
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import playchain
from playchain.native import stopping

SPIN = "while me.their_last == D:\n    me.n = 1 - me.n"
UNKNOWN_TO_AUTO = "\nme.x = abs(1j)"


@pytest.fixture
def ctrl_c_once_stuck():
    """Press it once, when any thread has stayed in a behavior for a while."""
    stopping._looping.clear()
    over, main = threading.Event(), threading.main_thread()

    def press():
        seen = None
        while not over.wait(0.2):
            if (calls := list(stopping._calls_under_way(main))) and calls == seen:
                signal.pthread_kill(main.ident, signal.SIGINT)
                return
            seen = calls

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    yield
    over.set()
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="it sends a signal to a thread")
@pytest.mark.usefixtures("ctrl_c_once_stuck")
@pytest.mark.parametrize(
    ("body", "play"),
    [
        (SPIN, lambda: playchain.match("mine", "defector")),
        (SPIN, lambda: playchain.run(opponent="mine")),
        (SPIN, lambda: playchain.run(opponent="mine", engine="python")),
        (SPIN + UNKNOWN_TO_AUTO, lambda: playchain.match("mine", "defector", engine="compiled")),
        (SPIN, lambda: playchain.tournament(["mine", "defector", "random"], threads=2, rounds=100_000)),
        ("me.n = sum(n % 2 for n in range(10**18))", lambda: playchain.match("mine", "defector")),
        ("me.n = paths(90)", lambda: playchain.Simulation(opponent="mine").step()),
    ],
    ids=["match", "run", "python", "compiled", "threads", "generator", "recursion"],
)
def test_ctrl_c_ends_it(mine, body, play):
    line = mine(body, "def paths(n):\n    return 1 if n < 2 else (paths(n - 1) + paths(n - 2)) % 1000")
    with pytest.raises(KeyboardInterrupt, match=rf'mine.py:({line}|{line + 1}): "mine" was still running for agent'):
        play()


def test_runaway_recursion_is_an_error_on_the_compiled_engine_too(mine):
    mine(
        "me.x = down(ctx.round - 1) + abs(1j)",
        "def down(n) -> float:\n    return 0.9 * down(n - 1) if n else 0.0",
    )
    with pytest.raises(playchain.InputError, match="round 0: RecursionError"):
        playchain.match("mine", "defector", engine="compiled")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="a worker is sent a signal")
def test_a_sweeps_worker_names_what_it_is_stuck_in(mine, write):
    # Opening a file keeps it in Python, and tells this test that the loop has begun.
    line = mine("open('stuck', 'w').close()\nwhile True: pass")
    write("simulations/stuck.yaml", "simulation: ipd_q\nglobals: {opponent: mine}\nvary: {episodes: [1, 2]}")
    command = [sys.executable, "-m", "playchain", "sweep", "stuck", "--workers", "1", "--engine", "python"]
    heeding = functools.partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as sweep:
        while sweep.poll() is None and not Path("stuck").exists():
            time.sleep(0.1)
        time.sleep(0.3)
        sweep.send_signal(signal.SIGINT)
        assert f'mine.py:{line + 1}: "mine" was still running' in sweep.communicate(timeout=60)[1]
