"""Small versions of the bundled models, against Mesa's models of the same rules and against figures worked out here."""

import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from mesa.examples import Schelling as MesasOwnSchelling

import playchain
from playchain import Simulation

ROOT = Path(__file__).parent.parent.parent
PEERS = runpy.run_path(str(ROOT / "benchmarks" / "mesa_worlds.py"))


def census(results, agent):
    return results.table("census").query("agent == @agent")


@pytest.mark.parametrize(("name", "most"), [("schelling", 25), ("flocking", 40), ("wolf_sheep", 60)])
def test_a_model_is_short(name, most):
    files = ROOT / "behaviors" / f"{name}.py", ROOT / "simulations" / f"{name}.yaml"
    assert sum(len(file.read_text().splitlines()) for file in files) <= most


def test_schelling_segregates_as_mesas_own_example_does():
    def alike(agents, group):
        around = [[group(other) == group(agent) for other in agent.cell.neighborhood.agents] for agent in agents]
        return np.mean([np.mean(same) for same in around if same])

    ours = Simulation("schelling", engine="python", grid_width=20, grid_height=20, agents={"schelling": 320})
    mesas = MesasOwnSchelling(seed=1)
    before = alike(ours.agents, lambda agent: agent.group)
    for _ in range(12):
        ours.step(), mesas.step()
    after = alike(ours.agents, lambda agent: agent.group)
    assert before == pytest.approx(0.5, abs=0.05)
    assert after == pytest.approx(alike(mesas.agents, lambda agent: agent.type), abs=0.08) and after > 0.72
    assert ours.table("census").alike.iloc[-1] == pytest.approx(after, abs=0.03)


@pytest.mark.parametrize("peer", ["Bird", "ArrayBird"])
def test_birds_fly_exactly_as_in_mesa(peer):
    mesas = PEERS["Flocking"](12, 25, 4, bird=PEERS[peer])
    ours = Simulation(
        "flocking", engine="python", agents={"bird": 25}, space={"continuous": [12, 12]}, sight=4, activation="fixed"
    )

    def position(bird):
        return tuple(getattr(bird, "position", bird.pos))

    for bird, model in zip(ours.agents, mesas.agents, strict=True):
        bird.pos, (bird.vx, bird.vy) = position(model), model.velocity.tolist()
    for _ in range(8):
        ours.step(), mesas.agents.do("step")
    assert np.allclose(ours.agents.get("pos"), list(map(position, mesas.agents)))


def test_wolves_and_sheep_rise_and_fall_as_in_mesa():
    small = {"grid_width": 25, "grid_height": 25, "agents": {"sheep": 60, "wolf": 40, "meadow": 1}, "regrowth": 20}
    results = playchain.run(
        "wolf_sheep", engine="python", **small, sheep_fertility=0.2, wolf_fertility=0.1, steps=12, repetitions=5
    )
    peers = [PEERS["WolfSheep"](25, (60, 40), (0.2, 0.1), 20, seed) for seed in range(20)]
    for peer in peers:
        for _ in range(12):
            peer.step()
    expected = np.mean([peer.census for peer in peers], axis=0)
    for agent, counts in zip(("sheep", "wolf"), expected.T, strict=True):
        assert census(results, agent).groupby("step")["count"].mean().tolist() == pytest.approx(counts, rel=0.2)


@pytest.mark.slow
def test_most_settlers_become_ethnocentric():
    """Hammond and Axelrod have 76% and 74%. One run strays from those by about 4 and 2 points."""
    late = census(playchain.run("ethnocentrism", engine="compiled", snapshots=0), "settler").query("step > 1900")
    assert late.ethnocentric.mean() == pytest.approx(0.76, abs=0.1)
    assert late.gifts.sum() / late.acts.sum() == pytest.approx(0.74, abs=0.06)


def test_in_the_donation_game_only_the_first_side_gives():
    def scores(*agents):
        return playchain.match(*agents, game="donation", rounds=2, benefit=3, cost=1, engine="python").scores

    assert scores("cooperator", "defector") == scores("cooperator", "cooperator") == (-2, 6)
    assert scores("defector", "cooperator") == (0, 0)


@pytest.mark.parametrize(("threshold", "gifts"), [(-5, 125), (0, 125), (1, 0), (6, 0)])
def test_a_generation_of_image_scoring(threshold, gifts):
    """All images start at 0, so with one threshold for all, either every donor gives or none does."""
    model = Simulation("image_scoring", engine="python")
    players = model.agents.select(lambda agent: agent.name == "player")
    assert set(players.get("threshold")) == set(range(-5, 7))
    players.set("threshold", threshold)
    model.step()
    assert sum(players.get("fitness")) == pytest.approx(125 * 0.2 + gifts * 0.9)
    assert players.get("image") == [min(turns, 5) * (1 if gifts else -1) for turns in players.get("turns")]
    assert not model.running


def test_image_scoring_picks_parents_by_fitness():
    model = Simulation("image_scoring", engine="python", meetings=0, **{"agents.player.count": 900})
    for number, player in enumerate(players := model.agents.select(lambda agent: agent.name == "player")):
        player.threshold, player.fitness = number % 3, (0.0, 1.0, 3.0)[number % 3]
    model.step()
    assert np.bincount(players.get("threshold")) == pytest.approx([0, 225, 675], rel=0.15)


@pytest.mark.slow
def test_threshold_0_wins_far_more_often_than_the_thresholds_beside_it():
    """In 10,000 runs of a plain loop, 0 won 14%, -1 won 8% and 1 won 1%. Its lead over 6 needs that many to show."""
    results = playchain.run("image_scoring", engine="compiled", repetitions=150, snapshots=0)
    wins = census(results, "player").groupby("repetition").threshold.last().value_counts(normalize=True)
    assert wins[0] == pytest.approx(0.14, abs=0.06) and wins.get(1, 0) < 0.04 and wins[wins.index < -1].max() < wins[0]


@pytest.mark.slow
def test_learners_that_choose_partners_cooperate_more():
    results = playchain.run("partner_choice", engine="compiled", repetitions=2, snapshots=0)
    late = results.table("meetings").query("step > 37_500").groupby("agent", observed=True)
    assert late.episodes.mean().tolist() == [40, 40]
    rates = late.cooperation_rate.mean()
    assert rates["choosing"] > rates["paired_at_random"] + 0.05


def test_the_explorers_greedy_path_is_a_shortest_one():
    obstacles, goal = [(1, 0), (1, 1), (3, 2)], (3, 0)
    small = {"grid_width": 4, "grid_height": 4, "home": [0, 0], "goal": goal, "obstacles": np.ravel(obstacles)}
    results = playchain.run("gridworld", engine="python", **small, steps=1500, epsilon_decay=0.1, most_moves=20)
    cells = nx.grid_2d_graph(4, 4)
    cells.remove_nodes_from(obstacles)
    length, path = nx.shortest_path_length(cells, (0, 0), goal), [(0, 0)]
    while path[-1] != goal and len(path) <= length:
        x, y = path[-1]
        dx, dy = ((1, 0), (0, 1), (-1, 0), (0, -1))[results.q_tables["explorer"].values[4 * x + y].argmax()]
        path.append((x + dx, y + dy))
    assert path[-1] == goal and nx.is_path(cells, path)
    optimum = 50 - (length - 1)
    assert results.episodes.reward.max() == optimum == results.metrics["final_reward.explorer"]
    assert results.plot("reward_per_episode").axes[0].lines[-1].get_ydata() == [optimum, optimum]


def test_a_map_that_does_not_fit_the_grid_is_refused():
    with pytest.raises(playchain.errors.PlaychainError, match="on the grid"):
        playchain.run("gridworld", engine="python", grid_width=5)
