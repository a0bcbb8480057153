"""The census over repetitions, pictures of the space, and a world as a run or a sweep like any other."""

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import playchain
from playchain import InputError, Simulation
from playchain.analysis.census import Census
from playchain.analysis.live_world import LiveWorld
from playchain.analysis.palette import FILLS
from playchain.analysis.scenes import TYPE

WALKERS = """
from playchain import Field, behavior

@behavior(on=("birth", "step"), fields={"luck": Field(0.0, public=True)}, globals={"stop": 0.0})
def walker(me, ctx):
    me.luck += me.random()
    if not ctx.born and me.chance(me.stop):
        me.end_run()

@behavior(on="step", fields={"x": Field(2, public=True), "marks": Field(0, public=True, shape=3)})
def sitter(me, ctx):
    pass

@behavior(on="step", layers={"trail": 0})
def marker(me, ctx):
    ctx.trail[me.place] += 1

@behavior(on="step", layers={"trail": 0}, observer=True)
def rain(me, ctx):
    ctx.trail[ctx.step] = 1

@behavior(on="step")
def caller(me, ctx):
    me.meet(ctx.anyone())
"""
SPACES = {
    "grid": {"grid_width": 6, "grid_height": 3, "capacity": 1},
    "shared": {"grid_width": 6, "grid_height": 3},
    "continuous": {"space": {"continuous": [30, 10]}},
    "graph": {"space": {"graph": "ring", "nodes": 12}, "capacity": 1},
    "large graph": {"space": {"graph": "ring", "nodes": 600}},
    "none": {"space": "none"},
}


@pytest.fixture
def simulation(write):
    write("behaviors/walkers.py", WALKERS)
    return lambda agents, **settings: {"schedule": "activation", "agents": agents, "globals": {"steps": 8, **settings}}


def colour_at(picture, across, down):
    height, width = picture.pixels.shape
    return "#" + bytes(picture.palette[picture.pixels[int(down * height), int(across * width)]]).hex().upper()


def test_the_census_has_students_intervals_over_repetitions_that_end_apart(simulation):
    results = playchain.run(simulation({"walker": 2}, stop=0.1, repetitions=6), engine="python")
    luck = results.table("census").pivot(index="step", columns="repetition", values="luck")
    assert luck.isna().any(axis=None)
    along, margin = luck.ffill(), stats.t.ppf(0.975, 5) * luck.ffill().sem(axis=1)
    means = results.table("mean_census")
    assert np.allclose(means.luck, along.mean(axis=1)) and np.allclose(means.luck_high - means.luck, margin)
    late = [column[column.index > 0.75 * column.last_valid_index()].mean() for _, column in luck.items()]
    assert results.metrics["final_luck.walker"] == pytest.approx(along.iloc[-1].mean())
    assert results.metrics["settled_luck.walker"] == pytest.approx(np.mean(late))
    assert results.metrics["steps_played"] == pytest.approx(luck.count().mean() - 1)
    assert f"{along.iloc[-1].mean():.3f} ± {margin.iloc[-1]:.3f}" in results.summary()
    assert np.allclose(results.plot("census").axes[1].lines[0].get_ydata(), along.mean(axis=1))

    whole = results.columns("census")
    pieces = [{name: column[at : at + 3] for name, column in whole.items()} for at in range(0, len(whole["step"]), 3)]
    assert np.array_equal(Census(lambda: pieces, ["walker"]).settled, results.report.census.settled)


def test_an_agent_is_drawn_where_it_is_with_y_upwards(simulation):
    for name, corner in (("grid", (5, 2)), ("continuous", (27.5, 8.33))):
        model = Simulation(simulation({"walker": 0, "sitter": 0}, **SPACES[name]), engine="python")
        model.add("walker", (0, 0)), model.add("sitter", corner)
        live = LiveWorld(model.driver)
        picture = live.painter.draw(*live.look(), TYPE, None)
        assert [colour_at(picture, 11 / 12, down) for down in (1 / 6, 5 / 6)] == [FILLS[1], "#FFFFFF"]
        assert (picture.agent_at(11 / 12, 1 / 6), picture.agent_at(0.5, 0.5)) == (1, None)


@pytest.mark.parametrize("space", SPACES)
def test_every_space_can_be_coloured_by_every_field_and_layer(simulation, space):
    agents = {"walker": 3, "sitter": 1} | ({} if space == "continuous" else {"marker": 1})
    results = playchain.run(simulation(agents, **SPACES[space]), engine="python")
    names = ["space", "space_by_luck", "space_by_x", "space_by_trail"][: 1 + len(agents)]
    assert results.plot_names == ["census", *names] and results.animation_names == names
    report = results.report
    for name in names:
        first, last = (picture for _, picture in report._pictures(*report._colourings[name], [0, 8]))
        assert np.array_equal(first.pixels, last.pixels) == (name in ("space", "space_by_x") and len(agents) == 2)
    shares = last.points / last.pixels.shape[::-1]
    assert {last.agent_at(*point) for point in shares} == set(range(len(shares)))


def test_snapshots_are_of_the_first_repetition_and_end_where_it_does(simulation):
    def steps(**settings):
        results = playchain.run(simulation({"walker": 1}, repetitions=2, **settings), engine="python")
        return results.table("positions").step.tolist() if "positions" in results.table_names else results.plot_names

    assert steps(snapshots=4) == [0, 2, 4, 6, 8]
    assert steps(snapshots=4, stop=1.0) == steps(snapshots=8, stop=1.0) == [0, 1]
    assert steps(snapshots=0) == ["census"]


def test_a_folder_has_figures_and_an_animation_and_needs_no_code(simulation, write, cli, folder):
    write(
        "metrics/mine.py",
        "from playchain import metric\n@metric\ndef rows(results): return len(results.table('census'))",
    )
    write("ring.csv", "a,b\nb,c\nc,a")
    fresh = playchain.run(simulation({"marker": 2}, space="ring.csv", snapshots=4), engine="python", out="run")
    assert fresh.metrics["rows"] == 9 and Image.open("run/space.gif").n_frames == 5
    assert fresh.table("layers").groupby("step").trail.sum().tolist() == [0, 4, 8, 12, 16]
    for path in ("ring.csv", "behaviors/walkers.py", "run/workspace/behaviors/walkers.py"):
        (folder / path).unlink()
    status, out, _ = cli("report", "run", "--format", "gif", "--out", "again")
    assert status == 0 and fresh.summary() in out
    assert sorted(path.name for path in (folder / "again").iterdir()) == ["space.gif", "space_by_trail.gif"]
    assert (folder / "again/space.gif").read_bytes() == (folder / "run/space.gif").read_bytes()
    for path, name, cause in (("a.mp4", None, "GIF"), ("a.gif", "space_by_tail", "space_by_trail")):
        with pytest.raises(InputError, match=cause):
            fresh.animate(path, name)


def test_a_world_of_layers_alone_is_drawn(simulation):
    results = playchain.run(simulation({"rain": 1}, steps=2, **SPACES["grid"]), engine="python", out="run")
    assert results.plot_names == ["census", "space", "space_by_trail"] and Image.open("run/space.gif").n_frames == 3


def test_meetings_are_reported_by_type(simulation):
    agents = [{"name": name, "chain": ["caller", name]} for name in ("cooperator", "defector")]
    results = playchain.run(simulation(agents, episode_length=2), engine="python")
    assert [results.metrics[f"settled_mean_score.{name}"] for name in ("cooperator", "defector")] == [0, 10]
    assert results.metrics["settled_cooperation_rate.cooperator"] == 1 and "Meetings at ipd" in results.summary()
    assert [axes.get_title(loc="left") for axes in results.plot("meetings").axes] == ["mean_score", "cooperation_rate"]


def test_a_sweep_has_each_runs_census(simulation):
    world = simulation({"walker": 1})
    swept = playchain.sweep(world, {"agents.walker.count": [1, 3]}, engine="python", workers=1).summary
    assert swept["final_count.walker"].tolist() == swept.final_count.tolist() == [1, 3]
    alone = playchain.run(world, engine="python", seed=int(swept.seed[1]), **{"agents.walker.count": 3})
    assert swept["settled_luck.walker"][1] == alone.metrics["settled_luck.walker"]


@pytest.mark.parametrize("simulation", ["schelling", "wolf_sheep", "flocking"])
def test_rows_that_are_made_when_read_are_those_of_their_own_step(simulation):
    whole = playchain.run(simulation, steps=6)
    for steps in (2, 5):
        short = playchain.run(simulation, steps=steps)
        for name in short.table_names:
            early, late = short.table(name), whole.table(name)
            assert len(early) and early.equals(late[late.step <= steps])
