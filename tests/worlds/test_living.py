"""What holds of any world, whatever its agents do."""

import copy
import json
import pickle
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import playchain
from playchain import Field, behavior

ORDERS = ("random", "fixed", "by_type", "synchronous")
FIELDS = ("tag", "wealth", "seen", "seen_ids", "reached", "heard", "births", "digest", "offset")
quick = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)

grids = st.fixed_dictionaries(
    {
        "grid_width": st.integers(2, 7),
        "grid_height": st.integers(2, 7),
        "torus": st.booleans(),
        "neighbourhood": st.sampled_from(["moore", "von_neumann"]),
        "capacity": st.sampled_from([0, 1, 2]),
    }
)
graphs = st.builds(
    lambda seed, capacity: {"space": nx.gnm_random_graph(14, 16, seed), "capacity": capacity, "on_axes": False},
    st.integers(0, 99),
    st.sampled_from([0, 1, 3]),
)
planes = st.builds(
    lambda width, height, torus: {"space": {"continuous": [width, height]}, "torus": torus, "on_places": False},
    st.sampled_from([0.5, 3.0, 9.5, 40.0]),
    st.sampled_from([2.5, 7.0]),
    st.booleans(),
)
SPACES = {
    "grid": {"grid_width": 6, "grid_height": 5, "capacity": 2},
    "graph": {"space": {"graph": "ring", "nodes": 20}, "capacity": 1, "on_axes": False},
    "continuous": {"space": {"continuous": [6, 5]}, "on_places": False},
    "none": {"space": "none", "on_places": False},
}


def everything(driver):
    living = driver.schedule.living
    arrays = [living.ids, living.places, living.positions, *map(living.values, FIELDS)]
    return [array.tobytes() for array in arrays]


def offsets(first, second, sides, torus):
    apart = np.abs(np.asarray(first, dtype=float) - second)
    return np.minimum(apart, sides - apart) if torus else apart


def distance_in(space):
    """Between two places or points, worked out from the settings alone."""
    if isinstance(space.get("space"), nx.Graph):
        lengths = dict(nx.all_pairs_shortest_path_length(space["space"]))
        return lambda first, second: lengths[first].get(second, np.inf)
    if "space" in space:
        return lambda first, second: np.hypot(*offsets(first, second, space["space"]["continuous"], space["torus"]))
    sides, combine = (space["grid_width"], space["grid_height"]), max if space["neighbourhood"] == "moore" else sum
    return lambda first, second: combine(
        offsets(divmod(first, sides[1]), divmod(second, sides[1]), sides, space["torus"])
    )


@pytest.mark.parametrize("spaces", [grids, graphs, planes], ids=["grid", "graph", "continuous"])
@quick
@given(data=st.data(), radius=st.sampled_from([0, 1, 1.5, 2, 3, 1e9]), order=st.sampled_from(ORDERS))
def test_neighbours_are_those_that_brute_force_finds(world, spaces, data, radius, order):
    space, seed = data.draw(spaces), data.draw(st.integers(0, 999))
    acts = {"activation": order, "gives": order != "synchronous", "fertility": 0.5}
    driver = world({"restless": 4}, seed=seed, radius=radius, **acts, **space)
    living, distance, ever = driver.schedule.living, distance_in(space), {}
    for _ in range(8):
        driver.run(2)
        ids, places = living.ids, living.places
        where = living.positions if "on_places" in space else places
        for row, here in enumerate(where):
            near = [other for other, there in enumerate(where) if other != row and distance(here, there) <= radius]
            assert living.values("seen")[row] == len(near)
            assert living.values("seen_ids")[row] == ((ids[near] + 1) ** 2).sum()
            if "on_axes" not in space:
                sides = space["space"]["continuous"] if "space" in space else living.space.shape
                apart = offsets(living.positions[near], living.positions[row], np.array(sides), space["torus"])
                assert living.values("offset")[row] == pytest.approx((apart @ [1, 100]).sum())
            if "on_places" not in space:
                reach = [
                    place for place in range(living.space.size) if place != here and distance(here, place) <= radius
                ]
                assert living.values("reached")[row] == sum((place + 1) ** 2 for place in reach)
        assert not space.get("capacity") or max(Counter(places).values(), default=0) <= space["capacity"]
        assert (np.diff(ids) > 0).all()
        assert all(new > max(ever, default=-1) for new in set(ids) - ever.keys()), "an id came back"
        assert not {gone for gone, alive in ever.items() if not alive} & set(ids)
        ever = dict.fromkeys(ever, False) | dict.fromkeys(ids, True)
        assert driver.world.table("census")["count"][-1] == len(ids)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("space", SPACES)
def test_both_engines_give_the_same_bits_even_when_python_takes_over_a_call(world, space, order):
    given = {"activation": order, "gives": order != "synchronous", "stumbles": 0.3, **SPACES[space]}
    compiled, python = (world({"restless": 12}, engine, **given) for engine in ("compiled", "python"))
    for driver in (compiled, python):
        driver.run(9)
    assert sum(compiled.world.population.blueprints[0].handed_over.values()) > 3
    assert compiled.schedule.living.ids.max() > 12 > np.isin(np.arange(12), compiled.schedule.living.ids).sum()
    assert everything(compiled) == everything(python)


@pytest.mark.parametrize("order", ORDERS)
def test_every_message_to_a_living_agent_arrives_once(world, order):
    sent, heard, acted = [], [], set()

    @behavior(on="step", fields={"letters": Field(0, public=True)})
    def correspondent(me, ctx):
        acted.add((ctx.step, me.id))
        heard.extend((ctx.step, me.id, item.sender.id, item.topic, item.value) for item in ctx.inbox)
        for _ in range(me.pick(4)):
            if other := ctx.anyone():
                sent.append((ctx.step + 1, other.id, me.id, len(sent), len(sent) / 2))
                me.send(other, sent[-1][-1], topic=sent[-1][-2])
        if me.chance(0.3):
            me.spawn()
        if me.chance(0.25):
            me.die()

    world({"correspondent": 10}, "python", space="none", activation=order).run(15)
    expected = [message for message in sent if message[:2] in acted]
    assert 100 < len(expected) < len(sent)
    assert sorted(heard) == sorted(expected)


@pytest.mark.parametrize("space", SPACES)
def test_a_checkpoint_a_copy_and_a_pickle_carry_on_with_messages_in_flight(world, space):
    given = {"activation": "synchronous", "gives": False, **SPACES[space]}
    driver, resumed = world({"restless": 12}, **given), world({"restless": 12}, **given)
    driver.run(5)
    resumed.run(2)
    resumed.restore(driver.state())
    others = [resumed, copy.deepcopy(driver), pickle.loads(pickle.dumps(driver))]
    heard = driver.schedule.living.values("heard").sum()
    driver.run(1)
    assert driver.schedule.living.values("heard").sum() > heard
    driver.run(6)
    for other in others:
        other.run(7)
        assert everything(other) == everything(driver)


@pytest.mark.parametrize("space", SPACES)
def test_slices_and_earlier_repetitions_change_nothing(world, space):
    whole, by_step = (world({"restless": 12}, **SPACES[space]) for _ in range(2))
    whole.restart(1)
    whole.schedule.run(10)
    by_step.run(7)
    first = everything(by_step)
    by_step.restart(1)
    for step in range(10):
        by_step.run(1)
        assert step != 6 or everything(by_step) != first
    assert everything(by_step) == everything(whole)


@pytest.mark.parametrize("order", ["fixed", "synchronous"])
def test_agents_stepped_one_at_a_time_do_what_the_schedule_would(world, order):
    given = {"activation": order, "gives": order == "fixed", "grid_width": 9, "grid_height": 9, "fertility": 0.0}
    driver, by_hand = world({"restless": 20}, **given), world({"restless": 20}, **given)
    driver.run(1)
    slots = by_hand.schedule.living.slots.tolist()
    for slot in slots[:10]:
        by_hand.schedule.activate(slot)
    by_hand = copy.deepcopy(by_hand)
    by_hand.run(1)
    assert everything(by_hand)[:3] == everything(driver)[:3]
    assert by_hand.world.step == 1


KILLED_AFTER_THREE_CHECKPOINTS = """
import json, sys
from pathlib import Path

import psutil

from playchain import driver
from playchain.storage import recorder
from playchain.storage.running import run_into_folder
from playchain.workspace.plan import make_plan

driver.SLICE_SECONDS, recorder.MAX_ROWS_HELD = 0.0, -1
kills = iter([False, False, True])
plan = make_plan(json.loads(sys.argv[1]))
run_into_folder(plan, Path("broken"), "python", lambda share: next(kills) and psutil.Process().kill())
"""


def test_a_world_killed_with_messages_in_flight_resumes_to_the_unbroken_result(world):
    simulation = {"schedule": "activation", "agents": {"restless": 12}}
    simulation["globals"] = {"grid_width": 5, "grid_height": 5, "steps": 12, "repetitions": 2}
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_THREE_CHECKPOINTS, json.dumps(simulation)])
    assert killed.returncode not in (0, 1)
    with np.load("broken/checkpoint/state.npz") as state:
        assert len(state["schedule.recipients"]) > 0
    resumed, whole = playchain.run(out="broken", resume=True), playchain.run(simulation)
    for name in ("census", "positions"):
        assert_frame_equal(resumed.table(name), whole.table(name), check_exact=True, check_categorical=False)
