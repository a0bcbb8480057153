import json
from contextlib import closing

import numpy as np
import pytest
import tictactoe_oracle as oracle
from hypothesis import given, settings
from hypothesis import strategies as st

import playchain
from playchain import InputError, Simulation
from playchain.driver import Driver
from playchain.exact.proof import prove_individual
from playchain.workspace.plan import make_plan


def proofs(simulation, seed, sides):
    with closing(Driver(make_plan(simulation, {"seed": seed}))) as driver:
        for _ in driver.slices():
            driver.world.drain()
        return [prove_individual(driver, 0, side) for side in sides]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_the_default_training_is_near_the_best_possible(seed):
    (proof,) = proofs("tictactoe_q", seed, [1])
    assert proof.win >= 0.91
    assert proof.loss <= 0.003


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_one_training_is_unbeatable_on_both_sides(seed):
    assert [proof.line for proof in proofs("tictactoe_unbeatable", seed, [0, 1])] == [None, None]


def play_line(write, line, side, **globals):
    """A table that favours the line's own moves, each by 1, makes the learner play them."""
    table = {oracle.after(oracle.EMPTY, *line[:turn]): {line[turn]: 1.0} for turn in range(side, len(line), 2)}
    path = write("line.json", json.dumps(table))
    model = Simulation("tictactoe_q", q_table=path, **{"epsilon": 0.0, "play_epsilon": 0.0, **globals})
    episode = model.start_episode(None, "q_learner") if side else model.start_episode("q_learner", None)
    for turn, cell in enumerate(line):
        episode.advance(None if turn % 2 == side else cell)
    assert episode.over
    agent = model.agent("q_learner")
    return agent, [agent.q[int(board, 3), int(next(iter(row)))] for board, row in table.items()]


ON_THE_WAY = 1 + 0.1 * (-0.01 + 0.9 * 1 - 1)


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize(
    ("line", "side", "last_reward"),
    [
        ("03142", 1, -1),
        ("03142", 0, 1),
        ("031485", 1, 1),
        ("031485", 0, -1),
        ("012435768", 1, 0.5),
        ("012435768", 0, 0.5),
    ],
)
def test_each_update_by_hand(write, engine, line, side, last_reward):
    """The first move is learned, the result reaches the last move whoever ends the game, and nothing follows it."""
    _, values = play_line(write, line, side, engine=engine)
    assert values == pytest.approx([ON_THE_WAY] * (len(values) - 1) + [1 + 0.1 * (last_reward - 1)])


def test_the_rewards_are_globals(write):
    _, values = play_line(write, "03142", 1, loss_reward=-5, move_reward=2, learning_rate=1, discount_factor=0)
    assert values == [2, -5]


@pytest.mark.parametrize(
    ("mode", "learns", "epsilon", "explores"),
    [("training", True, (1 - 0.00002) ** 4000, 0.96), ("play", True, 1, 0.3), ("optimized", False, 1, 0.01)],
)
def test_the_three_modes(write, mode, learns, epsilon, explores):
    path = write("centre.json", '{"000000000": {"4": 1000}}')
    model = Simulation("tictactoe_q", mode=mode, side="first", play_epsilon=0.3, q_table=path, learning_rate=1e-6)
    agent, others = model.agent("q_learner"), 0
    before = agent.q.copy()
    for _ in range(4000):
        model.step()
        others += model.driver.world.arena.history(0)[0] != 4
    assert ((agent.q != before).any(), agent.epsilon) == (learns, pytest.approx(epsilon))
    share = explores * 8 / 9
    assert others / 4000 == pytest.approx(share, abs=4 * (share * (1 - share) / 4000) ** 0.5)


@pytest.mark.parametrize("opponent", ["minimax", "self", ["random", "minimax", "self"]], ids=str)
def test_it_learns_from_other_opponents(opponent):
    results = playchain.run("tictactoe_q", opponent=opponent, episodes=60_000, epsilon_decay=0.0002)
    assert set(results.episodes.agent) == {"q_learner", *np.atleast_1d(opponent)}
    assert results.metrics["final_loss_rate"] < 0.02


def test_a_saved_table_continues_as_if_never_stopped_and_can_be_reset():
    whole, first_half = Simulation("tictactoe_q"), Simulation("tictactoe_q")
    whole.run(2000)
    first_half.run(1000)
    agent = first_half.agent("q_learner")
    agent.save_table("half.json")
    agent.reset_table()
    assert (agent.table.size, agent.epsilon, agent.q.any()) == (0, 1.0, False)
    agent.load_table("half.json")
    first_half.run(1000)
    assert np.array_equal(agent.q, whole.agent("q_learner").q)
    assert agent.table.size == whole.agent("q_learner").table.size


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('{"10201002": {"3": 0.4}}', "10201002"),
        ('{"102010023": {"3": 0.4}}', "102010023"),
        ('{"102010020": {"9": 0.4}}', '"9"'),
        ('{"102010020": {"3": "high"}}', "102010020"),
        ('{"102010020": [0.4]}', "102010020"),
    ],
)
def test_a_bad_table_names_the_key_and_changes_nothing(write, text, key):
    agent = Simulation("tictactoe_q").agent("q_learner")
    agent.load_table(write("good.json", '{"102010020": {"3": 0.4}}'))
    with pytest.raises(InputError, match=key):
        agent.load_table(write("bad.json", '{"000010000": {"0": 9}, ' + text[1:]))
    assert (agent.q[int("102010020", 3), 3], np.count_nonzero(agent.q), agent.table.size) == (0.4, 1, 1)


@settings(max_examples=15)
@given(
    seed=st.integers(0, 2**62),
    agent=st.sampled_from(["q_learner", "sarsa_learner"]),
    opponent=st.sampled_from(["random", "self", ["random", "minimax"]]),
    side=st.sampled_from(["first", "second", "alternate"]),
    mode=st.sampled_from(["training", "play", "optimized"]),
    rate=st.floats(0.01, 1),
)
def test_both_engines_agree_bit_for_bit(seed, agent, opponent, side, mode, rate):
    given = {"seed": seed, "opponent": opponent, "side": side, "mode": mode, "learning_rate": rate, "episodes": 40}
    given |= {"agents": [agent], "epsilon_decay": 0.05, "minimax_ties": "random", "minimax_depth": 3}
    python, compiled = (playchain.run("tictactoe_q", engine=engine, **given) for engine in ("python", "compiled"))
    assert python.episodes.equals(compiled.episodes)
    assert python.q_tables[agent].values.tobytes() == compiled.q_tables[agent].values.tobytes()
