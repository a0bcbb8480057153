"""Clusters that grow, and the docs' script for SLURM."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest

import playchain
from playchain.sweeps import batching
from playchain.sweeps.cluster import Cluster
from playchain.sweeps.job import Outcome, Reply


@pytest.mark.parametrize("run_seconds", [0.001, 0.05, 30])
def test_enough_work_waits_for_an_adaptive_cluster_to_grow(run_seconds, monkeypatch):
    """Dask wants a thread for every 5 seconds that wait, but no more threads than batches."""

    class Adaptive:
        backlog_seconds, threads = Cluster.backlog_seconds, 1

        def width(self):
            return self.threads

        def submit(self, tasks):
            waiting[future := Future()] = len(tasks)
            return future

    def finish_one(*_):
        pool.threads = max(pool.threads, min(int(sum(waiting.values()) * run_seconds / 5), len(waiting), 8))
        runs = waiting.pop(future := next(iter(waiting)))
        future.set_result((Reply([Outcome({})] * runs, runs * run_seconds), []))
        return {future}, None

    waiting, pool, runs = {}, Adaptive(), int(120 / run_seconds) + 100
    monkeypatch.setattr(batching, "wait", finish_one)
    finished = batching.Dispatcher(pool, lambda run: run).outcomes(range(runs), runs)
    assert sorted(run for batch in finished for run, _ in batch) == list(range(runs))
    assert pool.threads == 8


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it is a bash script")
def test_the_slurm_script_runs_a_sweep(write, folder):
    pytest.importorskip("distributed")
    page = (Path(__file__).parents[2] / "docs" / "clusters.md").read_text(encoding="utf-8")
    write("job.sh", re.search(r"#!/bin/bash\n.*?(?=```)", page, re.DOTALL)[0])
    write("simulations/my_sweep.yaml", "simulation: ipd_q\nglobals: {episodes: 3}\nvary: {lookback: [1, 2]}\n")
    stand_ins = {
        "hostname": "echo 127.0.0.1",
        "srun": 'echo "$1" >srun.txt; cp scheduler-7.json address.json; shift; exec "$@"',
        "playchain": f'exec "{sys.executable}" -m playchain "$@"',
    }
    for name, script in stand_ins.items():
        write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    slurm = {"PATH": path, "SLURM_JOB_ID": "7", "SLURM_CPUS_PER_TASK": "1"}
    # The pipe closes only once the scheduler and the worker have ended too.
    job = subprocess.run(["bash", "job.sh"], env=os.environ | slurm, capture_output=True, text=True, timeout=300)
    assert job.returncode == 0, job.stderr
    assert playchain.load("study").complete
    assert (folder / "srun.txt").read_text() == "--cpus-per-task=1\n"
    assert re.fullmatch(
        r"tcp://127\.0\.0\.1:(?!8786$)\d+", json.loads((folder / "address.json").read_text())["address"]
    )
