import json
import math
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import playchain
from playchain import InputError
from playchain.discovery import machines
from playchain.games.draws import Draws

SMALL = {"rounds": 10, "generations": 12, "candidates": 20, "held_out": [], "workers": 0}
FIELD = ["cooperator", "tit_for_tat", "alternator"]
BIDDER = """
    from playchain import C, D, Field, Global, behavior

    @behavior(fields={"left": Field("fuel")}, globals={"quit_at": Global(1, min=0, max=30), "fuel": 99.0, "idle": 7})
    def quitter(me, ctx):
        me.left -= 1
        me.move = D if ctx.round >= me.quit_at or me.left < 0 else C
"""


def evolve(family="state_machine", against=FIELD, **options):
    return playchain.evolve(family, against, **SMALL | options)


@pytest.mark.parametrize(("family", "best"), [("state_machine", 50), ("memory_one", 50), ("lookup_table", 48)])
def test_each_family_learns_to_exploit_a_cooperator(family, best):
    """A table cooperates until it has a round to look up."""
    found = evolve(family, ["cooperator"], **{"depth": 1} if family == "lookup_table" else {})
    assert playchain.match(found.agent, "cooperator", rounds=10).scores[0] == best
    assert (found.score, found.ceiling) == (best / 10, 5)


def test_the_scores_are_those_of_the_saved_agent():
    found = evolve(against={"cooperator": 3, "tit_for_tat": 1}, held_out=["alternator"], name="mine")
    assert found.save() == Path("agents/mine.yaml").resolve()
    scores = [playchain.match("mine", other, rounds=10).scores[0] / 10 for other in FIELD]
    assert found.score == pytest.approx((3 * scores[0] + scores[1]) / 4)
    assert found.held_out_score == pytest.approx(scores[2])
    assert (found.ceiling, found.held_out_ceiling) == pytest.approx(((3 * 5 + 3.2) / 4, 3))
    assert found.table("opponents")["unevolved"].tolist() == [3, 3, 2.3]
    assert playchain.tournament([found.agent, *FIELD], rounds=10).ranking["agent"].isin(["mine"]).any()
    with pytest.raises(InputError, match="exists"):
        evolve(against="defector").save("mine")


@pytest.mark.parametrize(("genes", "gene"), [(None, "quit_at"), ({"fuel": (0, 30)}, "fuel")])
def test_a_users_behavior_learns_to_defect_in_the_last_round(write, genes, gene):
    """`fuel` gives a field its first value, so each candidate needs a record of its own."""
    write("behaviors/quitter.py", BIDDER)
    found = evolve(
        "quitter", "tit_for_tat", genes=genes, engine="python", generations=5, **{"quit_at": 30} if genes else {}
    )
    assert math.floor(found.agent["globals"][gene]) == 9
    assert playchain.match(found.agent, "tit_for_tat", rounds=10, engine="python").scores[0] == 32


@pytest.mark.slow
def test_workers_and_resuming_change_nothing():
    noisy = {"noise": 0.1, "caution": 1, "generations": 4, "candidates": 8, "rounds": 4}
    whole = evolve(**noisy)
    evolve(**noisy | {"generations": 2}, out="search")
    resumed = evolve(**noisy, out="search", resume=True, workers=2)
    assert (resumed.agent, resumed.score) == (whole.agent, whole.score)
    assert resumed.table("generations").equals(whole.table("generations"))
    assert not evolve(**noisy, seed=1).table("generations").equals(whole.table("generations"))
    with pytest.raises(InputError, match=r"noise was 0\.1, not 0\.2"):
        evolve(**noisy | {"noise": 0.2}, out="search", resume=True)
    with pytest.raises(InputError, match="already holds a search"):
        evolve(**noisy, out="search")
    record = json.loads((path := Path("search/search.json")).read_text())
    for damage, words in [
        ({"format": 2}, "Upgrade"),
        ({"genomes": [[99] * 36] * 8}, "damaged"),
        ({"genomes": [[0]]}, "damaged"),
        ({"best": None}, "damaged"),
    ]:
        path.write_text(json.dumps(record | damage))
        with pytest.raises(InputError, match=words):
            evolve(**noisy, out="search", resume=True)


def test_both_engines_find_the_same():
    tiny = {"noise": 0.1, "generations": 3, "candidates": 8, "rounds": 4, "against": "alternator"}
    python, compiled = (evolve(**tiny, engine=engine) for engine in ("python", "compiled"))
    assert (python.agent, python.score) == (compiled.agent, compiled.score)


def test_a_share_is_held_out_and_never_trained_against():
    table = evolve(held_out=0.34).table("opponents")
    assert sorted(table["opponent"]) == sorted(FIELD)
    assert table["opponents"].tolist() == ["training", "training", "held_out"]


def test_a_simulation_lends_its_agents_and_its_game(write):
    write("simulations/hunt.yaml", "game: stag_hunt\nschedule: moran\nagents: {cooperator: 4}\nglobals: {steps: 9}")
    found = evolve("memory_one", "hunt")
    assert found.score == playchain.match("cooperator", "cooperator", game="stag_hunt", rounds=1).scores[0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"family": "state_machin"}, 'Did you mean "state_machine"'),
        ({"family": "tit_for_tat"}, "no global to search"),
        ({"family": "memory_one", "genes": {"vector": (0, 2)}}, "the gene vector"),
        ({"family": "memory_one", "states": 3}, "size of a state_machine"),
        ({"against": []}, "no opponent"),
        ({"against": "ipd_tournamen"}, 'Did you mean "ipd_tournament"'),
        ({"held_out": ["cooperator"]}, "cannot also be"),
        ({"held_out": 1}, "leaves none"),
        ({"generations": 0}, "generations must be"),
        ({"steps": 5}, "means nothing"),
        ({"name": "../x"}, "name has letters"),
        ({"resume": True, "out": "nowhere"}, "no search to resume"),
    ],
)
def test_a_bad_request_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        evolve(**options)


def test_the_command_saves_an_agent_and_keeps_an_earlier_one(cli, write):
    earlier = write("agents/evolved_state_machine.yaml", "agent: defector")
    words = ["evolve", "state_machine", "--against", "cooperator,alternator", "--held-out", "tit_for_tat"]
    words += ["--rounds", 10, "--generations", 10, "--workers", 0]
    status, out, _ = cli(*words)
    assert status == 0 and "mean ceiling" in out and earlier.read_text() == "agent: defector"
    assert playchain.match("evolved_state_machine_2", "cooperator", rounds=10).scores[0] == 50
    assert Path("runs/evolved_state_machine-001/machine.png").is_file()
    assert cli(*words, "--name", "evolved_state_machine").status == 2


def test_the_smallest_machine_plays_alike():
    def answers(machine, seen):
        states = [0]
        for move in seen:
            states.append(machine[states[-1], 1 + move])
        return machine[states, 0].tolist()

    spread_tit_for_tat = np.array([[0, 2, 3], [1, 0, 3], [0, 0, 1], [1, 2, 1], [1, 4, 4]])
    assert machines.smallest(spread_tit_for_tat).tolist() == [[0, 0, 1], [1, 0, 1]]
    for machine in (Draws(0).fractions(30 * 12).reshape(30, 4, 3) * [2, 4, 4]).astype(int):
        small = machines.smallest(machine)
        assert all(answers(machine, seen) == answers(small, seen) for seen in product((0, 1), repeat=7))
