import pytest

import playchain
from playchain import InputError

INSPECTION = """
    actions: [work, shirk]
    second_actions: [trust, glance, audit]
    payoffs:
      - [[2, 4], [2, 3], [2, 1]]
      - [[5, -2], [1, 0], [-3, 2]]
"""


def always(*actions):
    return {"name": f"always {actions}", "chain": ["action_cycler"], "globals": {"action_cycle": list(actions)}}


@pytest.mark.parametrize(
    ("game", "first", "second", "scores"),
    [
        ("stag_hunt", 0, 0, (4, 4)),
        ("stag_hunt", 0, 1, (0, 3)),
        ("chicken", 1, 0, (1, -1)),
        ("chicken", 1, 1, (-10, -10)),
        ("rock_paper_scissors", 0, 2, (1, -1)),
        ("rock_paper_scissors", 0, 1, (-1, 1)),
        ("rock_paper_scissors", 2, 1, (1, -1)),
    ],
)
def test_the_bundled_payoffs(game, first, second, scores):
    assert playchain.match(always(first), always(second, second), game=game, rounds=1).scores == scores


@pytest.mark.parametrize(
    ("simulation", "ceiling", "least"),
    [("stag_hunt_q", 400, 390), ("chicken_q", 1, -10), ("rock_paper_scissors_q", 100, 95)],
)
def test_the_same_learner_learns_each(simulation, ceiling, least):
    results = playchain.run(simulation)
    assert results.findings["ceilings"]["q_learner"]["value"] == ceiling
    assert least < results.metrics["final_reward"] <= ceiling


def test_best_reply_beats_the_previous_move():
    match = playchain.match("best_reply", always(0, 2), game="rock_paper_scissors", rounds=4)
    assert match.moves == ("rock paper rock paper", "rock scissors rock scissors")


def test_a_trembling_hand_reaches_every_other_action():
    shaky = {"chain": ["action_cycler", "trembling_hand"], "globals": {"tremble": 1}}
    assert set(playchain.match(shaky, "random", game="rock_paper_scissors").moves[0].split()) == {"paper", "scissors"}


@pytest.mark.parametrize(("side", "opponent", "best"), [("first", always(0), 5), ("second", always(1), 2)])
def test_the_learner_takes_either_side_of_an_asymmetric_game(write, side, opponent, best):
    write("games/inspection.yaml", INSPECTION)
    results = playchain.run({"game": "inspection", "agents": ["q_learner", opponent]}, side=side, discount_factor=0.5)
    assert results.findings["ceilings"]["q_learner"]["value"] == 100 * best
    assert results.metrics["final_reward"] > 95 * best


def test_the_ceiling_of_alternating_sides_is_their_mean(write):
    write("games/inspection.yaml", INSPECTION)
    assert playchain.ceiling(always(0), game="inspection", rounds=10, side="alternate") == (50 + 40) / 2


@pytest.mark.parametrize("name", ["tit_for_tat", "cycler_ccd", "fortress3", "zd_extort2", "first_by_joss"])
def test_a_two_action_strategy_is_refused_in_a_three_action_game(name):
    with pytest.raises(InputError, match="two actions, and cannot play rock_paper_scissors"):
        playchain.match(name, "random", game="rock_paper_scissors")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actions: [a, b]\npayoffs:\n  - [1, 2]\n  - [3]\n", r"bad\.yaml:4: row 2 of payoffs needs 2 entries"),
        ("actions: [a, b]\npayoffs:\n  - [1, 2]\n", r"bad\.yaml:\d: payoffs needs 2 rows"),
        ("actions: [a, b]\npayoffs:\n  - [1, 2]\n  - [3, .nan]\n", r"bad\.yaml:4: a payoff must be a number"),
        ("actions: [a, b]\npayoffs:\n  - [1, 2]\n  - [3, [4, 5]]\n", "all single numbers or all pairs"),
        ("actions: [a, A]\n", r"bad\.yaml:1: .* all different"),
        ("actions: [a, b, c]\n", '"payoffs" is missing'),
        ("actions: [a, b]\nsecond_actions: [a, b, c]\npayoffs: [[1, 2, 3], [4, 5, 6]]\n", "give pairs"),
    ],
)
def test_a_bad_game_is_refused(write, text, message):
    write("games/bad.yaml", text)
    with pytest.raises(InputError, match=message):
        playchain.match("random", "random", game="bad")


def test_an_action_that_the_game_lacks_is_refused():
    with pytest.raises(InputError, match="3 is not a legal move in rock_paper_scissors"):
        playchain.match(always(3), "random", game="rock_paper_scissors")
