import gc
import weakref

import mesa
import pandas as pd
import pytest

import playchain
from playchain import InputError, Simulation


def test_it_is_a_mesa_model_of_mesa_agents():
    model = Simulation("ipd_q", seed=1, lookback=3)
    assert isinstance(model, mesa.Model)
    assert all(isinstance(agent, mesa.Agent) for agent in model.agents)
    assert model.agents.get("name") == ["q_learner", "tit_for_tat"]
    assert model.agents.select(lambda agent: agent.q is not None).get("lookback") == [3]
    assert len(model.agents_by_type[model.agent_types[0]]) == 2


def test_the_model_gives_the_results_of_run():
    model = Simulation(seed=3, episodes=40)
    while model.running:
        model.step()
    assert model.steps == 40
    pd.testing.assert_frame_equal(model.episodes, playchain.run(seed=3, episodes=40).episodes)


def test_steps_go_on_being_counted_after_a_run():
    model = Simulation()
    model.run(10)
    model.step()
    assert model.steps == model.agent("q_learner").episodes_played == getattr(model, "time", 11) == 11


def test_a_data_collector_reads_fields():
    model = Simulation(epsilon_decay=0.5, opponent="grudger")
    collector = mesa.DataCollector(
        model_reporters={"best": lambda model: model.agents.agg("score", max)},
        agent_reporters={"epsilon": "epsilon", "score": "score"},
    )
    for _ in range(3):
        model.step()
        collector.collect(model)
    agents = collector.get_agent_vars_dataframe()
    assert agents.epsilon.dropna().tolist() == [0.5, 0.25, 0.125]
    assert agents.score.tolist() == model.episodes.reward.tolist()
    assert collector.get_model_vars_dataframe().best.tolist() == model.episodes.groupby("episode").reward.max().tolist()


def test_batch_run_works_unchanged():
    rows = mesa.batch_run(
        Simulation, {"lookback": [1, 2], "seed": [4], "episodes": 8}, data_collection_period=1, display_progress=False
    )
    frame = pd.DataFrame(rows)
    for lookback in (1, 2):
        expected = playchain.run(lookback=lookback, seed=4, episodes=8).episodes.reward[::2].tolist()
        assert frame[frame.lookback == lookback].reward.tolist()[1:8] == expected[:7]


def test_a_subclass_step_is_honoured_by_run():
    class Counting(Simulation):
        calls = 0

        def step(self):
            super().step()
            self.calls += 1

    model = Counting()
    model.run(3)
    assert (model.calls, model.steps, len(model.episodes)) == (3, 3, 6)


def test_fields_and_globals_write_as_attributes():
    model = Simulation(opponent="cooperator", lookback=0)
    learner = model.agent("q_learner")
    learner.q, learner.epsilon, learner.learning = [[0, 1]], 0, False
    model.step()
    assert learner.score == 500
    with pytest.raises(InputError, match="epsilon must be a number from 0 to 1"):
        learner.epsilon = 2
    with pytest.raises(InputError, match="needs a new agent"):
        learner.lookback = 3
    with pytest.raises(TypeError, match="whole numbers"):
        learner.steps_trained = 0.5


def test_globals_change_while_it_runs():
    model = Simulation(opponent="cooperator")
    model.run(100)
    learner = model.agent("q_learner")
    table, epsilon = learner.q.copy(), learner.epsilon
    model.update(learning_rate=0, episode_length=7, payoffs={"reward": 2, "temptation": 2})
    assert learner.epsilon == epsilon
    model.step()
    assert learner.score == 14
    assert (learner.q == table).all()
    with pytest.raises(InputError, match="new table"):
        model.update(lookback=3)


def test_a_step_finishes_an_open_episode():
    stepped, whole = Simulation(), Simulation()
    stepped.next_episode().advance()
    stepped.step()
    whole.step()
    assert stepped.steps == 1
    pd.testing.assert_frame_equal(stepped.episodes, whole.episodes)


def test_an_array_stays_readable_after_its_model_has_gone():
    model = Simulation(initial_q=3, lookback=8)
    table, gone = model.agent("q_learner").q, weakref.ref(model)
    model.close()
    del model
    gc.collect()
    assert gone() is None
    assert table.sum() == 3 * 2 * 4**8


def test_a_users_field_named_score_is_the_one_that_is_read():
    @playchain.behavior(fields={"score": 7})
    def scorer(me, ctx):
        me.move = 0

    model = Simulation(agents=[scorer], engine="python")
    model.step()
    assert model.agents.get("score") == [7, 300]
