import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playchain import Field, behavior, match, run
from playchain.native import Kernel, clear_best, count_not_below, highest
from playchain.workspace.workspace import BUNDLED_ROOT

HIGHEST, CLEAR_BEST = Kernel(lambda row: highest(row)), Kernel(lambda row: clear_best(row))
NOT_BELOW = Kernel(lambda row, level: count_not_below(row, level))


@settings(max_examples=300)
@given(st.lists(st.floats() | st.integers(-2, 40).map(float), max_size=50), st.booleans())
def test_the_scans_of_a_row(values, distinct):
    values = list(dict.fromkeys(value for value in values if value == value)) if distinct else values
    row, before = np.array(values, dtype=float), np.fmax.accumulate([-math.inf, *values])
    is_clear = len(row) and ((row > before[:-1]) | (row < before[:-1])).all()
    assert HIGHEST(row) == highest(values) == before[-1]
    assert math.copysign(1, HIGHEST(row)) == math.copysign(1, highest(values))
    assert CLEAR_BEST(row) == clear_best(values) == (row.argmax() if is_clear else -1)
    for level in (-math.inf, *values[-2:]):
        assert NOT_BELOW(row, level) == count_not_below(values, level) == len(row) - (row < level).sum()


def test_a_users_behavior_compiles_the_scans(caplog):
    @behavior(fields={"worth": Field(0.0, shape=(2, 20))})
    def scanner(me, ctx):
        for action in range(20):
            me.worth[1, action] = -abs(action - 17.25)
        me.move = clear_best(me.worth[1]) + int(4 * highest(me.worth[1]))

    assert match(scanner, game="market", players=1, sizes=20, rounds=1, engine="compiled").moves == ("16",)
    assert not caplog.records


@pytest.mark.parametrize("initial_q", [0, "random_rivals"])
def test_scanning_a_whole_row_changes_no_result(write, initial_q):
    quick = {"episode_length": 3000, "repetitions": 1, "epsilon_decay": 0.002, "initial_q": initial_q, "prices": 7}
    scanned = run("collusion", **quick).q_tables["q_learner_1"].values
    for name in ("_learning.py", "learning.py"):
        text = (BUNDLED_ROOT / "behaviors" / name).read_text(encoding="utf-8")
        write(f"behaviors/{name}", text.replace("MANY_ACTIONS = 6", "MANY_ACTIONS = 99"))
    assert np.array_equal(run("collusion", engine="python", **quick).q_tables["q_learner_1"].values, scanned)
