"""Real processes: local workers, a Dask cluster, and what kills them."""

import os
import random
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from pandas.testing import assert_frame_equal

import playchain
from playchain import C, D, behavior
from playchain.learning.files import save_table
from playchain.sweeps.definition import read_definition
from playchain.sweeps.running import run_sweep

pytestmark = pytest.mark.slow

PATIENCE = 120
SLOW = """
    import os
    import time
    from playchain import C, D, behavior

    @behavior(globals={"mood": 0.5})
    def slow(me, ctx):
        if os.environ.get("STUCK") and me.mood == 0:
            open("stuck", "w").close()
            time.sleep(600)
        if os.environ.get("DEADLY") and me.mood == 0.5:
            os._exit(7)
        time.sleep(float(os.environ.get("PAUSE", 0)))
        me.move = C if me.chance(me.mood) else D
"""
SWEEP = """
    simulation: {agents: [slow, tit_for_tat]}
    globals: {episodes: 2, episode_length: 5}
    repetitions: 20
    curves: true
    vary: {mood: {linspace: [0, 1], samples: 11}}
"""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start():
    """Start a Python module. Whatever is left of it is ended after the test."""
    started = []

    def start(*words, cwd=None, **variables):
        command = [sys.executable, "-m", *map(str, words)]
        started.append(psutil.Popen(command, cwd=cwd, env={**os.environ, **variables}, stdout=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.wait()


@pytest.fixture
def unbroken(write):
    write("behaviors/slow.py", SLOW)
    write("s.yaml", SWEEP)
    return playchain.sweep("s.yaml", workers=0, engine="python")


def test_one_table_from_one_worker_two_workers_and_a_cluster(start, write, tmp_path_factory, folder):
    distributed = pytest.importorskip("distributed")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    file, loopback = (
        elsewhere / "scheduler.json",
        ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    start("distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", file, *loopback, cwd=elsewhere)
    worker = ("distributed.cli.dask_worker", "--scheduler-file", file, "--nthreads", 1, "--no-nanny", *loopback)
    dask_workers = [start(*worker, cwd=elsewhere, TMPDIR=str(elsewhere)) for _ in range(2)]

    limit = 3

    @behavior
    def from_a_cell(me, ctx):
        me.move = C if ctx.round < limit else D

    write("behaviors/_odds.py", "ODDS = 0.3")
    write(
        "behaviors/mine.py",
        """
        from playchain import C, D, behavior
        from _odds import ODDS

        @behavior
        def fickle(me, ctx):
            me.move = C if me.chance(ODDS) else D

        @behavior
        def broken(me, ctx):
            me.move = 1 // ctx.round
        """,
    )
    table = folder / "learned.json"
    save_table(playchain.run(episodes=30).q_tables["q_learner"], table)
    vary = {"opponent": ["fickle", from_a_cell, "broken"], "learning_rate": [0.1, 0.5]}
    settings = {"vary": vary, "repetitions": 6, "episodes": 5, "q_table": str(table), "engine": "python"}
    here = playchain.sweep(**settings, workers=0).summary
    assert here.error.notna().tolist() == [False] * 24 + [True] * 12
    for workers in (1, 2):
        assert_frame_equal(playchain.sweep(**settings, workers=workers).summary, here, check_exact=True)

    with distributed.Client(scheduler_file=str(file), timeout=PATIENCE, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)
        address = client.scheduler.address
    killed = []

    def progress(done, _):
        # The table is hidden once it has been packed, because this test's machines do share a disk.
        table.unlink(missing_ok=True)
        if done and not killed:
            killed.extend(dask_workers[0].children())
            dask_workers[0].kill()
            killed.append(dask_workers[0])

    definition = read_definition("ipd_q", {"vary": vary, "repetitions": 6}, {"episodes": 5, "q_table": str(table)})
    there = run_sweep(definition, folder / "out", engine="python", scheduler=address, progress=progress)
    assert_frame_equal(there.summary, here, check_exact=True)
    wait_for(lambda: all(map(is_gone, killed)) and not dask_workers[1].children())


@pytest.mark.skipif(os.name != "posix", reason="it sends signals")
def test_kills_and_ctrl_c_lose_no_row_and_leave_no_process(start, unbroken, folder):
    command = ("playchain", "sweep", "s.yaml", "--out", "out", "--resume", "--workers", 2, "--engine", "python")
    moments = random.Random(0)

    def parts():
        return set(folder.glob("out/parts/summary-*.parquet"))

    def well_under_way():
        before, parent = parts(), start(*command, PAUSE="0.01")
        wait_for(lambda: parts() - before)
        time.sleep(moments.uniform(0, 0.5))
        return parent, parent.children()

    def stuck_in_a_run():
        parent = start(*command, STUCK="1")
        wait_for((folder / "stuck").exists)
        return parent, parent.children()

    for moment in (stuck_in_a_run, well_under_way):
        parent, workers = moment()
        parent.kill()
        assert len(workers) == 2
        wait_for(lambda workers=workers: all(map(is_gone, workers)))

    parent, workers = well_under_way()
    assert not [link for each in (parent, *workers) for link in each.net_connections()]
    workers[0].kill()
    workers += wait_for(lambda: set(parent.children()) - set(workers))
    parent.send_signal(signal.SIGINT)
    assert parent.wait(PATIENCE) == 1
    assert all(map(is_gone, workers))
    assert 0 < len(pd.read_parquet("out/summary.parquet")) < 220

    resumed = playchain.sweep("s.yaml", out="out", resume=True, workers=0, engine="python")
    assert_frame_equal(pd.read_parquet("out/summary.parquet"), unbroken.summary, check_exact=True)
    assert_frame_equal(resumed.curves, unbroken.curves, check_exact=True)


def test_a_run_that_kills_its_worker_fails_alone(unbroken, monkeypatch):
    monkeypatch.setenv("DEADLY", "1")
    summary = playchain.sweep("s.yaml", repetitions=1, workers=1, engine="python").summary
    assert summary.error.dropna().to_dict() == {5: "the worker process died (exit status 7)."}
    expected = unbroken.summary.query("repetition == 0 and mood != 0.5")
    assert summary.mean_reward.dropna().tolist() == expected.mean_reward.tolist()


def test_a_script_with_no_guard_fills_an_empty_cache_from_two_workers(write, folder):
    write(
        "script.py",
        """
        from pathlib import Path
        import playchain
        from playchain import C, D

        @playchain.behavior(globals={"patience": 0})
        def tiring(me, ctx):
            me.move = C if ctx.round < me.patience else D

        print("once")
        duel = {"agents": [tiring, tiring]}
        results = playchain.sweep(duel, {"patience": range(6)}, episodes=50, workers=2, engine="compiled")
        print(results.summary.mean_reward.tolist())
        cache = {path: path.stat().st_ino for path in Path("cache").iterdir()}
        print(playchain.run(duel, patience=9, episodes=50, engine="compiled").metrics["mean_reward"])
        print(len(cache) > 0, cache == {path: path.stat().st_ino for path in Path("cache").iterdir()})
        """,
    )
    variables = {**os.environ, "PLAYCHAIN_CACHE": str(folder / "cache")}
    script = subprocess.run([sys.executable, "script.py"], env=variables, capture_output=True, text=True, check=False)
    # A file that failed its checksum would have been compiled again and replaced. Reading one only touches it.
    expected = ["once", "[100.0, 102.0, 104.0, 106.0, 108.0, 110.0]", "118.0", "True True"]
    assert script.stdout.splitlines() == expected, script.stderr
