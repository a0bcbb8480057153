import random

import numpy as np
import pytest
from strategies.classics import DETERMINISTIC

import playchain
from playchain import C, D, Field, InputError, behavior
from playchain.exact.ceiling import ceilings
from playchain.workspace.workspace import Workspace

PAYOFFS = ((3, 0), (5, 1))
EVERY_SEQUENCE = """
    from playchain import behavior

    @behavior
    def every_sequence(me, ctx):
        me.move = ctx.episode // len(ctx.legal) ** ctx.round % len(ctx.legal)
"""


@pytest.fixture
def brute_force(write):
    """The best of all move sequences, each really played."""
    write("behaviors/every_sequence.py", EVERY_SEQUENCE)
    workspace = Workspace()

    def best(opponent, rounds, game="ipd", actions=2, **settings):
        duel = {"game": game, "agents": ["every_sequence", opponent]}
        results = playchain.run(duel, episodes=actions**rounds, episode_length=rounds, workspace=workspace, **settings)
        return results.episodes.query("agent == 'every_sequence'").reward.max()

    return best


def expectimax(chance_of_c, rounds, noise, mine=(), theirs=()):
    """Over the whole tree of histories. `chance_of_c(mine, theirs)` is the opponent's rule, from its own side."""
    if not rounds:
        return 0.0
    meant = chance_of_c(mine, theirs)
    c = meant * (1 - noise) + (1 - meant) * noise
    as_played = [
        sum(
            chance
            * (PAYOFFS[reply][move] + expectimax(chance_of_c, rounds - 1, noise, (*mine, move), (*theirs, reply)))
            for move, chance in ((C, c), (D, 1 - c))
        )
        for reply in (C, D)
    ]
    return max((1 - noise) * as_played[reply] + noise * as_played[1 - reply] for reply in (C, D))


@pytest.mark.slow
@pytest.mark.parametrize(("rounds", "payoffs"), [(1, {}), (12, {}), (7, {"temptation": 9, "sucker": -2.5})])
def test_it_equals_brute_force_for_every_deterministic_strategy(brute_force, rounds, payoffs):
    workspace = Workspace()
    for name in DETERMINISTIC:
        found = playchain.ceiling(name, rounds=rounds, payoffs=payoffs, workspace=workspace)
        assert found == brute_force(name, rounds, payoffs=payoffs), name


@pytest.mark.parametrize("name", ["first_by_stein_and_rapoport", "first_by_tideman_and_chieruzzi", "omega_tit_for_tat"])
def test_it_equals_brute_force_once_the_late_rules_apply(brute_force, name):
    assert playchain.ceiling(name, rounds=18) == brute_force(name, 18)


def test_it_equals_brute_force_with_three_actions(brute_force):
    game = "rock_paper_scissors"
    assert playchain.ceiling("best_reply", game=game, rounds=6) == brute_force("best_reply", 6, game, actions=3) == 6


RULES = {
    "last_by_negative_index": lambda me, ctx: ctx.round > 2 and ctx.their_moves[-3] == D,
    "last_by_round": lambda me, ctx: ctx.round > 2 and ctx.their_moves[ctx.round - 3] == D,
    "first_move": lambda me, ctx: ctx.round > 1 and (ctx.their_moves[1] == C) != (me.their_last == D),
    "opening_slice": lambda me, ctx: D in ctx.their_moves[:3] or me.their_last == D,
    "recent_slice": lambda me, ctx: ctx.their_moves[-4:].sum() >= 2,
    "recent_loop": lambda me, ctx: sum(ctx.their_moves[i] for i in range(max(ctx.round - 4, 0), ctx.round)) >= 2,
    "count": lambda me, ctx: 3 * ctx.their_moves.sum() > ctx.round,
    "count_of_matches": lambda me, ctx: np.sum(ctx.their_moves == D) % 3 == 1,
    "ever": lambda me, ctx: D in ctx.their_moves,
    "both_histories": lambda me, ctx: (ctx.my_moves[-2:] != ctx.their_moves[-2:]).any(),
    "behind": lambda me, ctx: ctx.score < ctx.their_score,
    "meant": lambda me, ctx: me.meant == C and me.their_last == D,
    "near_the_end": lambda me, ctx: me.their_last == D or ctx.length - ctx.round < 3,
}
WHOLE_HISTORY_RULES = {
    "halfway_back": lambda me, ctx: ctx.round > 0 and ctx.their_moves[ctx.round // 2] == D,
    "changes": lambda me, ctx: np.count_nonzero(np.diff(ctx.their_moves)) % 3 == 1,
    "as_a_list": lambda me, ctx: "011" in "".join(map(str, ctx.their_moves.tolist())),
    "weighted": lambda me, ctx: np.dot(ctx.their_moves, np.arange(ctx.round)) % 4 >= 2,
    "masked": lambda me, ctx: ctx.their_moves[ctx.my_moves == C].sum() % 2 == 1,
    "where": lambda me, ctx: ctx.their_moves.sum(where=ctx.my_moves == C) > 1,
    "where_by_place": lambda me, ctx: ctx.their_moves.sum(where=np.arange(ctx.round) % 3 == 0) % 2 == 1,
    "list_in": lambda me, ctx: np.arange(ctx.round) % 2 in ctx.their_moves,
    "floats_in_order": lambda me, ctx: int((ctx.their_moves * 0.7 + 0.1).sum() * 2**53) % 3 == 1,
    "as_text": lambda me, ctx: "0 1 1" in f"{ctx.their_moves}",
    "as_bytes": lambda me, ctx: bytearray(ctx.their_moves)[8:9] == b"\1",
    "is_an_array": lambda me, ctx: isinstance(ctx.their_moves, np.ndarray) and me.their_last == D,
    "sorted_in_place": lambda me, ctx: ctx.round and ((made := ctx.their_moves + 0).sort() or made[-1] == D),
    "written_to": lambda me, ctx: ctx.round and ((made := ctx.their_moves * 1)[:-1].fill(0) or made.sum() == 1),
    "against_text": lambda me, ctx: (ctx.their_moves == "d").any() or me.their_last == D,
    "traced": lambda me, ctx: not ctx.traced and me.their_last == D,
    "every_other": lambda me, ctx: ctx.their_moves[::-2].sum() % 2 == 1,
}


def defecting_when(rule):
    @behavior
    def mine(me, ctx):
        me.move = D if rule(me, ctx) else C

    return mine


@pytest.mark.parametrize("name", [*RULES, *WHOLE_HISTORY_RULES])
def test_it_finds_what_a_new_strategy_reads(brute_force, name):
    mine = defecting_when((RULES | WHOLE_HISTORY_RULES)[name])
    assert playchain.ceiling(mine, rounds=8) == brute_force(mine, 8, engine="python")


@pytest.mark.parametrize("name", RULES)
def test_states_merge_without_a_declared_depth(name):
    mine = defecting_when(RULES[name])
    rivals = ("cooperator", "defector", "alternator", "cycler_ccd")
    reached = max(playchain.match(rival, mine, engine="python").scores[0] for rival in rivals)
    assert reached <= playchain.ceiling(mine) <= 500


def test_a_long_window_read_by_round_number_is_not_taken_for_an_opening():
    def window(ctx):
        return range(max(ctx.round - 8, 0), ctx.round)

    by_round = defecting_when(lambda me, ctx: sum(ctx.their_moves[place] for place in window(ctx)) == 8)
    # Seven defections running go unpunished, and so does an eighth in the very last round.
    assert playchain.ceiling(by_round) == 88 * 5 + 12 * 3


def test_it_follows_a_chain_that_changes_and_an_array_field(brute_force):
    @behavior
    def sulk(me, ctx):
        me.move = D
        if me.their_last == C:
            me.detach("sulk")

    @behavior(fields={"seen": Field(0, shape=2)}, attaches="sulk")
    def touchy(me, ctx):
        me.move = C
        if ctx.round:
            me.seen[me.their_last] += 1
        if me.their_last == D and me.seen[D] > 2:
            me.attach("sulk")

    assert playchain.ceiling(touchy, rounds=9) == brute_force(touchy, 9, engine="python")


@pytest.mark.parametrize(
    ("opponent", "value"),
    [("cooperator", 500), ("defector", 100), ("tit_for_tat", 302), ("tit_for_two_tats", 402), ("random", 300)],
)
def test_values_worked_by_hand(opponent, value):
    found = playchain.ceiling(opponent)
    assert found == value and type(found) is float


@pytest.mark.parametrize("noise", [0, 0.1, 0.8])
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("grudger", lambda mine, theirs: D not in theirs),
        ("tit_for_two_tats", lambda mine, theirs: theirs[-2:] != (D, D)),
        ("zd_extort2", lambda mine, theirs: (8 / 9, 1 / 2, 1 / 3, 0)[2 * mine[-1] + theirs[-1]] if mine else 1),
        ("first_by_feld", lambda mine, theirs: 0 if theirs[-1:] == (D,) else 1 - len(mine) / 400),
    ],
)
def test_chance_and_noise_are_branches(name, rule, noise):
    assert playchain.ceiling(name, rounds=6, noise=noise) == pytest.approx(expectimax(rule, 6, noise), abs=1e-10)


@pytest.mark.parametrize(
    "forgives",
    [lambda me: me.random() < 0.25, lambda me: 4 * me.random() - 1 >= 2, lambda me: int(me.random() * 4) == 2],
)
def test_a_random_number_that_is_compared_is_a_branch(forgives):
    mine = defecting_when(lambda me, ctx: me.their_last == D and not forgives(me))
    expected = expectimax(lambda mine, theirs: 0.25 if theirs[-1:] == (D,) else 1, 6, 0.1)
    assert playchain.ceiling(mine, rounds=6, noise=0.1) == pytest.approx(expected, abs=1e-10)


def test_noise_spreads_over_all_other_actions():
    # Against a noisy rock, paper pays 0.55, rock 0 and scissors -0.55. Paper is played 0.7 of the time, others 0.15.
    rock = {"chain": ["action_cycler"]}
    assert playchain.ceiling(rock, game="rock_paper_scissors", rounds=10, noise=0.3) == pytest.approx(10 * 0.55 * 0.55)


def test_the_player_does_not_see_a_coin_tossed_in_private():
    @behavior(on=("start", "turn"), fields={"grim": False, "wronged": False})
    def maybe_grim(me, ctx):
        if ctx.starting:
            me.grim = me.chance(0.5)
        me.wronged = me.wronged or (me.grim and me.their_last == D)
        me.move = D if me.wronged else C

    # Seeing the coin would give (50 + 32) / 2. Blind, a first defection with k rounds to go gives 3 * (10 - k) + 5,
    # and then 5 or 1 a round: 32 whatever k is.
    assert playchain.ceiling(maybe_grim, rounds=10) == pytest.approx(32)


def test_the_player_infers_a_hidden_state_from_noisy_moves():
    @behavior(on=("start", "turn"), fields={"copies": False})
    def one_or_other(me, ctx):
        if ctx.starting:
            me.copies = me.pick(4) == 0
        me.move = D if me.copies and me.their_last == D else C

    def rule(mine, theirs):
        copier, pushover = 0.25, 0.75
        for move, before in zip(mine, (C, *theirs), strict=False):
            copier *= 0.9 if move == before else 0.1
            pushover *= 0.9 if move == C else 0.1
        return pushover / (copier + pushover) if theirs[-1:] == (D,) else 1

    assert playchain.ceiling(one_or_other, rounds=6, noise=0.1) == pytest.approx(expectimax(rule, 6, 0.1))


@pytest.mark.parametrize(("ending", "value"), [(0.01, 300), (0.9, 5 + 0.1 / 0.9), (1, 5)])
def test_a_match_that_ends_by_chance(ending, value):
    assert playchain.ceiling("grudger", end_probability=ending) == pytest.approx(value)


@pytest.mark.parametrize(
    ("opponent", "settings", "reason"),
    [
        ("q_learner", {}, "q_learner learns"),
        ("adaptive_tit_for_tat", {}, "too many states"),
        ("tit_for_tat", {"rounds": 10_000_000}, "too many rounds"),
        ("tit_for_tat", {"end_probability": 1e-300}, "too many rounds"),
        ("random", {"game": "tictactoe"}, "not a matrix game"),
    ],
)
def test_none_comes_with_its_reason(caplog, opponent, settings, reason):
    assert playchain.ceiling(opponent, **settings) is None
    assert reason in caplog.text


CALLS, SEEN, GENERATOR = iter(range(10**9)), [], np.random.default_rng(0)


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (lambda me, ctx: me.random() ** 2 < 0.5, "uses me.random() in a way"),
        (lambda me, ctx: random.random() < 1e-9, "random numbers of its own"),
        (lambda me, ctx: np.random.random() < 1e-9, "random numbers of its own"),
        (lambda me, ctx: GENERATOR.random() < 1e-9, "random numbers of its own"),
        (lambda me, ctx: SEEN.append(me.their_last) or D in SEEN, 'keeps state in the variable "SEEN"'),
        (lambda me, ctx: next(CALLS) % 2, "depends on more than me and ctx"),
        (lambda me, ctx: ctx.episode > 10, "reads ctx.episode"),
        (lambda me, ctx: any(iter(lambda: me.chance(0.5), None)), "chance outcomes"),
        (lambda me, ctx: 1 / (ctx.their_moves.sum() - 3) > 1, "can be made to fail in round 3"),
        (WHOLE_HISTORY_RULES["as_a_list"], "too many states"),
    ],
)
def test_what_cannot_be_listed_gives_none(caplog, rule, reason):
    assert playchain.ceiling(defecting_when(rule)) is None
    assert reason in caplog.text


def test_a_behavior_that_prints_is_kept_quiet(capsys):
    assert playchain.ceiling(defecting_when(lambda me, ctx: print("thinking"))) == 500
    assert not capsys.readouterr().out


@pytest.mark.parametrize("opponent", ["self", "nobody"])
def test_it_needs_a_real_opponent(opponent):
    with pytest.raises(InputError):
        playchain.ceiling(opponent)


def test_a_run_prints_the_share_and_draws_the_line():
    results = playchain.run(out="run")
    for each in (results, playchain.load("run")):
        assert f"reached {results.metrics['final_reward'] / 302:.1%} of that" in each.summary()
        lines = {line.get_label(): line for line in each.plot("reward_per_episode").axes[0].lines}
        assert list(lines["ceiling: 302.0"].get_ydata()) == [302, 302]


def test_opponents_that_take_turns_count_as_often_as_they_play():
    found = playchain.run(opponent=["cooperator", "defector"], episodes=3).findings["ceilings"]
    assert found["q_learner"]["value"] == pytest.approx((500 + 100 + 500) / 3)


def test_a_learner_listed_second_has_its_ceiling():
    found = playchain.run({"agents": ["cooperator", "q_learner"]}, episodes=3).findings["ceilings"]
    assert found == {"q_learner": {"value": 500, "reason": ""}}


def test_two_learners_are_told_why_there_is_none():
    assert "no ceiling for q_learner: q_learner_2 learns" in playchain.run("ipd_two_learners", episodes=3).summary()


def test_metrics_do_not_wait_for_it(monkeypatch):
    monkeypatch.delattr(ceilings, "best_total")
    assert playchain.run(episodes=3).metrics["mean_reward"] > 0
