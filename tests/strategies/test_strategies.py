import numpy as np
import pytest
from strategies.classics import ALL

import playchain
from playchain import InputError
from playchain.workspace.plan import make_plan
from playchain.workspace.workspace import Workspace


def moves(agent, opponent, rounds, **settings):
    return playchain.match(agent, opponent, rounds=rounds, **settings).moves[0]


def member(family, **values):
    return {"chain": family.split(), "globals": values}


def chances_of_c(agent, **settings):
    """After cc, cd, dc and dd, as seen over a long match against a coin."""
    played = playchain.match(agent, "random", rounds=400_000, **settings).moves
    mine, theirs = (np.frombuffer(side.encode(), np.uint8) == ord("d") for side in played)
    outcomes = 2 * mine[:-1] + theirs[:-1]
    return [1 - mine[1:][outcomes == outcome].mean() for outcome in range(4)]


def test_the_bundled_tournament_has_all_56():
    assert [entrant.name for entrant in make_plan("ipd_tournament").entrants] == sorted(ALL)
    assert len(ALL) == 56


def test_all_compile_and_the_engines_agree():
    workspace = Workspace()
    for name in ALL:
        compiled, plain = (
            playchain.match(name, "first_by_joss", rounds=150, noise=0.1, engine=engine, workspace=workspace)
            for engine in ("compiled", "python")
        )
        assert compiled == plain, name


@pytest.mark.parametrize("rounds", [1, 2, 70])
def test_equal_payoffs_give_that_payoff_to_all(rounds):
    payoffs = dict.fromkeys(("reward", "sucker", "temptation", "punishment"), -1)
    ranking = playchain.tournament(ALL, rounds=rounds, payoffs=payoffs).ranking
    assert ranking.mean_score.tolist() == [-1] * 56


@pytest.mark.parametrize(
    ("name", "vector"),
    [
        ("generous_tit_for_tat", (1, 1 / 3, 1, 1 / 3)),
        ("firm_but_fair", (1, 0, 1, 2 / 3)),
        ("stochastic_win_stay_lose_shift", (0.95, 0.05, 0.05, 0.95)),
        ("zd_gtft2", (1, 1 / 8, 1, 1 / 4)),
        ("zd_gen2", (1, 9 / 16, 1 / 2, 1 / 8)),
        ("zd_set2", (3 / 4, 1 / 4, 1 / 2, 1 / 4)),
        ("zd_extort2", (8 / 9, 1 / 2, 1 / 3, 0)),
        ("zd_extort3", (11 / 13, 1 / 2, 7 / 26, 0)),
        ("first_by_joss", (0.9, 0, 0.9, 0)),
        ("first_by_grofman", (1, 2 / 7, 2 / 7, 1)),
    ],
)
def test_published_vectors(name, vector):
    assert chances_of_c(name) == pytest.approx(vector, abs=0.01)


def test_generosity_follows_the_payoffs():
    # min(1 - (5 - 4) / (4 - 0), (4 - 2) / (5 - 2))
    chances = chances_of_c("generous_tit_for_tat", payoffs={"reward": 4, "punishment": 2})
    assert chances == pytest.approx((1, 2 / 3, 1, 2 / 3), abs=0.01)


@pytest.mark.parametrize("payoffs", [(4, -1, 6, 0.5), (300, 0, 500, 100)])
def test_extortion_holds_under_other_payoffs(payoffs):
    named = dict(zip(("reward", "sucker", "temptation", "punishment"), payoffs, strict=True))
    scores = playchain.match("zd_extort2", "random", rounds=1_000_000, payoffs=named).scores
    own, other = (score / 1_000_000 - named["punishment"] for score in scores)
    assert own / other == pytest.approx(2, rel=0.05)


def test_contrite_tit_for_tat_repairs_its_own_slips():
    def mean(name):
        return playchain.match(name, name, rounds=200_000, noise=0.01).scores[0] / 200_000

    assert mean("tit_for_tat") == pytest.approx(2.25, abs=0.05)
    assert mean("contrite_tit_for_tat") > 2.85


GRIM = {
    "calm": {"play": "c", "after_c": "calm", "after_d": "grim"},
    "grim": {"play": "D", "after_c": "grim", "after_d": "grim"},
}


@pytest.mark.parametrize(
    ("agent", "equal"),
    [
        (member("memory_one", vector=[1, 0, 0, 1]), "win_stay_lose_shift"),
        (member("memory_one", vector=[1, 0, 1, 0], first_cooperation=0), "suspicious_tit_for_tat"),
        (member("cycler", cycle="C, D"), "alternator"),
        ("cycler:ddc", "cycler_ddc"),
        (member("lookup_table"), "tit_for_tat"),
        (member("lookup_table", lookup={"xd,xd": "d", "else": "c"}), "tit_for_two_tats"),
        (member("lookup_table", lookup={"cc": 1, "cd": 0, "dc": "d", "dd": "c"}), "win_stay_lose_shift"),
        (member("lookup_table", lookup={"else": "d"}), "defector"),
        (member("state_machine"), "tit_for_tat"),
        (member("state_machine", machine=GRIM), "grudger"),
        (member("tit_for_tat fixed_opening", opening_moves="d"), "suspicious_tit_for_tat"),
        (member("tit_for_tat trembling_hand", tremble=1), "bully"),
        (member("grudger forgiveness", forgive=1), "cooperator"),
    ],
)
def test_a_member_of_a_family_plays_as_the_strategy_that_it_describes(agent, equal):
    opponent = "cycler:ccdcddcccdddcdcdd"
    assert moves(agent, opponent, 60, engine="compiled") == moves(equal, opponent, 60)


def test_a_table_reads_its_rounds_oldest_first():
    assert moves(member("lookup_table", lookup={"xd,xc": "d", "else": "c"}), "cycler:cdccc", 5) == "cccdc"


def test_a_family_member_in_yaml_can_be_run_again_from_its_folder(write):
    write("agents/mine.yaml", "chain: [lookup_table]\nglobals:\n  lookup:\n    xd,xd: d\n    else: 9/10\n")
    first = playchain.run(opponent="mine", episodes=5, out="first")
    assert playchain.run("first").episodes.reward.tolist() == first.episodes.reward.tolist()


def test_modifiers_stack_and_the_last_wins():
    agent = member("cooperator fixed_opening final_defection", opening_moves="dcdccc", final_rounds=2)
    assert moves(agent, "cooperator", 7) == "dcdccdd"


def test_there_is_no_final_defection_when_the_end_is_unknown():
    assert set(playchain.match(member("cooperator final_defection"), "defector", end_probability=0.1).moves[0]) == {"c"}


def test_modifiers_act_at_their_rates():
    assert moves(member("cooperator trembling_hand", tremble=0.2), "cooperator", 100_000).count("d") == pytest.approx(
        20_000, abs=500
    )
    assert moves(member("defector forgiveness"), "cooperator", 100_000).count("c") == pytest.approx(10_000, abs=400)


def test_a_modifier_appends_to_a_learner():
    learner = member("reward strategy_q fixed_opening final_defection", opening_moves="dddd", final_rounds=3)
    played = moves(learner, "cooperator", 30)
    assert played.startswith("dddd") and played.endswith("ddd") and "c" in played


@pytest.mark.parametrize(
    ("chain", "setting", "cause"),
    [
        ("memory_one", "vector: [1, 0, 1]", "four chances"),
        ("memory_one", "vector: [1, 0, 1.5, 0]", "from 0 to 1, not 1.5"),
        ("cycler", "cycle: cxd", "letters c and d"),
        ("cycler", 'cycle: ""', "letters c and d"),
        ("action_cycler", "action_cycle: [rock]", "each action must be a whole number"),
        ("zero_determinant", "zd_baseline: sucker", "reward, punishment or a number"),
        ("lookup_table", "lookup: {cc: c, cd: d, dd: d}", 'no move for "dc"'),
        ("lookup_table", "lookup: {ccc: c}", 'the history "ccc"'),
        ("lookup_table", "lookup: {else: maybe}", "c, d or a chance"),
        ("lookup_table", "lookup: {cc cc cc cc cc cc cc cc cc: c}", "The limit is 8"),
        ("state_machine", "machine: {calm: {play: c, after_c: calm, after_d: clam}}", 'Did you mean "calm"'),
        ("state_machine", "machine: {calm: {play: c}}", "needs play, after_c and after_d"),
        ("state_machine", "machine: {a: {play: cd, after_c: a, after_d: a}}", "must play c or d"),
        ("cooperator, trembling_hand", "tremble: 1.2", "from 0 to 1"),
    ],
)
def test_a_bad_member_is_refused_with_its_line(write, chain, setting, cause):
    write("agents/mine.yaml", f"chain: [{chain}]\nglobals:\n  {setting}\n")
    with pytest.raises(InputError, match=r"mine\.yaml:3") as error:
        playchain.match("mine", "cooperator")
    assert cause in str(error.value)
