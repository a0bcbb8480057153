"""A copy or a pickle carries on with the same bits as its original, in this process or in another."""

import copy
import pickle
import shutil
import subprocess
import sys
import threading

import mesa
import numpy as np
import pandas as pd
import pytest
from mesa.discrete_space import OrthogonalMooreGrid

import playchain
from playchain import InputError, Simulation
from playchain.base.tables import to_frame

MIXED = {"q_learner": 3, "tit_for_tat": 2, "random": 2}
SHORT = {"episode_length": 6, "noise": 0.1, "seed": 5}
SIMULATIONS = {
    "duel": {"agents": ["q_learner", "random"], "globals": {**SHORT, "episodes": 8}},
    "self_play": {"agents": ["q_learner", "self"], "globals": {**SHORT, "episodes": 8}},
    "board": {"game": "tictactoe", "agents": ["q_learner", "random"], "globals": {"episodes": 8}},
    "fixation": {
        "schedule": "fixation",
        "agents": ["q_learner", "random"],
        "globals": {**SHORT, "trials": 4, "population_size": 3},
    },
    **{
        schedule: {"schedule": schedule, "agents": MIXED, "globals": {**SHORT, "steps": 6, **more}}
        for schedule, more in {
            "round_robin": {"tables": "per_opponent"},
            "random_pairing": {},
            "moran": {"tables": "per_opponent", "mutation": 0.3},
            "replicator": {"sampled_matches": 2},
            "spatial": {"grid_width": 3, "grid_height": 3},
        }.items()
    },
}
WAYS = pytest.mark.parametrize(
    "copied", [copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))], ids=["copy", "pickle"]
)
COUNTER = """
    from playchain import behavior

    class Tally:
        def __init__(self, me, game):
            self.rounds = 0

    @behavior(resources={"tally": Tally})
    def every_third(me, ctx):
        me.tally.rounds += 1
        me.move = int(me.tally.rounds % 3 == 0)
"""


def ending(model):
    model.run()
    tables = {name: to_frame(table).to_csv() for name, table in model.driver.world.drain().items()}
    return (
        tables,
        model.steps,
        [(agent.name, agent.total_score, np.asarray(getattr(agent, "q", 0)).tolist()) for agent in model.agents],
    )


@WAYS
@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_copy_ends_as_its_original_does(name, copied):
    model, untouched = (Simulation(SIMULATIONS[name], engine="python") for _ in range(2))
    model.run(2)
    assert ending(copied(model)) == ending(model) == ending(untouched)


@WAYS
def test_a_copy_keeps_what_was_changed_by_hand(copied):
    @playchain.behavior(globals={"spite": 0.5})
    def spiteful(me, ctx):
        me.move = 1 if me.chance(me.spite) else me.move

    model = Simulation(SIMULATIONS["round_robin"], engine="python")
    model.step()
    model.agent("random_2").remove()
    model.agent("tit_for_tat_2").attach(spiteful)
    model.agent("tit_for_tat_2").spite = 0.9
    model.agent("q_learner_2").nickname = "Q"
    model.update(learning_rate=0.9)
    other = copied(model)
    assert other.agent("q_learner_2").nickname == "Q"
    assert mesa.Agent(other).unique_id == mesa.Agent(model).unique_id == 8
    for each in (model, other):
        each.agents.select(lambda agent: agent.unique_id == 8).do("remove")
        each.update(noise=0.3)
    assert ending(other) == ending(model)


@WAYS
@pytest.mark.parametrize("name", ["duel", "board"])
def test_a_copy_made_within_an_episode_finishes_it(name, copied):
    model = Simulation(SIMULATIONS[name], engine="python")
    past = model.next_episode()
    past.finish()
    episode = model.next_episode()
    episode.advance(), episode.advance(), episode.advance()
    other, other_episode, other_past = copied((model, episode, past))
    assert other_episode is other.next_episode()
    assert other_past.rounds == past.rounds
    other_episode.finish()
    assert (other.steps, model.steps, len(episode.rounds)) == (2, 1, 3)
    assert ending(other) == ending(model)


@WAYS
@pytest.mark.parametrize("given", [False, True])
def test_a_copy_has_a_grid_of_its_own(given, copied):
    space = {"space": OrthogonalMooreGrid((3, 3), random=mesa.Model(rng=0).random)} if given else {}
    model = Simulation(SIMULATIONS["spatial"], engine="python", **space)
    early = copied(model)
    model.grid[0, 0].agents[0].cell = model.grid[2, 1]
    other = copied(model)
    for each in (early, other, model):
        assert [cell.agents for cell in each.grid.all_cells] == [
            [agent] for agent in sorted(each.agents, key=lambda agent: agent.pos)
        ]
        assert all(agent.cell is each.grid[agent.pos] for agent in each.agents)
    assert ending(other) == ending(model)


@WAYS
def test_a_search_is_grown_again_within_a_game(copied):
    model = Simulation({"game": "tictactoe", "agents": ["hex_uct", "random"]}, simulations=5, seconds=0, episodes=6)
    model.step()
    model.next_episode().advance()
    assert ending(copied(model)) == ending(model)


@pytest.mark.slow
def test_pickles_carry_on_in_another_process_without_the_workspace(write, folder):
    @playchain.behavior
    def from_a_cell(me, ctx):
        me.move = me.pick(2)

    write("lab/behaviors/counter.py", COUNTER)
    write(
        "lab/schedules/first_two.py",
        """
        from playchain import Schedule

        class FirstTwo(Schedule):
            def step(self):
                self.world.record_episodes(self.world.play([(0, 1)]))
        """,
    )
    own = {"schedule": "first_two", "agents": ["q_learner", "every_third"], "globals": {**SHORT, "steps": 5}}
    models = [Simulation(SIMULATIONS[name]) for name in ("self_play", "board", "moran")]
    models += [Simulation(own, workspace="lab"), Simulation(opponent="from_a_cell", episodes=5, engine="python")]
    for model in models:
        model.run(2)
    for model in (models[0], models[1], models[4]):
        model.next_episode().advance()
    (folder / "models").write_bytes(pickle.dumps(models))
    shutil.rmtree(folder / "lab")
    script = """if True:
        import pickle, sys
        models = pickle.load(open("models", "rb"))
        for model in models:
            model.update(threads=1)
            model.run()
        pickle.dump(models, open("models", "wb"))
    """
    subprocess.run([sys.executable, "-c", script], check=True)
    returned = pickle.loads((folder / "models").read_bytes())
    assert not any(model.running for model in returned)
    assert list(map(ending, returned)) == list(map(ending, models))


@pytest.mark.parametrize("name", ["self_play", "board", "moran"])
def test_a_pickle_holds_no_address(name):
    """Two models lie at different addresses, so their pickles would differ."""
    plan = Simulation(SIMULATIONS[name], engine="python").driver.plan
    models = [Simulation(plan, engine="python") for _ in range(2)]
    for model in models:
        model.run(3)
        model.start_episode(*list(model.agents)[:2]).advance()
        model.driver._steps_in_a_slice = 1
    assert pickle.dumps(models[0].driver) == pickle.dumps(models[1].driver)


def test_an_edit_since_does_not_reach_a_pickle(write):
    write("behaviors/counter.py", COUNTER)
    model = Simulation(agents=["every_third", "cooperator"], episode_length=2, episodes=3, engine="python")
    model.step()
    pickled = pickle.dumps(model)
    write("behaviors/counter.py", COUNTER.replace("% 3", "% 1"))
    other = pickle.loads(pickled)
    other.run()
    assert other.episodes.reward[::2].tolist() == [3 + 3, 5 + 3, 3 + 5]


def test_a_resource_that_cannot_be_copied_is_named():
    @playchain.behavior(resources={"lock": lambda me, game: threading.Lock()})
    def locked(me, ctx):
        me.move = 0

    model = Simulation(agents=[locked], engine="python")
    model.step()
    with pytest.raises(InputError, match=r"cannot be copied.*lock"):
        copy.deepcopy(model)


def test_another_version_refuses_a_pickle(monkeypatch):
    pickled = pickle.dumps(Simulation(engine="python"))
    monkeypatch.setattr("playchain.workspace.parcel.__version__", "99")
    with pytest.raises(InputError, match="only that version opens it"):
        pickle.loads(pickled)


def test_the_collector_is_copied_too():
    model = Simulation(engine="python", episode_length=3)
    model.step()
    other = copy.deepcopy(model)
    for each in (model, other):
        each.step()
    frames = [each.datacollector.get_model_vars_dataframe() for each in (model, other)]
    pd.testing.assert_frame_equal(*frames)
    assert len(frames[0]) == 3
