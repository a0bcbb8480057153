"""The commands that plot, as processes of their own, since only then is there a second process that draws."""

import io
import json
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

import playchain
from playchain.analysis import figures
from playchain.analysis.lettering import LetteringCanvas
from playchain.base.processes import usable_cores

needs_a_plotter = pytest.mark.skipif(usable_cores() < 2, reason="on one core a command draws its own plots")
PLOTS = ["cooperation.png", "reward_per_episode.png"]
GATE = """
    import pathlib, time
    while not pathlib.Path("open").exists():
        time.sleep(0.02)
"""


@pytest.fixture
def held(write, folder):
    """A command that waits for the file `open` before it plays, and its plotter."""
    write("behaviors/gate.py", GATE)

    @contextmanager
    def held():
        words = [sys.executable, "-m", "playchain", "run", "--out", "run"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as command:
            try:
                yield command, until(lambda: plotters_of(command))[0]
            finally:
                command.kill()

    return held


def plotters_of(command):
    return [child for child in psutil.Process(command.pid).children(True) if "plotter" in " ".join(child.cmdline())]


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def pixels(image):
    return np.asarray(Image.open(io.BytesIO(image) if isinstance(image, bytes) else image).convert("RGBA"), dtype=int)


def assert_complete(run):
    info = json.loads((run / "run.json").read_text())
    assert info["status"] == "complete"
    assert [name for name in info["files"] if name.endswith(".png")] == PLOTS
    assert [pixels(run / name).shape for name in PLOTS] == [(675, 1200, 4)] * 2


@pytest.mark.slow
@needs_a_plotter
@pytest.mark.parametrize(
    "words",
    [
        ["run"],
        ["run", "--set", "episodes=150000", "--set", "episode_length=2"],
        ["tournament", "tit_for_tat", "defector", "random"],
    ],
    ids=["short", "with checkpoints", "tournament"],
)
def test_the_plotter_draws_what_the_folder_gives(folder, words):
    playchain.match("q_learner", "tit_for_tat")
    program = [sys.executable, "-X", "importtime", "-m", "playchain", *words, "--out", "run"]
    done = subprocess.run(program, capture_output=True, text=True, check=True)
    assert "note:" not in done.stderr
    assert not {line.split("|")[-1].strip() for line in done.stderr.splitlines()} & {"matplotlib", "pandas"}
    again = playchain.load("run").write_plots(folder=folder)
    assert len(again) >= 2
    for path in again:
        assert (folder / "run" / path.name).read_bytes() == path.read_bytes()


@needs_a_plotter
def test_the_result_is_printed_before_the_plots_are_drawn(held, folder):
    with held() as (command, plotter):
        plotter.suspend()
        try:
            (folder / "open").touch()
            assert command.stdout.readline().startswith("q_learner against tit_for_tat")
            assert not list(folder.glob("run/*.png"))
        finally:
            plotter.resume()
        rest = command.stdout.read()
        assert command.wait() == 0
    assert "q_learner against" not in rest and "Saved in run, with the plots" in rest
    assert_complete(folder / "run")
    assert has_ended(plotter)


@needs_a_plotter
def test_the_command_draws_for_a_plotter_that_has_died(held, folder):
    with held() as (command, plotter):
        plotter.kill()
        (folder / "open").touch()
        _, errors = command.communicate()
    assert command.returncode == 0
    assert "note: the process that draws the plots failed (it ended with status" in errors and "Traceback" not in errors
    assert_complete(folder / "run")


@needs_a_plotter
def test_the_plotter_ends_with_a_command_that_is_killed(held):
    with held() as (command, plotter):
        command.kill()
        assert until(lambda: has_ended(plotter))
        assert "Traceback" not in command.stderr.read()


@needs_a_plotter
def test_a_reader_that_leaves_does_not_cost_the_run_its_plots(held, folder):
    with held() as (command, _):
        command.stdout.close()
        (folder / "open").touch()
        command.wait()
    assert_complete(folder / "run")


def test_a_style_that_a_users_file_sets_is_used(write, folder):
    write("behaviors/style.py", "import matplotlib\nmatplotlib.rcParams['figure.facecolor'] = '#102030'\n")
    subprocess.run([sys.executable, "-m", "playchain", "run", "--out", "run"], capture_output=True, check=True)
    assert pixels(folder / "run" / "cooperation.png")[0, 0].tolist() == [16, 32, 48, 255]


def test_the_plotter_gets_ready_without_the_compiler_or_the_workspace():
    program = "import sys; from playchain.analysis.plotter import process; process._get_ready(); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "matplotlib.figure" in modules
    assert not modules & {"playchain.native", "playchain.workspace", "pandas", "pyarrow", "pydantic"}


@pytest.mark.parametrize(
    "style", [{}, {"savefig.transparent": True}, {"savefig.bbox": "tight"}, {"savefig.facecolor": "red"}], ids=str
)
def test_a_png_has_the_pixels_that_savefig_gives(style):
    results, saved = playchain.run(episodes=50), io.BytesIO()
    with rc_context(style):
        results.plot().savefig(saved, format="png", dpi=150)
        figure = results.plot()
        assert np.array_equal(pixels(figures.as_png(figure, 150)), pixels(saved))
    assert figure.dpi == 100


def test_plots_of_many_names_are_saved_as_a_user_gets_them_to_restyle(folder):
    agents = [{"agent": "random", "name": "n" * (number % 7) + str(number)} for number in range(30)]
    results = playchain.run({"schedule": "round_robin", "agents": agents}, out="run")
    for name in ("ranking", "pairwise"):
        figure = results.plot(name)
        assert len(figure.axes[0].get_yticklabels()) == 30
        assert np.abs(pixels(figures.as_png(figure, 150)) - pixels(folder / "run" / f"{name}.png")).max() <= 2


@pytest.mark.parametrize("angle", [0, 90, 45])
@pytest.mark.parametrize("text", ["tit_for_tat", "jiggly Q", "1.0", "Zoë $x^2$"])
def test_stamped_names_stand_where_matplotlib_sets_them(text, angle):
    def ink(canvas):
        figure = figures.new_figure(2, 2)
        figure.text(0.5, 0.5, text, rotation=angle, ha="center", va="center", fontsize=8, color="#0000FF")
        canvas(figure)
        image = pixels(figures.as_png(figure, 150))
        assert (image[..., 2] >= 254).all()
        return 255 - image[..., 0]

    def centre(ink):
        return [np.average(places, weights=ink) for places in np.indices(ink.shape)]

    ours, theirs = ink(LetteringCanvas), ink(FigureCanvasAgg)
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.03)
    assert centre(ours) == pytest.approx(centre(theirs), abs=1)
