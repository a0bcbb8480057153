"""Populations that play a game whose seats are not two. The expected values are worked out here, from the formulas."""

import math
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from schedules.test_every_schedule import STEPS, assert_the_same_bits_however_played

import playchain
from playchain import InputError
from playchain.workspace.plan import make_plan

FIXED = {"cooperator": 3, "defector": 2, "loner": 2}
MIXED = {"q_learner": 2, "random": 2, "defector": 3}
GRID = {"grid_width": 4, "grid_height": 3, "mutation": 0.2}
CASES = {
    "random_pairing": ("random_pairing", MIXED, {"end_probability": 0.3}),
    "moran_of_learners": ("moran", MIXED, {"mutation": 0.2}),
    "moran_of_fixed": ("moran", {**FIXED, "random": 1}, {"mutation": 0.2, "order": "death_birth"}),
    "fixation": ("fixation", ["cooperator", "defector"], {"population_size": 4}),
    "replicator_of_learners": ("replicator", MIXED, {"sampled_matches": 3}),
    "replicator_of_fixed": ("replicator", {**FIXED, "random": 1}, {"sampled_matches": 2}),
    "spatial": ("spatial", {**FIXED, "q_learner": 2}, GRID),
    "asynchronous": ("spatial", FIXED, {**GRID, "grid_width": 2, "synchronous": False, "imitation": "fermi"}),
}
UNEQUAL = """
from playchain import Stage, stage_game

@stage_game
def unequal():
    return Stage(players=3, actions=["c", "d"], payoff=lambda moves, seat: 10.0 * seat + moves[seat] - moves.sum() / 2)
"""


def goods(schedule, agents, **settings):
    return {
        "game": "public_goods",
        "schedule": schedule,
        "agents": agents,
        "globals": {"episode_length": 1, **settings},
    }


def payoff(own, others, multiplier=3.0):
    """Each agent is the first letter of its name."""
    taking_part = [each for each in (own, *others) if each != "l"]
    if own == "l" or len(taking_part) == 1:
        return 1.0
    defectors, punishers = taking_part.count("d"), taking_part.count("p")
    share = multiplier * (len(taking_part) - defectors) / len(taking_part)
    return {"c": share - 1, "d": share - punishers, "p": share - 1 - 0.3 * defectors}[own]


def scores_in_step(results, step):
    rows = results.table("shares").query(f"step == {step}")
    return {name[0]: score for name, score in zip(rows.agent, rows.mean_score, strict=True)}


@pytest.mark.parametrize("case", CASES)
def test_the_same_bits_by_engine_by_slice_without_reuse_and_after_a_checkpoint(case):
    schedule, agents, settings = CASES[case]
    length = {"trials" if schedule == "fixation" else "steps": STEPS, "episode_length": 2}
    plan = make_plan(goods(schedule, agents, players=3, loners=True, **length, **settings))
    without_reuse = [plan.changed({"reuse_matches": False})] if "reuse_matches" in plan.settings else []
    assert_the_same_bits_however_played(plan, *without_reuse)


@pytest.mark.parametrize(
    ("players", "size", "multiplier", "strength"), [(5, 12, 3, 0.5), (3, 3, 2, 1), (20, 25, 4, 0.1)]
)
def test_fixation_agrees_with_the_closed_form_over_hypergeometric_groups(players, size, multiplier, strength):
    # Defectors lead by the same amount however many cooperators there are, so the sum is geometric.
    lead = 1 - multiplier / players * (size - players) / (size - 1)
    expected = [(1 - math.exp(strength * gap)) / (1 - math.exp(strength * gap * size)) for gap in (lead, -lead)]
    settings = {"players": players, "population_size": size, "multiplier": multiplier, "selection_strength": strength}
    trials = 300 if players == 20 else 4000
    simulation = goods("fixation", ["cooperator", "defector"], fitness="exponential", trials=trials, **settings)
    table = playchain.run(simulation).table("fixation")
    assert table.exact.tolist() == pytest.approx(expected, rel=1e-9)
    for measured, chance in zip(table.probability, expected, strict=True):
        assert abs(measured - chance) < 3.5 * math.sqrt(chance * (1 - chance) / trials)


def test_exact_fixation_where_payoffs_are_not_linear():
    def mean(own, others):
        return np.mean([payoff(own, group) for group in combinations(others, 4)])

    def chance(invader, resident):
        gaps = [
            mean(resident, invader * count + resident * (7 - count))
            - mean(invader, invader * (count - 1) + resident * (8 - count))
            for count in range(1, 8)
        ]
        return 1 / (1 + np.exp(np.cumsum(gaps)).sum())

    results = playchain.run("public_goods_fixation", population_size=8, selection_strength=1, trials=1)
    table = results.table("fixation")
    expected = [chance(first[0], second[0]) for first, second in zip(table.invader, table.resident, strict=True)]
    assert table.exact.tolist() == pytest.approx(expected, rel=1e-9)
    assert "public_goods in groups of 5" in results.summary()


def test_a_moran_score_is_the_mean_over_every_group():
    counts = {"cooperator": 3, "defector": 4, "loner": 2, "punisher": 1}
    everyone = "".join(name[0] * count for name, count in counts.items())
    expected = {
        own: np.mean([payoff(own, group) for group in combinations(everyone.replace(own, "", 1), 4)]) for own in "cdlp"
    }
    assert scores_in_step(playchain.run("public_goods", agents=counts, steps=1), 1) == pytest.approx(expected)


def test_sampled_groups_give_the_same_means_within_their_error():
    """Five types make too many kinds of group of ten."""
    agents = [{"agent": "cooperator", "name": f"c{number}", "count": 10} for number in range(4)]
    scores = scores_in_step(
        playchain.run(goods("moran", [*agents, {"agent": "defector", "count": 60}], players=10, steps=1)), 1
    )
    assert scores["d"] == pytest.approx(0.3 * 9 * 40 / 99, abs=0.03) and scores["d"] != pytest.approx(0.3 * 9 * 40 / 99)


def test_replicator_scores_are_multinomial_means():
    shares = {"c": 0.5, "d": 0.3, "l": 0.2}
    expected = {
        own: sum(math.prod(map(shares.get, group)) * payoff(own, group) for group in product(shares, repeat=4))
        for own in shares
    }
    simulation = goods("replicator", {"cooperator": 5, "defector": 3, "loner": 2}, loners=True, steps=1)
    assert scores_in_step(playchain.run(simulation), 1) == pytest.approx(expected)
    # Three types make too many kinds of group of 70, so these are sampled.
    sampled = scores_in_step(playchain.run(simulation, players=70, sampled_matches=400), 1)
    assert sampled == pytest.approx({"c": 3 * 0.625 - 1, "d": 3 * 0.625, "l": 1}, abs=0.06)


@pytest.mark.parametrize(("schedule", "cooperators"), [("moran", 2 * 1 / 3), ("replicator", 2 * 2 / 4)])
def test_where_seats_differ_each_agent_takes_each(write, schedule, cooperators):
    write("games/unequal.py", UNEQUAL)
    simulation = {"game": "unequal", "schedule": schedule, "agents": {"cooperator": 2, "defector": 2}}
    scores = scores_in_step(playchain.run(simulation, steps=1, episode_length=1), 1)
    assert scores["c"] == pytest.approx(10 - (2 - cooperators) / 2)


def test_each_node_hosts_its_neighbours_and_is_paid_by_every_game_that_it_sits_in():
    """On the path c c d c, only the middle two can host three."""
    placement = ["cooperator", "cooperator", "defector", "cooperator"]
    simulation = goods("spatial", ["cooperator", "defector"], players=3, steps=1, placement=placement)
    results = playchain.run(simulation, space=nx.path_graph(4))
    first = results.table("shares").query("step == 1")
    assert (first.matches.tolist(), first.mean_score.tolist()) == ([4, 2], [1, 2])
    assert results.table("grid").agent.tolist()[4:] == ["cooperator", "defector", "defector", "defector"]
    assert "2 nodes had fewer than 2 neighbours" in results.summary()


def test_random_groups_and_a_folder_that_repeats():
    simulation = goods("random_pairing", {"cooperator": 6, "defector": 1}, players=3, steps=40)
    results = playchain.run(simulation, out="run")
    assert "put at random in groups of 3, 40 times. One sat out each time." in playchain.load("run").summary()
    assert len(results.episodes) == 40 * 6 and results.episodes.groupby("episode").individual.nunique().eq(6).all()
    company = results.table("pairwise").set_index(["agent", "opponent"]).mean_score.to_dict()
    assert (company["cooperator", "defector"], company["defector", "cooperator"]) == (1, 2)
    assert ("defector", "defector") not in company
    assert playchain.run("run").summary() == results.summary()


@pytest.mark.parametrize("schedule", ["random_pairing", "moran", "replicator", "spatial"])
def test_one_seat(schedule):
    small = {"grid_width": 3, "grid_height": 3} if schedule == "spatial" else {}
    results = playchain.run(goods(schedule, {"cooperator": 2, "defector": 2}, players=1, steps=1, **small))
    assert results.ranking.set_index("agent").mean_score.to_dict() == {"cooperator": 2, "defector": 0}


@pytest.mark.parametrize(
    ("schedule", "settings", "cause"),
    [
        ("round_robin", {}, "for two players, and public_goods has 5. It ranks agents by their matches in pairs"),
        ("moran", {}, "5 seats, and the population is only 2"),
        ("random_pairing", {}, "5 seats, and the population is only 2"),
        ("fixation", {"population_size": 4}, "5 seats, and population_size is only 4"),
        ("spatial", {"players": 10}, "among 9 of its neighbours, and none has more than 8"),
        ("spatial", {"self_play": True}, "self_play is for matches of two"),
        ("spatial", {"weights": True}, "weights is for matches of two"),
    ],
)
def test_what_cannot_work_says_why(schedule, settings, cause):
    with pytest.raises(InputError, match=cause):
        make_plan(goods(schedule, ["cooperator", "defector"], **settings))
