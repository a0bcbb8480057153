import copy
import os
import subprocess
import sys
import time
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import playchain
from playchain import Field, Simulation, behavior
from playchain.chain import order
from playchain.driver import Driver
from playchain.episodes import specialising
from playchain.episodes.passes import ARENA
from playchain.episodes.specialising import Specialiser
from playchain.errors import InputError
from playchain.native import Callback, call, kernels
from playchain.native.tier import orders
from playchain.workspace.plan import make_plan

FIELD = ["tit_for_tat", "grudger", "random", "generous_tit_for_tat", "zd_extort2", "gradual", "q_learner"]
slow = pytest.mark.slow


@pytest.fixture
def tier(monkeypatch):
    return lambda mode: monkeypatch.setenv(specialising.VARIABLE, mode)


@pytest.fixture
def offers(monkeypatch):
    """Counts the episodes that a specialised loop took, and those that it left."""
    counts, kept, install = Counter(), [], Specialiser._install_loop

    def install_counted(self, roles, address):
        def offer(arena, begin, key):
            counts["taken" if (played := call(address, arena, begin, key)) else "left"] += 1
            return played

        kept.append(Callback(offer, (ARENA, int, int)))
        install(self, roles, kept[-1].address)

    monkeypatch.setattr(Specialiser, "_install_loop", install_counted)
    return counts


def bits(driver):
    tables = {
        (name, column): getattr(values, "codes", values).tobytes()
        for name, table in driver.world.tables().items()
        for column, values in table.items()
        if column != "seconds"
    }
    return tables | {name: value.tobytes() for name, value in driver.state().items()}


def played(simulation, settings):
    driver = Driver(make_plan(simulation, settings))
    driver.take_long_slices()
    for _ in driver.slices():
        pass
    return driver


@pytest.mark.parametrize(
    ("simulation", "settings"),
    [
        ("ipd_q", {"episodes": 300}),
        ("tictactoe_q", {"episodes": 2000}),
        ("ipd_tournament", {"agents": FIELD, "noise": 0.05, "repetitions": 2}),
        ("collusion", {"repetitions": 2, "epsilon_decay": 0.001, "stop_when_stable": 500}),
        *(
            pytest.param(*case, marks=slow)
            for case in [
                ("ipd_q", {"episodes": 99, "noise": 0.1, "end_probability": 0.03, "side": "alternate", "lookback": 3}),
                ("ipd_q", {"episodes": 99, "opponent": "self", "warm_up": "learned", "decay_per": "round"}),
                ("ipd_q", {"episodes": 99, "opponent": ["grudger", "random", "q_learner"], "episode_length": 5}),
                ("ipd_q", {"episodes": 1, "episode_length": 1_500_000}),
                ("rock_paper_scissors_q", {"episodes": 99, "noise": 0.1}),
                ("ipd_annealing", {"episodes": 99}),
                ("tictactoe_q", {"episodes": 999, "use_symmetry": True, "side": "alternate", "opponent": "self"}),
                ("hex_4x4", {"episodes": 999}),
                ("ipd_tournament", {"agents": FIELD[:-1], "noise": 0.05, "repetitions": 50, "threads": 2}),
                ("ipd_tournament", {"agents": FIELD, "tables": "per_opponent", "steps": 3, "self_play": True}),
                ("ipd_tournament", {"repetitions": 1}),
                ("ipd_moran", {"steps": 30, "repetitions": 2, "noise": 0.02}),
                ("ipd_spatial", {"steps": 3, "grid_width": 12, "grid_height": 12, "noise": 0.02}),
                ("public_goods", {"steps": 20, "noise": 0.05}),
                ("collusion", {"players": 3, "prices": 6, "repetitions": 1, "episode_length": 9999}),
            ]
        ),
    ],
)
def test_both_tiers_give_the_same_bits(tier, offers, caplog, simulation, settings):
    tier("never")
    first = bits(played(simulation, settings))
    assert not offers
    tier("always")
    assert bits(played(simulation, settings)) == first
    assert offers["taken"]
    assert not offers["left"]
    assert "first speed" not in caplog.text


@pytest.mark.parametrize(
    "simulation",
    [
        "schelling",
        *(pytest.param(name, marks=slow) for name in ("wolf_sheep", "flocking", "gridworld", "partner_choice")),
    ],
)
def test_both_tiers_give_the_same_bits_in_a_world(tier, simulation):
    tier("never")
    first = bits(played(simulation, {"steps": 12}))
    tier("always")
    driver = played(simulation, {"steps": 12})
    assert bits(driver) == first
    worldly = [item for item in driver.world.population.blueprints if item.kind.is_worldly]
    assert worldly
    assert all(item.record.step != item.compiled_step for item in worldly)


def test_a_step_pass_takes_the_quick_way_only_while_its_settings_hold(tier, monkeypatch):
    @behavior(on="step", fields={"total": Field(0, lifetime="agent")}, globals={"stride": 3})
    def counter(me, ctx):
        me.total += me.stride ^ 770_001

    def marked(symbol, code_of=kernels.code_of):
        """The copy gets another number, which shows when it has run."""
        text = zlib.decompress(code_of(symbol).ir)
        assert b"770001" in text
        return replace(code_of(symbol), ir=zlib.compress(text.replace(b"770001", b"0")), portable=False)

    tier("always")
    monkeypatch.setattr(kernels, "code_of", marked)
    driver = Driver(make_plan({"schedule": "activation", "agents": [{"chain": [counter], "count": 2}]}))
    driver.set_global(1, "stride", 4)
    driver.run(1)
    assert [driver.world.population.me(each).total for each in range(2)] == [3, 4 ^ 770_001]


@pytest.mark.parametrize(
    ("change", "is_left"),
    [
        (lambda driver: driver.set_global(0, "mode", "play"), True),
        (lambda driver: driver.set_global(0, "learning_rate_decay", 0.01), True),
        (lambda driver: driver.set_global(0, "discount_factor", 0.5), False),
        pytest.param(lambda driver: driver.set_chain(1, ["grudger"]), False, marks=slow),
        pytest.param(
            lambda driver: driver.adopt(make_plan("ipd_q", {"noise": 0.2, "learning": False})), False, marks=slow
        ),
    ],
)
def test_a_change_under_a_running_model_is_followed(tier, offers, change, is_left):
    def changed_halfway(mode):
        tier(mode)
        driver = Driver(make_plan("ipd_q"))
        driver.run(50)
        change(driver)
        driver.run(30)
        return bits(driver)

    assert changed_halfway("always") == changed_halfway("never")
    assert offers == ({"taken": 50, "left": 30} if is_left else {"taken": 80})


def test_a_behavior_that_changes_its_chain_or_fails_does_so_as_in_python(tier):
    @behavior(fields={"calls": Field(0, lifetime="agent")})
    def spoiler(me, ctx):
        me.calls += 1
        me.move = 1 - me.move + 0 // int(ctx.episode < 3 or ctx.round < 33)

    @behavior(attaches=("spoiler",))
    def moody(me, ctx):
        me.move = 0
        if me.chance(0.3):
            me.attach("spoiler")
        elif me.chance(0.3):
            me.detach("spoiler")

    def ending(engine):
        driver = Driver(make_plan({"agents": [{"chain": [moody, spoiler]}, "tit_for_tat"]}, {"seed": 1}), engine)
        with pytest.raises(InputError, match=r'"spoiler" failed .* episode 3, round \d\d: ZeroDivision') as failure:
            driver.run(9)
        return str(failure.value), driver.world.population.me(0).calls, driver.world.arena.history(0).tolist()

    tier("always")
    assert ending("compiled") == ending("python")


def test_a_copy_carries_on_with_the_same_bits(tier):
    tier("always")
    model = Simulation("ipd_q")
    model.run(20)
    twin = copy.deepcopy(model)
    for each in (model, twin):
        each.run(20)
    assert np.array_equal(model.agent("q_learner").q, twin.agent("q_learner").q)


@pytest.fixture
def newcomer(monkeypatch, folder):
    """As a process that has played nothing, with an empty cache for the second tier."""
    playchain.run(episodes=1)
    monkeypatch.setenv("PLAYCHAIN_CACHE", str(folder))
    monkeypatch.delenv(specialising.VARIABLE, raising=False)
    monkeypatch.setattr(orders.Order, "_placed", {})
    monkeypatch.setattr(orders.Order, "_not_repaid", set())
    monkeypatch.setattr(Specialiser, "_played_by_all", 0.0)


def test_a_short_run_compiles_nothing_more(newcomer, monkeypatch):
    compiled = []
    monkeypatch.setattr(orders.Order, "_compile", compiled.append)
    playchain.run(episodes=100)
    assert not compiled


def test_compiling_that_is_never_repaid_grows_rare(newcomer, monkeypatch):
    compiled = []
    monkeypatch.setattr(orders.Order, "_compile", lambda order: compiled.append(order))
    monkeypatch.setattr(orders.Order, "_worker", None)
    for number in range(1000):
        orders.Order.of({"symbol": str(number)}).earn(1.5)
        orders.Order._worker.join()
    assert len(compiled) == 3
    assert len(orders.Order._placed) < 1000


def play_until(driver, condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        driver.run_slice(2000)
        driver.world.drain()
    assert condition()


def test_a_long_run_moves_up_by_itself_and_the_next_finds_the_code_in_the_cache(newcomer, folder, monkeypatch):
    plan = make_plan("ipd_q", {"episodes": 10**9, "lookback": 4})
    driver = Driver(plan)
    play_until(driver, lambda: driver.world.arena.record.specialised)
    assert len(list(folder.glob("playchain_tier_*"))) == 1
    monkeypatch.setattr(orders.Order, "_placed", {})
    monkeypatch.setattr(orders.Order, "_compile", pytest.fail)
    again = Driver(plan)
    again.run(1)
    assert again.world.arena.record.specialised


def test_a_failure_to_compile_costs_only_speed(newcomer, monkeypatch, caplog):
    monkeypatch.setattr(orders, "_SERVE", "raise SystemExit('no room')")
    driver = Driver(make_plan("ipd_q", {"episodes": 10**9, "lookback": 4}))
    play_until(driver, lambda: "keeps its first speed" in caplog.text)
    assert "(no room)" in caplog.text
    assert not driver.world.arena.record.specialised


@slow
def test_a_new_process_plays_the_cached_code():
    line = "import playchain; print(playchain.run(episodes=200, lookback=3).episodes.reward.tolist())"
    outputs = {
        subprocess.check_output([sys.executable, "-c", line], env=os.environ | {specialising.VARIABLE: mode})
        for mode in ("never", "always", "always")
    }
    assert len(outputs) == 1


def test_an_unknown_mode_is_refused(tier):
    tier("allways")
    with pytest.raises(InputError, match=r'must be auto, always or never, not "allways"\. Did you mean "always"'):
        playchain.run()


@pytest.mark.parametrize("length", range(order.MAX_BEHAVIORS + 1))
def test_a_behavior_is_found_at_its_place_in_a_chain(length):
    codes = np.random.default_rng(length).permutation(range(1, order.MAX_BEHAVIORS + 1))[:length].tolist()
    expected = [length, *(codes.index(code) if code in codes else -1 for code in range(1, order.MAX_BEHAVIORS + 1))]
    for place_of in (order.place_of, kernels.Kernel(lambda chain, code: order.place_of(chain, code))):
        assert [place_of(order.packed(codes), code) for code in range(order.MAX_BEHAVIORS + 1)] == expected
