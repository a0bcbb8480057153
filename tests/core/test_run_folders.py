import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from matplotlib.figure import Figure

import playchain
from playchain import InputError, Simulation
from playchain.errors import PlaychainError
from playchain.storage import recorder
from playchain.storage.checkpoints import Checkpoints
from playchain.storage.claims import claimed
from playchain.storage.parquet_files import GrowingParquet
from playchain.storage.running import Interrupted, run_into_folder
from playchain.workspace.plan import make_plan

SAMPLES = Path(__file__).parent.parent / "samples"

MINE = """
    from helpers import PERIOD
    from playchain import behavior

    @behavior(globals={"offset": 0})
    def mine(me, ctx):
        me.move = (ctx.round + me.offset) % PERIOD == 0
"""


def assert_same_run(first, second):
    pd.testing.assert_frame_equal(
        *(pd.read_parquet(folder / "episodes.parquet") for folder in (first, second)), check_exact=True
    )
    tables = [
        {path.relative_to(folder): path.read_text() for path in folder.glob("q_tables/**/*.json")}
        for folder in (first, second)
    ]
    assert tables[0] == tables[1] != {}


def test_the_default_run_writes_its_folder_and_never_reuses_one(cli, folder):
    result = cli("run")
    assert result.status == 0
    assert "after cc,cc play c" in result.out
    run = folder / "runs" / "ipd_q-001"
    info = json.loads((run / "run.json").read_text())
    assert (info["format"], info["status"], info["seed"]) == (1, "complete", 0)
    assert info["simulation"]["agents"][0]["globals"]["learning_rate"] == 0.1
    assert "numba" in info["versions"]
    assert (run / "reward_per_episode.png").read_bytes().startswith(b"\x89PNG")
    table = json.loads((run / "q_tables" / "q_learner.json").read_text())
    assert (table["format"], len(table["table"]), list(table["table"]["cc,cd"])) == (1, 16, ["c", "d"])
    pd.testing.assert_frame_equal(pd.read_parquet(run / "episodes.parquet"), playchain.run().episodes)
    assert json.loads(cli("run", "--json", "--set", "episodes=3").out)["folder"].endswith("ipd_q-002")


def test_an_earlier_run_is_replaced_only_when_asked(cli, folder, write):
    assert cli("run", "--out", "out", "--set", "episodes=3").status == 0
    notes = write("out/notes.txt", "mine")
    refused = cli("run", "--out", "out")
    assert (refused.status, "already holds a run" in refused.err) == (2, True)
    assert len(playchain.load("out").episodes) == 6
    assert cli("run", "--out", "out", "--overwrite", "--set", "episodes=4").status == 0
    assert (len(playchain.load("out").episodes), notes.read_text()) == (8, "mine")
    write("other/thesis.txt", "")
    assert "not empty" in cli("run", "--out", "other", "--overwrite").err


def test_an_unwritable_folder_is_found_before_the_run(cli, write):
    write("behaviors/mine.py", "from playchain import behavior\n@behavior\ndef mine(me, ctx):\n    me.move = 1 // 0")
    write("file", "")
    for out in ("file", "file/below"):
        result = cli("run", "--out", out, "--set", "opponent=mine")
        assert (result.status, f"{out}: cannot write to this folder" in result.err) == (2, True)


def test_two_runs_cannot_write_one_folder(folder):
    with claimed(folder / "out"), pytest.raises(InputError, match="another playchain is writing"):
        playchain.run(out="out")


def test_a_run_is_repeated_from_its_folder_alone(write, cli, folder):
    write("lab/behaviors/mine.py", MINE)
    write("lab/helpers.py", "PERIOD = 3")
    write("lab/globals.yaml", "offset: 1\nopponent: mine\nepisodes: 20\nnoise: 0.1\nq_table: start.json")
    write("lab/start.json", '{"cc,cc": {"d": 9}}')
    assert cli("run", "--workspace", "lab", "--out", "first", "--seed", "5").status == 0
    shutil.rmtree("lab")
    shutil.move("first", "moved")
    assert cli("run", "moved", "--out", "again").status == 0
    assert_same_run(folder / "moved", folder / "again")
    assert playchain.run("moved", learning_rate=0).q_tables["q_learner"].values[0].tolist() == [0, 9]


def test_report_redraws_and_exports_without_running_the_users_code(write, cli, folder):
    write("simulations/odd.yaml", "agents: [{agent: q_learner, name: '=1+1'}, {agent: grudger, name: '_$a^$ <b>/..'}]")
    summary = cli("run", "odd", "--out", "out", "--set", "episodes=30", "--set", "repetitions=3").out
    write("out/workspace/behaviors/trap.py", "raise SystemExit('ran')")
    result = cli("report", "out", "--format", "svg", "--format", "pdf", "--csv")
    assert result.out.partition("\nWrote")[0] == summary.partition("\nSaved")[0]
    assert (folder / "out" / "reward_per_episode.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (folder / "out" / "reward_per_episode.svg").read_text()
    exported = pd.read_csv("out/episodes.csv")
    assert exported.agent[0] == "'=1+1"
    assert exported.reward.tolist() == playchain.load("out").episodes.reward.tolist()


def test_repetitions_give_a_mean_with_a_student_band():
    results = playchain.run(episodes=30, repetitions=5)
    rewards = results.episodes.query("agent == 'q_learner'").groupby("episode").reward
    figure = results.plot()
    assert isinstance(figure, Figure)
    axes = figure.axes[0]
    assert axes.get_title("left") == "Reward per Episode"
    assert axes.lines[0].get_ydata() == pytest.approx(rewards.mean().to_numpy())
    band = axes.collections[0].get_paths()[0].vertices
    # Student's t for 4 degrees of freedom, from a printed table.
    assert band[band[:, 0] == 7][:, 1].max() == pytest.approx(rewards.mean()[7] + 2.776 * rewards.sem()[7], abs=0.01)


def test_a_saved_table_keeps_training(folder):
    first = playchain.run(episodes=200, out="first")
    path = folder / "first" / "q_tables" / "q_learner.json"
    learner = Simulation(q_table=path).agent("q_learner")
    assert (learner.q == first.q_tables["q_learner"].values).all()
    assert (learner.epsilon, learner.episodes_trained) == (pytest.approx(0.995**200), 200)
    assert Simulation(q_table=path, epsilon=1).agent("q_learner").epsilon == 1
    assert playchain.run(q_table=path, episodes=10).q_tables["q_learner"].progress["episodes_trained"] == 210
    assert playchain.load("first").q_tables["q_learner"].policy() == first.q_tables["q_learner"].policy()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], r"table.json:\d+: the file is cut short"),
        (lambda text: "", "table.json:1: the file is cut short"),
        (lambda text: text.replace('"states": 16', '"states": 64'), "the table is of the wrong shape"),
        (lambda text: text.replace('"cc,cd": {', '"cc": {'), r'table.json:\d+: "cc" is not a state'),
        (lambda text: text.replace('"cc,cd": {"c"', '"cc,cd": {"x"'), '"cc,cd" has the unknown action "x"'),
        (lambda text: text.replace('"cc,cd": {"c": 0.0', '"cc,cd": {"c": NaN'), "not a finite number"),
        (lambda text: text.replace('"cc,cd": {"c": 0.0, "d": 0.0},', ""), "lists 15 of its 16 states"),
        (lambda text: text.replace('"format": 1', '"format": 9'), "Upgrade playchain"),
        (lambda text: text.replace('"epsilon": 0.9', '"epsilon": 7.9'), "epsilon must be a number from 0 to 1"),
        (lambda text: "[" * 100_000, "nested too deeply"),
    ],
)
def test_a_bad_table_is_refused_and_the_current_one_kept(cli, folder, damage, cause):
    model = Simulation()
    model.run(5)
    learner, path = model.agent("q_learner"), folder / "table.json"
    learner.save_table(path)
    path.write_text(damage(path.read_text()))
    before = learner.q.copy()
    with pytest.raises(InputError, match=cause):
        learner.load_table(path)
    assert (learner.q == before).all()
    assert cli("run", "--set", "q_table=table.json").status == 2


def stop_after(slices, action):
    calls = iter(range(10**6))
    return lambda share: action() if next(calls) == slices else None


def fail():
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("slices", [0, 1, 3])
def test_ctrl_c_keeps_what_is_done_and_resuming_equals_an_unbroken_run(folder, slices):
    settings = {"episodes": 300, "repetitions": 3, "noise": 0.05}
    playchain.run("ipd_two_learners", out="whole", **settings)
    with pytest.raises(Interrupted) as stopped:
        run_into_folder(
            make_plan("ipd_two_learners", settings),
            folder / "broken",
            progress=stop_after(slices, lambda: signal.raise_signal(signal.SIGINT)),
        )
    done = stopped.value.results.episodes
    assert 0 < len(done) < 1800
    pd.testing.assert_frame_equal(done, playchain.load("whole").episodes[: len(done)])
    with pytest.raises(InputError, match=r"began with noise 0\.05, not 0\.1"):
        playchain.run("ipd_two_learners", out="broken", resume=True, **{**settings, "noise": 0.1})
    resumed = playchain.run(out="broken", resume=True)
    assert_same_run(folder / "whole", folder / "broken")
    assert resumed.summary() == playchain.load("whole").summary()
    assert not (folder / "broken" / "checkpoint").exists()


@pytest.mark.parametrize("failing", [Checkpoints.save, GrowingParquet.add], ids=["checkpoint", "table"])
def test_a_failure_of_the_thread_that_writes_stops_the_run_which_then_resumes(folder, monkeypatch, failing):
    settings, calls = {"episodes": 400_000, "episode_length": 2}, []

    def full_at_the_second(*arguments):
        calls.append(threading.current_thread())
        return fail() if len(calls) == 2 else failing(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(f"{failing.__module__}.{failing.__qualname__}", full_at_the_second)
        with pytest.raises(PlaychainError, match="writing failed: no space left on device"):
            playchain.run(out="broken", **settings)
    assert calls[1] is not threading.current_thread() and not calls[1].is_alive()
    assert not list(folder.rglob(".*.tmp"))
    resumed = playchain.run(out="broken", resume=True)
    pd.testing.assert_frame_equal(resumed.episodes, playchain.run(**settings).episodes)


def test_a_full_disk_and_a_damaged_checkpoint_are_explained(folder, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_ROWS_HELD", 0)
    with pytest.raises(PlaychainError, match="writing failed: no space left on device"):
        run_into_folder(make_plan(), folder / "broken", progress=stop_after(1, fail))
    shutil.copytree("broken", "damaged")
    state = folder / "damaged" / "checkpoint" / "state.npz"
    state.write_bytes(state.read_bytes()[:-99])
    with pytest.raises(InputError, match="the checkpoint is damaged"):
        playchain.run(out="damaged", resume=True)
    playchain.run(out="broken", resume=True)
    playchain.run(out="whole")
    assert_same_run(folder / "whole", folder / "broken")


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_stopped_process_resumes_to_the_unbroken_result(folder, cli, stop):
    if stop == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    settings = ["--set", "episodes=600000", "--set", "episode_length=10"]
    command = [sys.executable, "-m", "playchain", "run", "--out", "runs/broken", *settings]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        while not (folder / "runs/broken/checkpoint/state.npz").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        process.kill() if stop == "kill" else process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert (
        json.loads((folder / "runs/broken/run.json").read_text())["status"]
        == {"kill": "running", "interrupt": "interrupted"}[stop]
    )
    assert cli("run", "--resume").status == 0
    assert cli("run", "--out", "whole", *settings).status == 0
    assert_same_run(folder / "whole", folder / "runs" / "broken")


@pytest.mark.parametrize("settings", [{}, {"epsilon": 1}], ids=["carried on", "afresh"])
def test_a_run_from_a_saved_table_repeats_with_the_same_rates(write, folder, caplog, settings):
    write("globals.yaml", "payoffs: {temptation: 6}\nopponent: grudger")
    playchain.run(episodes=100, out="first")
    playchain.run(episodes=9, q_table="first/q_tables/q_learner.json", out="second", **settings)
    playchain.run("second", out="third")
    assert_same_run(folder / "second", folder / "third")
    assert not caplog.records


def test_a_changed_value_in_a_table_is_noticed(folder):
    playchain.run(out="run", episodes=50, engine="python")
    path = folder / "run" / "episodes.parquet"
    table = pq.ParquetFile(path)
    column = table.metadata.row_group(0).column(table.schema.names.index("epsilon"))
    content = bytearray(path.read_bytes())
    content[column.data_page_offset - 4] ^= 1  # in the last value of the column's dictionary
    table.close()
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"episodes\.parquet: the file is damaged"):
        len(playchain.load("run").episodes)


def test_a_bad_setting_is_blamed_on_whoever_gave_it(folder):
    shutil.copytree(SAMPLES / "run", "run")
    with pytest.raises(InputError, match=r"^argument: noise must be"):
        playchain.run("run", noise=7)
    record = folder / "run" / "run.json"
    record.write_text(record.read_text().replace('"noise": 0.05', '"noise": 7'))
    with pytest.raises(InputError, match=r"^run/run\.json: noise must be"):
        playchain.run("run", seed=1)


def test_a_compressed_checkpoint_is_not_unpacked():
    shutil.copytree(SAMPLES / "unfinished_run", "run")
    with np.load(SAMPLES / "unfinished_run/checkpoint/state.npz") as state:
        np.savez_compressed("run/checkpoint/state.npz", **state, padding=np.zeros(10**6))
    with pytest.raises(InputError, match="the checkpoint is damaged"):
        playchain.run(out="run", resume=True)


def test_a_record_that_does_not_fit_its_tables_is_named(folder):
    shutil.copytree(SAMPLES / "run", "run")
    record = folder / "run" / "run.json"
    info = json.loads(record.read_text())
    info["simulation"]["globals"] = {}
    record.write_text(json.dumps(info))
    with pytest.raises(InputError, match=r"^run: its JSON file and the tables do not fit"):
        playchain.load("run").summary()
