"""Random actions and file edits on each page. After every one, each label must agree with what made its result."""

import json
import os
import random
import shlex
from pathlib import Path

import pytest

import playchain
from dashboard.browsing import until
from playchain.cli.options import overrides
from playchain.dashboard.pages.hex.lessons import LESSONS
from playchain.dashboard.reports import ShownReport

pytestmark = pytest.mark.slow

MOODY = """
from playchain import C, D, Global, behavior

@behavior(globals={"spite": Global(0.0, min=0, max=%s)}, resources={"nothing": lambda me, game: None})
def %s(me, ctx):
    me.move = %s if me.chance(me.spite) else C
"""
DRIFTER = """
from playchain import Global, behavior

@behavior(on="step", globals={"fertility": Global(0.2, min=0, max=1)}, resources={"nothing": lambda me, game: None})
def drifter(me, ctx):
    me.go_by(1, 0)
    if me.chance(me.fertility) and ctx.count() < 50:
        me.spawn()
"""
SHORT = "episodes: 6\nsteps: 4\ntrials: 3\npopulation_size: 4\n"
EDITS = [
    *(("globals.yaml", f"{SHORT}episode_length: {length}\nnoise: {noise}") for length in (4, 7) for noise in (0, 0.2)),
    ("globals.yaml", f"{SHORT}episode_length: 4\npayoffs: {{temptation: 4}}\nlearning_rate: 0.3"),
    ("globals.yaml", "noise: ["),
    *(
        ("behaviors/mine.py", MOODY % how)
        for how in ((1, "moody", "D"), (0.2, "moody", "D"), (1, "grumpy", "D"), (1, "moody", "D,,"))
    ),
]
SETTINGS = {"episode_length": [3, 5], "noise": [0, 0.1], "seed": [1, 2]}


def setting(dice, **more):
    name, values = dice.choice(list({**SETTINGS, **more}.items()))
    return "set", {"name": name, "value": dice.choice(values)}


def by_command(command):
    _, _, simulation, *options = shlex.split(command)
    return playchain.run(simulation, **overrides(options[1::2]))


class Use:
    """`actions` are those to draw from. `check` is given the view before and after, and what came between."""

    steps = 45

    def __init__(self, tab, dice):
        self.tab, self.dice = tab, dice

    def is_at_rest(self, view):
        return not view.get("running")

    def work(self, view):
        """How much there is that could be lost. None if the page holds nothing."""


class Analysis(Use):
    def actions(self):
        dice = self.dice
        return [
            *[("step", {"by": "episode"})] * 5,
            ("step", {"by": "round"}),
            ("reset", {}),
            ("pin", {}),
            *[
                setting(
                    dice, episodes=[2, 9], discount_factor=[0.1, 0.95], epsilon=[0.2, 1], lookback=[1, 2], spite=[0.5]
                )
            ]
            * 4,
            ("choose_opponent", {"name": dice.choice(["moody", "grudger", "random"])}),
        ]

    def is_at_rest(self, view):
        return view["ceiling"]

    def work(self, view):
        return view["figures"]["episode"]

    def check(self, before, view, name):
        figures = view["figures"]
        assert figures["episode"] <= figures["episodes"]
        if name in ("set", "edit", "pin") and figures["episode"] and not before["figures"]["in_match"]:
            assert all(view[key] == before[key] for key in ("made_with", "ceiling", "reached", "match"))
        if name == "pin" and figures["episode"]:
            assert view["reward"]["lines"][-3]["name"].endswith(", ".join(view["made_with"]))
        if command := view["keep"] and view["keep"]["command"]:
            results = by_command(command)
            assert view["reward"]["lines"][0]["y"] == results.episodes.reward[::2].tolist()
            assert view["choice"]["opponent"] == results.agent_names[1]
            assert view["ceiling"]["value"] == results.findings["ceilings"]["q_learner"]["value"]
            check_labels(view["made_with"], results)


def check_labels(labels, results):
    simulation = results.info["simulation"]
    values = simulation["globals"] | {
        key: value for agent in simulation["agents"] for key, value in agent["globals"].items()
    }
    said = dict(label.split(" ", 1) for label in labels)
    assert said == {name: str(values[name]) for name in said}
    assert not values.get("noise") or "noise" in said


class Population(Use):
    def __init__(self, tab, dice):
        super().__init__(tab, dice)
        for mode in ("evolution", "tournament"):
            tab.do("show", mode=mode)
            tab.do("set_counts", counts={"defector": 1, "random": 1, "moody": 1})
        tab.do("set_speed", speed="max")

    def actions(self):
        dice = self.dice
        return [
            *[("step" if self.tab.view["evolution"] else "play", {})] * 4,
            ("show", {"mode": dice.choice(["tournament", "evolution"])}),
            ("show_match", {"row": 0, "column": 1}),
            ("enter", {"name": dice.choice(["grudger", "moody"]), "entered": dice.random() < 0.5}),
            *[setting(dice, steps=[2, 3])] * 2,
        ]

    def work(self, view):
        return view["evolution"] and view["evolution"]["step"]

    def check(self, before, view, name):
        if view["results"] and name in ("set", "edit", "enter"):
            assert (view["results"], view["made_with"]) == (before["results"], before["made_with"])
        if view["results"] and name == "play":
            assert view["outdated"] == []
        if view["evolution"]:
            assert view["evolution"]["step"] <= view["evolution"]["steps"]
        if command := view["keep"] and view["keep"]["command"]:
            results = by_command(command)
            check_labels(view["made_with"][1:], results)
            if view["results"]:
                medians = {row["agent"]: row["median_score"] for row in view["results"]["ranking"]}
                assert medians == pytest.approx(results.ranking.set_index("agent").median_score.to_dict(), rel=1e-5)
            else:
                shares = results.table("shares").groupby("agent", observed=True).share.last().to_dict()
                assert {row["name"]: row["share"] for row in view["evolution"]["legend"]} == shares


class OtherViews(Use):
    """Of the Population page."""

    page, steps = "population", 25

    def __init__(self, tab, dice):
        super().__init__(tab, dice)
        for mode in ("pairing", "invasion", "spatial"):
            tab.do("show", mode=mode)
            tab.do("set_counts", counts={"defector": 1, "random": 1})
        tab.set(grid_width=4, grid_height=4)

    def actions(self):
        dice = self.dice
        return [
            ("step" if self.tab.view["evolution"] else "play", {}),
            ("show", {"mode": dice.choice(["pairing", "invasion", "spatial"])}),
            ("enter", {"name": "moody", "entered": dice.random() < 0.5}),
            *[setting(dice)] * 2,
        ]

    work = Population.work

    def check(self, before, view, name):
        if view["report"] and name in ("set", "edit", "enter"):
            assert (view["report"], view["made_with"]) == (before["report"], before["made_with"])
        if view["report"] and name == "play":
            assert view["outdated"] == []
        if command := view["keep"] and view["keep"]["command"]:
            results = by_command(command)
            check_labels(view["made_with"][1:], results)
            if view["report"]:
                assert view["report"]["sections"] == json.loads(json.dumps(ShownReport(results).view()["sections"]))
            else:
                shares = results.table("shares").groupby("agent", observed=True).share.last().to_dict()
                assert {row["name"]: row["share"] for row in view["evolution"]["legend"]} == shares


class World(Use):
    def __init__(self, tab, dice):
        super().__init__(tab, dice)
        tab.edit("behaviors/drifter.py", DRIFTER)
        tab.edit("simulations/pond.yaml", "schedule: activation\nagents: {drifter: 3}\nglobals: {grid_width: 5}")
        tab.do("choose_simulation", name="pond")
        tab.do("set_speed", speed="max")

    def actions(self):
        dice = self.dice
        values = {"seed": [1, 2], "steps": [2, 5], "fertility": [0, 0.5], "agents.drifter.count": [1, 4]}
        name = dice.choice(list(values))
        return [
            *[("step", {})] * 4,
            ("play" if self.tab.view["step"] < 6 else "reset", {}),
            ("follow", {"id": dice.choice([0, 3, None])}),
            *[("set", {"name": name, "value": dice.choice(values[name])})] * 3,
        ]

    def work(self, view):
        return view["step"]

    def check(self, before, view, name):
        assert view["step"] <= view["steps"]
        if name in ("set", "edit", "follow") and view["step"]:
            assert all(view[key] == before[key] for key in ("step", "made_with", "counts"))
        if name == "step":
            assert (view["step"], view["outdated"]) == (before["step"] + 1, [])
        if command := view["keep"] and view["keep"]["command"]:
            results = by_command(command)
            last = results.table("census").iloc[-1]
            assert (view["step"], view["counts"][0]["count"]) == (last["step"], last["count"])
            check_labels([label for label in view["made_with"][1:] if not label.startswith("agents.")], results)


class Play(Use):
    def actions(self):
        dice = self.dice
        return [
            *[("move", {"move": dice.choice("cd")})] * 6,
            ("new_match", {}),
            setting(dice),
            ("choose_opponent", {"name": dice.choice(["moody", "defector", "q_learner"])}),
        ]

    def work(self, view):
        return None if view["over"] else view["match"]["played"]

    def check(self, before, view, name):
        mine, theirs = view["match"]["sides"]
        pairs = list(zip(mine["moves"], theirs["moves"], strict=True))
        assert mine["score"] == sum(view["payoffs"][a][b] for a, b in pairs)
        assert (theirs["name"], view["over"]) == (view["opponent"], len(pairs) == view["length"])
        if name == "edit" and before["match"]["played"] and before["opponent"] != "moody":
            assert view["match"] == before["match"]


class Sweep(Use):
    def actions(self):
        dice, place = self.dice, self.dice.choice([0, 1])
        return [
            ("vary", {"place": place, "name": dice.choice(["noise", "lookback", "opponent", ""])}),
            ("vary", {"place": place, "name": "epsilon", "values": dice.choice(["0 to 1 by 0.5", "7", "0.5"])}),
            ("set_repetitions", {"count": dice.choice([1, 4, "x"])}),
            setting(dice),
        ]

    def check(self, before, view, name):
        first, second, *_ = (*(axis["count"] for axis in view["axes"]), 1)
        assert view["runs"] == first * second * view["repetitions"] and bool(view["problem"]) != bool(view["runs"])


class TicTacToe(Use):
    def __init__(self, tab, dice):
        super().__init__(tab, dice)
        tab.do("set_delay", seconds=0)

    def actions(self):
        dice = self.dice
        return [
            *[("place", {"cell": dice.randrange(9)})] * 6,
            (dice.choice(["new_game", "reset"]), {}),
            ("choose_side", {"side": dice.choice([0, 1])}),
            ("choose_opponent", {"name": dice.choice(["q_learner", "minimax"])}),
            ("choose_partner", {"partner": dice.choice(["random", "self"])}),
            ("prove", {"whom": "minimax"}),
        ]

    def is_at_rest(self, view):
        return view["board"]["to_move"] != 1 - view["side"]

    def work(self, view):
        return view["size"]

    def check(self, before, view, name):
        assert view["proof"] is None
        assert view["opponent"] != "minimax" or view["board"]["winner"] != view["side"]
        if name == "place" and view["opponent"] == "minimax":
            assert (view["results"].get("win", 0), view["size"]) == (before["results"].get("win", 0), before["size"])


class Hex(Use):
    def __init__(self, tab, dice):
        super().__init__(tab, dice)
        tab.do("choose_engine", place=0, name="random")
        tab.do("choose_size", size=4)

    def actions(self):
        dice = self.dice
        return [
            *[("place", {"cell": dice.randrange(16)})] * 5,
            *((name, {}) for name in ("undo", "undo", "redo", "reset")),
            ("choose_size", {"size": dice.choice([4, 5])}),
            ("choose_mode", {"mode": dice.choice(["people", "computer"])}),
            ("choose_colour", {"colour": dice.choice(["white", "black"])}),
        ]

    def is_at_rest(self, view):
        return not view["busy"]

    def work(self, view):
        self.tab.do("save")
        return self.tab.downloads[-1].count(b";") - 1

    def check(self, before, view, name):
        engines = [view["mode"] == "computer" and colour != view["colour"] for colour in view["board"]["colours"]]
        assert view["names"] == ["random" * is_engine for is_engine in engines]
        assert len(view["moves"]) == len(view["board"]["stones"])


class Tutorial(Use):
    """The lessons that need no engine."""

    def actions(self):
        dice, view = self.dice, self.tab.view
        right = [("place", {"cell": cell}) for cell in view["targets"][:1]]
        return [
            *right * 4,
            ("place", {"cell": dice.randrange(9)}),
            *((name, {}) for name in ("hint", "hint", "reset")),
            ("choose", {"number": dice.randrange(len(LESSONS) - 1)}),
        ]

    def is_at_rest(self, view):
        return not view["waiting"]

    def work(self, view):
        lesson = LESSONS[view["number"]]
        return None if view["done"] else len(view["board"]["stones"]) - len(f"{lesson.white} {lesson.black}".split())

    def check(self, before, view, name):
        lesson = LESSONS[view["number"]]
        assert (view["text"], view["board"]["size"]) == (list(lesson.text), lesson.size)
        ticks, earlier = ({at for at, item in enumerate(each["contents"]) if item["done"]} for each in (view, before))
        assert ticks == earlier | ({view["number"]} if view["done"] else set())


class Puzzles(Use):
    steps = 12

    def actions(self):
        dice, puzzle = self.dice, self.puzzle(self.tab.view)
        return [
            ("place", {"cell": dice.choice(sorted(puzzle.winning_moves))}),
            *((name, {}) for name in ("undo", "reset")),
            ("choose", {"number": dice.randrange(3)}),
        ]

    def puzzle(self, view):
        return self.tab.tab.pages["puzzles"]._puzzles[view["tier"]][view["number"]]

    def is_at_rest(self, view):
        return not view["busy"]

    def check(self, before, view, name):
        position = self.puzzle(view).position
        assert (view["board"]["size"], view["player"]) == (position.size, position.player)
        assert view["solved"][view["number"]] or view["winner"] != view["player"]


class Compare(Use):
    def actions(self):
        dice = self.dice
        return [
            *[("place", {"cell": dice.randrange(9)})] * 3,
            *((name, {}) for name in ("undo", "clear")),
            ("choose_stage", {"games": dice.choice([10_000, 100_000])}),
        ]

    def is_at_rest(self, view):
        return view["training"] is None

    def check(self, before, view, name):
        free = (
            []
            if view["board"]["to_move"] is None
            else [at for at, mark in enumerate(view["board"]["cells"]) if not mark]
        )
        assert sorted(map(int, view["minimax"]["cells"] if free else ())) == free
        if name != "choose_stage":
            assert (view["stage"], view["size"]) == (before["stage"], before["size"])


class Results(Use):
    """Its edits are to the folders."""

    def actions(self):
        dice, folder = self.dice, Path(self.dice.choice("ab"))
        if dice.random() < 0.15:
            (sound := Path(".sound")).mkdir(exist_ok=True)
            playchain.run(
                {"agents": ["defector"]}, episodes=dice.randint(2, 9), out=folder, overwrite=True, workspace=sound
            )
        elif dice.random() < 0.1 and folder.exists():
            folder.rename(f".{dice.random()}")
        return [("refresh", {}), ("choose", {"name": folder.name})]

    def check(self, before, view, name):
        if view["report"] and not self.tab.act("download", name="episodes", kind="csv"):
            episodes = (self.tab.downloads[-1].count(b"\n") - 1) // 2
            assert f"{episodes} episodes" in json.dumps(self.tab.view["report"]["sections"])


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLAYCHAIN_TEST_SEEDS", 1))))
@pytest.mark.parametrize(
    "use", [Analysis, Population, OtherViews, World, Play, Sweep, TicTacToe, Compare, Hex, Tutorial, Puzzles, Results]
)
def test_labels_agree_and_nothing_is_lost(unseen, write, use, seed):
    write(*EDITS[0])
    write("behaviors/mine.py", MOODY % (1, "moody", "D"))
    tab, dice = unseen(getattr(use, "page", use.__name__.lower())), random.Random(seed)
    user, done = use(tab, dice), []

    def at_rest():
        return until(lambda: (view := tab.view) and user.is_at_rest(view) and view)

    for _ in range(use.steps):
        before, chance = at_rest(), dice.random()
        work, kept = user.work(before), tab.frames[-1]["discarded"][:1]
        if chance < 0.15:
            name, arguments = "edit", dice.choice(EDITS)
            tab.edit(*arguments)
        else:
            name, arguments = (
                ("bring_back", {"number": kept[0]["number"]}) if kept and chance < 0.22 else dice.choice(user.actions())
            )
            assert "went wrong" not in (tab.act(name, **arguments) or "")
        done.append((name, arguments))
        try:
            view = at_rest()
            user.check(before, view, name)
            if work and (left := user.work(view)) is not None and left < work and name != "show":
                assert tab.frames[-1]["discarded"][:1] not in ([], kept), "work was lost"
        except AssertionError as error:
            error.add_note(f"after {done}")
            raise
    assert not [frame for frame in tab.frames if "went wrong" in json.dumps(frame["message"])]
