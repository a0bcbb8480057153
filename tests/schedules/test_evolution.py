import math

import numpy as np
import pytest

import playchain
from playchain import C, D, Field, InputError, behavior
from playchain.schedules.evolving import is_recorded, recorded_steps

PAIR = ["cooperator", "defector"]


def payoffs(reward, sucker, temptation, punishment):
    return {"reward": reward, "sucker": sucker, "temptation": temptation, "punishment": punishment}


def defector_invading(**settings):
    results = playchain.run("ipd_fixation", agents=PAIR, episode_length=1, **settings)
    return results.table("fixation").set_index("invader").loc["defector"]


def constant_selection(advantage, size, invaders=1):
    """Moran 1958."""
    return (1 - advantage**-invaders) / (1 - advantage**-size)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"payoffs": payoffs(1, 1, 2, 2)}, constant_selection(2, 6)),
        ({"payoffs": payoffs(1, 1, 2, 2), "invaders": 2}, constant_selection(2, 6, 2)),
        ({"payoffs": payoffs(1, 1, 3, 3), "selection_strength": 0.25}, constant_selection(1.5, 6)),
        ({"payoffs": payoffs(-9, -9, -8, -8), "fitness": "exponential"}, constant_selection(math.e, 6)),
        # Counted from the lowest payoff, the fitnesses are 0.5 and 1.
        ({"payoffs": payoffs(-2, -2, -1, -1), "selection_strength": 0.5}, constant_selection(2, 6)),
        ({"payoffs": payoffs(-1, -1, -1, -1)}, 1 / 6),
        ({"payoffs": payoffs(-1, -1, -1, -1), "order": "death_birth"}, 1 / 6),
        ({"selection_strength": 0}, 1 / 6),
        # On a complete graph, death first costs a factor of (N - 1) / N and one power.
        ({"payoffs": payoffs(1, 1, 2, 2), "order": "death_birth"}, 5 / 6 * constant_selection(2, 5)),
        # With 1 to 5 defectors, a cooperator's total over a defector's is 12/25, 9/21, 6/17, 3/13 and 0.
        ({}, 1 / (1 + np.cumprod([12 / 25, 9 / 21, 6 / 17, 3 / 13]).sum())),
    ],
)
def test_fixation_agrees_with_the_closed_form(settings, expected):
    found = defector_invading(population_size=6, trials=10_000, **settings)
    assert found.exact == pytest.approx(expected)
    assert found.probability == pytest.approx(expected, abs=3.5 * math.sqrt(expected * (1 - expected) / 10_000))
    assert found.probability_low < found.probability < found.probability_high


def test_moran_repetitions_give_fixation_probabilities():
    settings = {"payoffs": payoffs(1, 1, 2, 2), "episode_length": 1, "repetitions": 600}
    results = playchain.run("ipd_moran", agents={"cooperator": 4, "defector": 1}, **settings)
    assert results.ranking.fixations.sum() == 600
    assert results.metrics["fixation_probability.defector"] == pytest.approx(constant_selection(2, 5), abs=0.06)
    assert results.plot("fixation").axes[0].get_xlabel().startswith("Fixation probability")


def test_a_match_that_varies_has_no_exact_value_and_a_trial_may_be_undecided():
    found = defector_invading(noise=0.1, trials=20, max_births=2)
    assert math.isnan(found.exact)
    assert found.undecided > 10
    assert found.fixed == 0


def test_strong_selection_does_not_overflow():
    found = defector_invading(fitness="exponential", selection_strength=1e6, trials=50)
    assert found.probability == found.exact == 1


def test_all_play_all_in_a_step():
    shares = playchain.run("ipd_moran", agents={"tit_for_tat": 3, "defector": 2}, episode_length=10, steps=1).table(
        "shares"
    )
    after = shares[shares.step == 1].set_index("agent")
    assert after.matches.to_dict() == {"defector": 8, "tit_for_tat": 12}
    assert after.mean_score.to_dict() == pytest.approx({"defector": (3 * 1.4 + 1) / 4, "tit_for_tat": (6 + 1.8) / 4})


def test_mutation_brings_in_absent_types_evenly():
    agents = {"cooperator": 10, "defector": 0, "grudger": 0}
    results = playchain.run(
        "ipd_moran", agents=agents, mutation=0.5, selection_strength=0, steps=50_001, episode_length=1
    )
    assert results.ranking.settled_share.tolist() == pytest.approx([1 / 3] * 3, abs=0.04)
    steps = results.table("shares").step
    assert steps.max() == 50_001
    assert steps.nunique() < 4000


def test_one_type_alone_is_already_fixed():
    results = playchain.run("ipd_moran", agents={"defector": 5})
    assert results.metrics["births"] == 0
    assert "defector had taken over" in results.summary()


def test_recorded_steps():
    assert recorded_steps(3, 9000).tolist() == [step for step in range(3, 9000) if is_recorded(step)]


@pytest.mark.parametrize("inherit", [True, False])
def test_a_child_inherits_a_table_or_not(inherit):
    @behavior(fields={"rounds_seen": Field(0, lifetime="agent")})
    def ageing(me, ctx):
        me.rounds_seen += 1
        me.move = C

    agents, settings = [{"chain": [ageing], "count": 4}], {"stop_at_fixation": False, "episode_length": 1}
    model = playchain.Simulation("ipd_moran", agents=agents, inherit=inherit, **settings)
    model.run(40)
    ages = model.agents.get("rounds_seen")
    assert ages == [120] * 4 if inherit else max(ages) < 120


def test_an_agent_changed_by_hand_plays_as_changed():
    @behavior(globals={"mean": False})
    def settable(me, ctx):
        me.move = D if me.mean else C

    settings = {"stop_at_fixation": False, "episode_length": 1}
    model = playchain.Simulation("ipd_moran", agents=[{"chain": [settable], "count": 4}], **settings)
    model.step()
    next(iter(model.agents)).mean = True
    model.step()
    assert model.agents.get("score") == [5, 2, 2, 2]


def test_replicator_by_hand():
    # Against half of each, a cooperator expects 1.5 and a defector 3. Against a third of cooperators, 1 and 7/3.
    shares = playchain.run("ipd_ecology", agents=PAIR, steps=2).table("shares").query("agent == 'cooperator'")
    assert shares.share.tolist() == pytest.approx([1 / 2, 1 / 3, 3 / 17])
    assert shares.mean_score.tolist()[1:] == pytest.approx([1.5, 1])


@pytest.mark.parametrize("fitness", ["linear", "exponential"])
def test_replicator_finds_the_mixed_equilibrium_of_hawk_and_dove(fitness):
    # With a prize of 2 and a cost of 5, hawks settle at 2/5.
    results = playchain.run("ipd_ecology", agents=PAIR, payoffs=payoffs(1, 0, 2, -1.5), fitness=fitness)
    assert results.metrics["final_share.defector"] == pytest.approx(0.4)


def test_replicator_follows_a_change_of_payoffs():
    model = playchain.Simulation("ipd_ecology", agents=PAIR)
    model.run(1)
    model.update(payoffs=payoffs(2, 2, 1, 1))
    model.run(1)
    assert model.driver.schedule.shares == pytest.approx([0.5, 0.5])


def test_replicator_averages_matches_that_vary():
    shares = playchain.run(
        "ipd_ecology", agents={"random": 1, "defector": 1}, episode_length=1, sampled_matches=20_000
    ).table("shares")
    assert shares[shares.step == 1].mean_score.tolist() == pytest.approx([(1 + 3) / 2, (0.5 + 2.25) / 2], abs=0.03)


@pytest.mark.parametrize(
    ("simulation", "settings", "cause"),
    [
        ("ipd_moran", {"agents": ["defector"]}, "at least 2 agents"),
        ("ipd_moran", {"mutation": 1.1}, "mutation must be a number from 0 to 1"),
        ("ipd_moran", {"selection_strength": 2}, "at most 1"),
        ("ipd_moran", {"agents": {"defector": 10_001}}, "at most 10,000"),
        ("ipd_fixation", {"invaders": 10}, "fewer than population_size"),
        ("ipd_fixation", {"agents": {"defector": 3, "grudger": 1}}, "each once"),
    ],
)
def test_bad_input(simulation, settings, cause):
    with pytest.raises(InputError, match=cause):
        playchain.run(simulation, **settings)
