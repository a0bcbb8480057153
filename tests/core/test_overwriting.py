"""Earlier results stay until what replaces them is complete."""

import errno
import itertools
import signal
from pathlib import Path

import pytest

import playchain
from playchain.errors import PlaychainError
from playchain.storage.run_folder import SavedResults
from playchain.storage.running import Interrupted, run_into_folder
from playchain.sweeps import job
from playchain.workspace.plan import make_plan

FAILING = "from playchain import behavior\n@behavior\ndef failing(me, ctx):\n    me.move = 1 // 0"


class Killed(BaseException):
    """As a kill, it is caught by nothing."""


def run(rounds, **how):
    return playchain.run("ipd_q", episodes=2, episode_length=rounds, engine="python", out="out", **how)


def sweep(rounds, **how):
    return playchain.sweep(vary={"episode_length": [rounds]}, episodes=2, workers=0, engine="python", out="out", **how)


def rounds_in(results):
    return (
        results.settings["episode_length"] if isinstance(results, SavedResults) else results.summary.episode_length[0]
    )


def files():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("start", [run, sweep])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), Killed()], ids=["full", "kill"])
def test_a_stop_at_any_write_leaves_the_old_results_or_the_new(start, fault, monkeypatch, write):
    monkeypatch.setattr(SavedResults, "write_plots", lambda self: [])
    replace, writes_left = Path.replace, 0

    def failing(path, target):
        nonlocal writes_left
        if (writes_left := writes_left - 1) == 0:
            raise fault
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    start(3)
    notes, kept_old = write("out/notes.txt", "mine"), 0
    for stop_at in itertools.count(2):  # the first is the lock's probe
        start(3, overwrite=True)
        before, writes_left = files(), stop_at
        try:
            start(4, overwrite=True)
            break
        except (PlaychainError, Killed):
            if before.items() <= files().items():
                kept_old += 1
            else:
                assert rounds_in(start(4, resume=True)) == 4
    assert kept_old >= 4
    assert (rounds_in(playchain.load("out")), notes.read_text(), list(Path("out").glob(".*"))) == (4, "mine", [])


@pytest.mark.parametrize("start", [run, sweep])
def test_a_failing_behavior_changes_nothing(start, write):
    write("behaviors/failing.py", FAILING)
    start(3)
    before = files()
    with pytest.raises(PlaychainError, match="failing"):
        start(4, overwrite=True, opponent="failing")
    assert files() == before


def test_ctrl_c_keeps_the_old_run_and_resuming_finishes_the_new(cli, folder):
    playchain.run("chicken_q", episodes=3, out="runs/mine")
    with pytest.raises(Interrupted):
        run_into_folder(
            make_plan(), folder / "runs/mine", overwrite=True, progress=lambda _: signal.raise_signal(signal.SIGINT)
        )
    assert playchain.load("runs/mine").info["name"] == "chicken_q"
    assert "Saved in runs" in cli("run", "--resume").out
    assert playchain.load("runs/mine").episodes.equals(playchain.run().episodes)


def test_ctrl_c_keeps_the_old_sweep_and_resuming_finishes_the_new(monkeypatch):
    def interrupt(driver):
        raise KeyboardInterrupt

    sweep(3)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(job, "_played", interrupt)
        sweep(4, overwrite=True)
    assert rounds_in(playchain.load("out")) == 3
    assert (rounds_in(sweep(4, resume=True)), rounds_in(playchain.load("out"))) == (4, 4)


@pytest.mark.parametrize("more", [[], ["--seed", "3"]])
def test_resuming_starts_no_simulation_that_was_not_named(cli, more):
    result = cli("run", "--resume", "--out", "out", *more)
    assert (result.status, "there is no run here to resume" in result.err, Path("out").exists()) == (2, True, False)
    assert cli("run", "chicken_q", "--resume", "--out", "out", "--set", "episodes=2", *more).status == 0


def test_resuming_finishes_a_swap_that_a_kill_cut_short(folder):
    new = playchain.run("chicken_q", episodes=3, out="new", engine="python")
    (folder / "out").mkdir()  # the old run is cleared, and nothing has moved up yet
    (folder / "new").rename(folder / "out/.replacement-finished")
    assert playchain.run(out="out", resume=True).metrics == new.metrics
