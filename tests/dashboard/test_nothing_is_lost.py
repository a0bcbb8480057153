"""What a click, an edit or a reload replaces can be had again. With no browser."""

import json

import pytest

import playchain
from dashboard.browsing import until
from playchain.learning.files import table_to_text

MINE = """
from playchain import C, D, Global, behavior

@behavior(globals={"spite": Global(0.0, min=0, max=1)})
def moody(me, ctx):
    me.move = D if me.chance(me.spite) else C
"""
SPIN = """
from playchain import C, D, behavior

@behavior
def spin(me, ctx):
    %s
    i, streak = ctx.round - 1, 0
    while i >= 0 and ctx.their_moves[i] == D:
        streak += 1 - streak
    me.move = D if streak else C
"""


def values(tab):
    return {control["name"]: control["value"] for control in [*tab.view["controls"], *tab.view["more"]]}


def test_a_finished_run_keeps_its_own_labels(unseen):
    tab = unseen()
    tab.set(episodes=40, learning_rate=0.2, epsilon=0.3, noise=0.01, seed=2)
    tab.do("set_speed", speed="max")
    tab.run_to_end()
    before = until(lambda: tab.view["ceiling"] and tab.view)
    tab.set(discount_factor=0.1, episode_length=10, episodes=20)
    tab.do("pin")
    after = tab.view
    assert all(after[key] == before[key] for key in ("ceiling", "reached", "figures", "made_with"))
    label = after["reward"]["lines"][1]["name"]
    assert set(label.removeprefix("run 1: ").split(", ")) == {
        "learning_rate 0.2",
        "epsilon 0.3",
        "noise 0.01",
        "seed 2",
    }
    tab.do("step", by="episode")
    assert until(lambda: tab.view["ceiling"])["value"] < 50 and tab.view["reached"] is None


def test_a_misspelt_name_keeps_the_run_and_an_error_ends_with_its_cause(unseen, write):
    write("behaviors/mine.py", MINE)
    tab = unseen()
    tab.do("choose_opponent", name="moody")
    tab.set(spite=0.8)
    tab.do("step", by="episode")
    tab.edit("behaviors/mine.py", MINE.replace("D if", "DEFECT if"))
    assert "DEFECT" in tab.problem
    tab.do("step", by="episode")
    assert tab.view["figures"]["episode"] == 2
    tab.edit("behaviors/mine.py", MINE.replace("max=1", "max=0.5"))
    assert not tab.problem and "spite" not in json.dumps(tab.recipe)
    tab.edit("behaviors/mine.py", MINE.replace("moody", "grumpy"))
    assert not tab.problem and tab.view["choice"]["opponent"] == "tit_for_tat"
    tab.do("choose_opponent", name="grumpy")
    tab.bring_back(-1)
    assert (tab.view["choice"]["opponent"], tab.view["figures"]["episode"]) == ("moody", 2)


def test_entrants_keep_their_own_values_and_counts(unseen, write):
    agents = "[{agent: q_learner, count: 7, globals: {epsilon: 0.2}}, defector, grudger]"
    write("simulations/ipd_ecology.yaml", f"schedule: moran\nagents: {agents}")
    tab = unseen("population")
    tab.do("show", mode="evolution")
    tab.do("set", name="agents.q_learner.epsilon", value=0.6)
    tab.do("step")
    tab.do("enter", name="q_learner", entered=False)
    tab.edit("globals.yaml", "noise: 0.1")
    tab.do("enter", name="q_learner", entered=True)
    tab.edit("globals.yaml", "noise: 0.2")
    assert values(tab)["agents.q_learner.epsilon"] == 0.6
    assert {item["name"]: item["count"] for item in tab.view["roster"]}["q_learner"] == 7
    tab.bring_back()
    assert tab.view["evolution"]["step"] == 1


def test_a_tournament_waits_while_another_view_is_shown(unseen):
    tab = unseen("population")
    tab.do("set_counts", counts={"defector": 1, "random": 1})
    tab.set(repetitions=100_000, episode_length=1000)
    tab.do("play")
    tab.do("show", mode="evolution")
    assert not tab.view["running"]
    tab.do("show", mode="tournament")
    assert tab.view["running"]
    tab.do("pause")
    tab.set(repetitions=2)
    tab.run_to_end()
    tab.set(noise=0.1)
    assert tab.view["outdated"] == ["noise 0.1"]
    tab.set(noise=0)
    tab.edit("globals.yaml", "# a comment")
    assert tab.view["outdated"] == []


def test_moran_goes_on_with_mutation_and_again_takes_another_seed(unseen):
    tab = unseen("population")
    tab.do("show", mode="evolution")
    tab.do("choose_simulation", name="ipd_moran")
    tab.do("set_speed", speed="max")
    first, second = tab.run_to_end()["evolution"], tab.run_to_end()["evolution"]
    assert first["fixed"] and second["fixed"] and first["charts"] != second["charts"] and values(tab)["seed"] == 1
    tab.set(mutation=0.5)
    tab.do("step")
    assert (tab.view["evolution"]["fixed"], tab.view["evolution"]["step"]) == (False, second["step"] + 1)


def test_a_match_outlasts_an_edit_and_a_loaded_table_keeps_its_epsilon(unseen):
    tab = unseen("play")
    tab.do("move", move="d")
    tab.edit("globals.yaml", "payoffs: {temptation: 9}")
    tab.do("choose_opponent", name="tit_for_tat")
    assert (tab.view["match"]["played"], tab.view["payoffs"][1][0], tab.view["outdated"]) == (1, 5, True)
    tab.do("new_match")
    assert (tab.view["match"]["played"], tab.view["payoffs"][1][0]) == (0, 9)
    tab.bring_back()
    tab.do("move", move="c")
    assert [side["score"] for side in tab.view["match"]["sides"]] == [5, 5]

    tab.do("choose_opponent", name="q_learner")
    assert tab.view["learner"]["mostly_random"]
    table = table_to_text(playchain.run(epsilon=0.5, episodes=600).q_tables["q_learner"])
    assert tab.upload("load_table", "half.json", table) is None
    assert "the table is empty" in tab.upload("load_table", "empty.json", "{}")
    assert tab.view["learner"]["epsilon"] == pytest.approx(0.5 * 0.995**600) and tab.view["learner"]["learns"]
    tab.do("set_habit", name="learning", value=False)
    tab.set(episode_length=7)
    assert not tab.view["learner"]["learns"] and not tab.view["learner"]["mostly_random"]


def test_tic_tac_toe_keeps_its_table_its_game_and_its_training(unseen):
    tab = unseen("tictactoe")
    assert tab.act("set_games", games="0") == 'Games to train must be a whole number from 1 to 100,000,000, not "0".'
    tab.do("set_games", games="100,000,000")
    tab.do("set_delay", seconds=5)
    tab.do("train")
    until(lambda: tab.view["size"])
    tab.do("choose_partner", partner="self")
    assert tab.view["training"]["of"] == 100_000_000
    tab.do("set_watch", on=True)  # so that stopping asks for no proof
    tab.do("pause")
    size = tab.view["size"]
    tab.do("reset")
    assert tab.view["size"] == 0
    tab.bring_back()
    assert tab.view["size"] == size
    tab.do("place", cell=4)
    tab.do("choose_opponent", name="q_learner")
    tab.do("choose_side", side=0)
    assert tab.view["board"]["cells"][4] == 1
    tab.do("choose_opponent", name="minimax")
    tab.do("prove", whom="minimax")
    assert tab.view["proof"] is None and tab.view["minimax_proof"]
    tab.bring_back()
    tab.do("set_delay", seconds=0)
    until(lambda: sorted(tab.view["board"]["cells"])[-2:] == [1, 2])
    assert tab.view["opponent"] == "q_learner"


def test_a_game_of_hex_is_saved_whole_and_named_for_those_who_played_it(unseen):
    tab = unseen("hex")
    tab.do("choose_engine", place=0, name="random")
    tab.do("choose_size", size=5)
    tab.do("choose_colour", colour="black")

    def reply():
        until(lambda: not tab.view["engine_to_move"])
        tab.do("place", cell=min(set(range(25)) - {cell for cell, _ in tab.view["board"]["stones"]}))
        return until(lambda: not tab.view["engine_to_move"] and tab.view["moves"])

    def saved():
        tab.do("save")
        return tab.downloads[-1].decode()

    moves, whole = reply(), saved()
    for _ in range(3):
        tab.do("undo")
    assert (tab.view["moves"], tab.view["can_undo"], saved()) == (moves[:1], False, whole)
    tab.do("redo")
    tab.do("choose_size", size=5)
    tab.do("choose_rule", rule="free")
    tab.bring_back()
    assert tab.view["moves"] == moves

    tab.upload("load", "old.sgf", "(;FF[4]GM[11]SZ[5]FC[W]PB[Ann]PW[hex_mcts:expert];B[a1];W[b2])")
    tab.do("choose_mode", mode="computer")
    assert (tab.view["colour"], tab.view["names"]) == ("white", ["", "random"])
    reply()
    assert "PB[Ann, then a person]PW[hex_mcts:expert, then random]" in saved()


@pytest.mark.parametrize(
    ("path", "actions", "keys"),
    [
        (
            "analysis",
            [("choose_opponent", {"name": "grudger"}), ("set", {"name": "seed", "value": str(2**60 + 1)})],
            ("controls", "choice"),
        ),
        (
            "population",
            [("show", {"mode": "evolution"}), ("set_count", {"name": "defector", "count": "1,000"})],
            ("mode", "roster"),
        ),
        (
            "play",
            [("choose_opponent", {"name": "grudger"}), ("set", {"name": "noise", "value": 0.1})],
            ("opponent", "controls"),
        ),
        ("sweep", [("vary", {"place": 1, "name": "opponent"}), ("set_repetitions", {"count": 3})], ("axes", "runs")),
        (
            "tictactoe",
            [("choose_partner", {"partner": "self"}), ("set_rate", {"name": "epsilon", "value": 0.2})],
            ("partner", "rates"),
        ),
        ("hex", [("choose_mode", {"mode": "people"}), ("choose_size", {"size": 4})], ("mode", "board")),
        ("tutorial", [("tick", {"numbers": [0]}), ("choose", {"number": 1})], ("contents", "number")),
    ],
)
def test_a_recipe_restores_the_settings(unseen, path, actions, keys):
    tab = unseen(path)
    fresh = tab.view
    for name, arguments in actions:
        tab.do(name, **arguments)
    again = unseen(path, recipe=[*tab.recipe, "junk"])
    assert not again.message and all(again.view[key] == tab.view[key] != fresh[key] for key in keys)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["pause", "close"])
@pytest.mark.parametrize("line", ["pass", "repr(object())"], ids=["compiled", "python"])
def test_a_loop_that_never_ends_is_stopped_and_named(unseen, write, line, ending):
    write("behaviors/spin.py", SPIN % line)
    write("simulations/ipd_q.yaml", "agents: [spin, defector]")
    tab = unseen()
    assert ("runs in Python" in "".join(tab.view["notes"])) == (line != "pass")
    tab.do("play")
    until(lambda: tab.tab.pages["analysis"].run.begun)
    if ending == "close":
        tab.tab.close()
        until(lambda: not tab.tab.pages)
        return
    said = tab.act("pause")
    assert "spin.py" in said and '"spin"' in said
    assert (tab.view["running"], tab.view["figures"]["episode"]) == (False, 0)
    tab.do("choose_simulation", name="chicken_q")
    tab.do("step", by="episode")


@pytest.mark.slow
def test_a_loop_is_stopped_too_in_a_behavior_that_owns_a_resource(unseen, write):
    write(
        "behaviors/spin.py", (SPIN % "pass").replace("@behavior", '@behavior(resources={"notes": lambda me, game: []})')
    )
    tab = unseen("play")
    tab.do("choose_opponent", name="spin")
    tab.do("move", move="d")
    tab.tab.receive(tab._sent, "move", {"move": "d"})
    assert '"spin" was still running' in tab.act("halt")
