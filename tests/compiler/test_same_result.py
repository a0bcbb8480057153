"""Ordinary Python compiles, and gives what Python gives. The expected values are worked out by hand."""

import shutil

import pandas as pd
import pytest
from differential import compare

import playchain
from playchain import Simulation
from playchain.errors import BehaviorError
from playchain.workspace.workspace import BUNDLED_ROOT

HEADER = """
    REPLY = {(C, D): 5, (C, C): 3}
    PATTERN = [C, D, D]
    GRID = np.arange(12.0).reshape(3, 4)

    class Mood(enum.IntEnum):
        CALM = 0
        CROSS = 4

    @dataclass(frozen=True)
    class Limits:
        low: int = 2
        share: float = 0.25

    LIMITS = Limits()

    def depth(n):
        return 0 if n == 0 else 1 + depth(n - 1)

    def half(n) -> int:
        return 0.5 if n == 0 else half(n - 1)
"""


def played(engine="auto", rounds=6):
    """The agent after a match against the alternator, whose first five moves are c, d, c, d, c."""
    model = Simulation(agents=["mine", "alternator"], episode_length=rounds, engine=engine)
    model.run(1)
    return model.agent("mine"), model.driver.world.population.blueprints[0]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("me.x = round(1 / (4 * ctx.round + (not ctx.round)), 1)", 0.1),
        ("me.x = round(np.float64(2.675), 2) - round(2.675, 2)", 2.68 - 2.67),
        ("me.x = ~(me.their_last == C) + 10 * ~(me.their_last == D)", -12),
        ("me.x = 2 ** -ctx.round", 1 / 32),
        ("me.x = sum(1 for move in ctx.their_moves if move == D)", 2),
        ("me.x = any(move == D for move in ctx.their_moves) + 2 * all(move == C for move in ctx.my_moves)", 3),
        ("me.x = next((n for n, move in enumerate(reversed(ctx.their_moves)) if move == D), -1)", 1),
        ("me.x = max(range(4), key=lambda n: -abs(n - 2)) + min([], default=10)", 12),
        ("me.x = (n := ctx.round + 1) * n", 36),
        ("me.x = math.log(8 * 4, 2)", 5),
        ("me.x = ctx.their_moves.tolist().count(C)", 3),
        ("try:\n    me.x = ctx.their_moves[7]\nexcept IndexError:\n    me.x -= 1", -6),
        ("me.n = Mood.CROSS\nme.x = Mood(me.n).value + (me.n == Mood.CROSS)", 5),
        ("me.x = REPLY[C, D] + REPLY.get(tuple(ctx.my_moves[-2:]), 0) + PATTERN[ctx.round % 3]", 9),
        ("me.x = LIMITS.low * LIMITS.share", 0.5),
        ("me.w *= 0.5\nme.x = me.w[2]", 1 / 64),
        ("me.x = me.w @ GRID[:, 1] + (GRID @ np.ones(4))[1]", 15 + 22),
        ("me.x = np.mean(ctx.their_moves) if ctx.round else 0", 0.4),
        ("me.x = np.full(10, 0.1).sum() - np.sum(np.full(10, 0.1)) + np.full(10, 0.1).mean()", 0.1),
        ("scores = [0, 0]\nfor move in ctx.their_moves:\n    scores[move] += 0.5\nme.x = scores[C]", 1.5),
        ("first, *middle, last = [4, *ctx.their_moves, 6]\nme.x = first + last + len(middle)", 15),
        ("me.x = np.percentile(np.arange(ctx.round + 4), 25) + math.hypot(3, ctx.round - 1)", 2 + 5),
        ("me.x = depth(ctx.round) + half(2)", 5.5),
        ("match me.my_last, me.their_last:\n    case 0, 0:\n        me.x = 7\n    case _:\n        me.x = 8", 7),
        ("me.x = len(f'{ctx.round * 100}{ctx.round > 2}')", 7),
    ],
)
def test_it_compiles_whole_and_agrees(mine, caplog, body, expected):
    mine(body, HEADER)
    (agent, blueprint), (in_python, _) = played(), played("python")
    assert agent.x == in_python.x == expected
    assert (blueprint.compiled, blueprint.handed_over.total(), caplog.messages) == (True, 0, [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("me.x = 3 ** (20 * ctx.round) % 7", pow(3, 100, 7)),
        ("me.x = 2 ** (1 - 2 * me.n * ctx.round)", 2**-9),
        ("me.x = depth(100 * ctx.round)", 500),
        ("flags = np.array([True, True])\nme.x = flags[0] + flags[1]", 1),
    ],
)
def test_what_is_beyond_compiled_code_is_left_to_python_with_nothing_done_twice(mine, body, expected):
    mine(f"me.w[1] += 1\nme.w[2] += me.pick(100)\n{body}", HEADER)
    (agent, blueprint), (in_python, _) = played(), played("python")
    assert (agent.x, agent.w[1], agent.w[2]) == (expected, 7, in_python.w[2])
    assert blueprint.compiled
    assert blueprint.handed_over.total() > 0


def test_many_turns_in_python_draw_one_note(mine, caplog):
    line = mine("me.x = 2**ctx.round % 3")
    played(rounds=500)
    (note,) = caplog.messages
    assert note.startswith(f'behaviors/mine.py:{line}: "mine" leaves many turns to Python')


def test_an_intenum_may_be_a_fields_default(mine):
    mine("me.move = me.mood == Mood.CROSS", HEADER, fields="{'mood': Mood.CROSS}")
    assert playchain.match("mine", "cooperator", rounds=2, engine="compiled").moves[0] == "dd"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("if ctx.round:\n    seen = 1\nme.n = seen", "round 0: UnboundLocalError"),
        ("if ctx.score > 5:\n    raise ValueError(f'score is {ctx.score}')", "ValueError: score is 6.0"),
        ("me.n = depth(ctx.round - 1)", "RecursionError"),
        ("me.n = REPLY[D, D]", r"KeyError: \(1, 1\)"),
        ("me.w = me.w * 2", "set its items"),
        ("try:\n    me.n = 1 // ctx.round\nexcept IndexError:\n    pass", "ZeroDivisionError"),
    ],
)
def test_an_error_is_pythons_own(mine, caplog, body, cause):
    mine(body, HEADER)
    messages = []
    for engine in ("auto", "python"):
        with pytest.raises(BehaviorError, match=cause) as failure:
            playchain.match("mine", "cooperator", engine=engine)
        messages.append(str(failure.value).partition("maximum")[0])
    assert (messages[0], caplog.messages) == (messages[1], [])


def test_a_function_without_source_compiles_too(caplog):
    namespace = {"playchain": playchain}
    source = "def typed(me, ctx):\n    me.move = round(sum([m for m in ctx.their_moves]) / 20, 1) > 0"
    exec(source, namespace)
    playchain.behavior(namespace["typed"])
    assert (playchain.match("typed", "alternator", rounds=4).moves[0], caplog.messages) == ("ccdd", [])


def test_a_users_rules_are_left_to_python_where_they_must_be(write, caplog):
    write(
        "games/race.py",
        """
        from playchain import ONGOING, Rules, board_game

        def apply(board, player, move):
            board[0] += 1
            board[1] = 3 ** (30 * board[0]) % 5

        def outcome(board, player, move):
            return player if board[0] == 5 else ONGOING

        @board_game
        def race():
            legal = lambda board, player, move: move == board[1] % 3
            return Rules(start=[0, 0], moves=3, legal=legal, apply=apply, outcome=outcome, max_turns=5, marks=6)
        """,
    )
    # 3 ** 30 leaves 4 when divided by 5, and its square leaves 1.
    results = [playchain.match("random", "random", game="race", engine=engine) for engine in ("auto", "python")]
    assert results[0] == results[1]
    assert ([len(moves.split()) for moves in results[0].moves], caplog.messages) == ([3, 2], [])


@pytest.mark.slow
def test_the_bundled_behaviors_give_the_same_bits_as_a_users(folder, caplog):
    """They run unguarded, which is sound only while the guarded compiler would agree."""
    agents = ["q_learner", "sarsa_learner", "softmax_learner", "zd_gen2", "first_by_downing", "first_by_tullock"]
    bundled = playchain.tournament(agents, rounds=30, noise=0.05, repetitions=2).episodes
    for path in shutil.copytree(BUNDLED_ROOT / "behaviors", folder / "behaviors").glob("*.py"):
        path.write_text(path.read_text() + "# mine now\n")
    model = Simulation({"schedule": "round_robin", "agents": agents})
    assert not any(blueprint.kind.is_bundled for blueprint in model.driver.world.population.blueprints[:-1])
    pd.testing.assert_frame_equal(playchain.tournament(agents, rounds=30, noise=0.05, repetitions=2).episodes, bundled)
    assert caplog.messages == []


@pytest.mark.slow
def test_generated_programs_agree_cold_and_from_the_cache(folder):
    verdicts = compare(folder, range(30), tier_every=5)
    assert [(seed, note) for seed, (verdict, note) in verdicts.items() if verdict == "different"] == []
    assert sum(verdict == "same" for verdict, _ in verdicts.values()) >= 18
