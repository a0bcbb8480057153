"""The strategies against figures from outside: recorded matches, exact means and papers."""

import csv
import math

import pytest

import playchain
from playchain.workspace.workspace import Workspace


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_every_recorded_match_move_for_move(reference):
    workspace, recorded = Workspace(), rows(reference / "ipd_matches.csv")
    assert recorded
    for row in recorded:
        match = playchain.match(row["a"], row["b"], rounds=int(row["turns"]), workspace=workspace)
        assert match.moves == (row["moves_a"], row["moves_b"]), (row["a"], row["b"])
        assert match.scores == (float(row["score_a"]), float(row["score_b"]))


def test_noisy_means_are_within_sampling_error(reference):
    workspace, errors = Workspace(), []
    for seed, row in enumerate(rows(reference / "ipd_noisy_means.csv")):
        turns, episodes = int(row["turns"]), 2000
        duel = {"agents": [row["a"], row["b"]]}
        settings = {"episodes": episodes, "episode_length": turns, "noise": float(row["noise"]), "seed": seed}
        played = playchain.run(duel, workspace=workspace, **settings).episodes
        first = played[played.agent == row["a"]]
        for column, exact in (("reward", "exact_mean_a"), ("opponent_reward", "exact_mean_b")):
            means = first[column] / turns
            error = (means.mean() - float(row[exact])) / (means.std() / math.sqrt(episodes) + 1e-8)
            assert abs(error) < 4.5, row
            errors.append(error)
    assert abs(sum(errors) / len(errors)) < 0.25


@pytest.mark.parametrize(
    ("opponent", "score"),
    [("defector", 915), ("cycler_ddc", 2219), ("cycler_ccd", 3472), ("suspicious_tit_for_tat", 2996), ("prober", 2999)],
)
def test_beaufils_1997(opponent, score):
    assert playchain.match("original_gradual", opponent, rounds=1000).scores[0] == score


def test_press_and_dyson_2012():
    rounds = 2_000_000
    scores = playchain.match("zd_extort3", "cooperator", rounds=rounds).scores
    assert [score / rounds for score in scores] == pytest.approx([3.727, 1.909], abs=0.005)
