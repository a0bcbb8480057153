import pandas as pd
import pytest

from playchain import behavior, tournament
from playchain.episodes.world import World
from playchain.schedules import replays


@pytest.mark.parametrize(
    ("settings", "varying"),
    [({}, 3 + 3 + 1), ({"noise": 0.1}, 12), ({"end_probability": 0.01}, 12), ({"threads": 2}, 7)],
)
def test_a_match_that_cannot_vary_is_played_once_with_the_same_rows(monkeypatch, settings, varying):
    @behavior()
    def late_gambler(me, ctx):
        """It draws only in the second step, and only against a defector. So 1 more of the 12 matches can vary."""
        me.move = me.pick(2) if ctx.episode == 1 and ctx.round and me.their_last == 1 else 0

    counts, play = [], World.play
    monkeypatch.setattr(
        World, "play", lambda self, pairs, **rest: counts.append(len(pairs)) or play(self, pairs, **rest)
    )
    field = ["random", "defector", "tit_for_tat", late_gambler]

    def episodes():
        counts.clear()
        return tournament(field, repetitions=400, rounds=50, steps=2, self_play=False, **settings).episodes

    quick = episodes()
    assert 400 * varying <= sum(counts) <= 400 * varying + 12 * len(counts)
    monkeypatch.setattr(replays, "ROUNDS_WORTH_A_TRIAL", 10**9)
    pd.testing.assert_frame_equal(quick, episodes())
    assert sum(counts) == 400 * 12
