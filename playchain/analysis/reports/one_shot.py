"""A stage game's one-shot equilibria and joint optimum, as a report keeps and shows them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from playchain.analysis.reports.report import TextTable

if TYPE_CHECKING:
    import pandas as pd

    from playchain.exact.one_shot import Profile
    from playchain.games.stage import StageGame

PURE, MIXED, OPTIMUM = "pure Nash", "mixed Nash", "joint optimum"
MAX_SHOWN = 6
_SEATS_SPELLED_OUT = 4

Facts = Mapping[str, Any]


class Level(NamedTuple):
    """A line across a plot: a mean over the seats."""

    name: str
    reward: float
    action: float

    @property
    def first_share(self) -> float:
        """Of the first of two named actions."""
        return 1 - self.action


def stage_facts(game: "StageGame") -> dict[str, Any]:
    """What the game declares, as JSON. Its landmarks are those of the range that its actions sample."""
    words = {"numbered": game.numbered, "action_name": game.action_name, "reward_name": game.reward_name}
    return words | {"landmarks": _declared(game)}


def _declared(game: "StageGame") -> list[dict[str, Any]]:
    return [
        {"kind": kind, "actions": None, "values": mark.actions.tolist(), "rewards": mark.payoffs.tolist()}
        for kind, mark in ((PURE, game.nash), (OPTIMUM, game.optimum))
        if mark
    ]


def one_shot_facts(game: "StageGame") -> dict[str, Any]:
    """As JSON."""
    from playchain.exact.one_shot import solve_one_shot

    solved = solve_one_shot(game)
    profiles = [*((PURE, each) for each in solved.pure), *((MIXED, each) for each in solved.mixed)]
    profiles += [(OPTIMUM, solved.optimum)] if solved.optimum else []
    return {"profiles": [_described(game, kind, each) for kind, each in profiles], "remarks": solved.remarks}


def one_shot_frame(facts: Facts) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        (number, profile["kind"], seat, *cells)
        for number, profile in enumerate(facts["profiles"])
        for seat, cells in enumerate(zip(profile["actions"], profile["values"], profile["rewards"], strict=True))
    ]
    return pd.DataFrame(rows, columns=["profile", "kind", "seat", "action", "mean_action", "reward"])


def one_shot_sections(facts: Facts, declared: Sequence[Facts], words: Mapping[str, str]) -> list[str | TextTable]:
    equilibria = [profile for profile in facts["profiles"] if profile["kind"] != OPTIMUM]
    shown = [*equilibria[:MAX_SHOWN], *facts["profiles"][len(equilibria) :], *declared]
    rows = [
        [
            profile["kind"] + ("" if profile["actions"] else f", any {words['action']}"),
            _by_seat(profile["actions"] or [f"{value:,.6g}" for value in profile["values"]]),
            _by_seat([f"{reward:z,.5g}" for reward in profile["rewards"]]),
        ]
        for profile in shown
    ]
    remarks = list(facts["remarks"])
    if (more := len(equilibria) - MAX_SHOWN) > 0:
        remarks.append(f'The table "equilibria" has {more:,} more.')
    if not remarks and not any(profile["kind"] == PURE for profile in equilibria):
        remarks.append("It has no equilibrium in pure actions.")
    table = TextTable("One round by itself", ["", words["action"], words["reward"]], rows, left=3)
    return [*[table] * bool(rows), *[" ".join(remarks)] * bool(remarks)]


def nash_levels(profiles: Sequence[Facts]) -> list[Level]:
    """The best and the worst equilibrium, or the only one. Mixed ones count where there is no pure one."""
    found = [each for each in profiles if each["kind"] == PURE] or [each for each in profiles if each["kind"] == MIXED]
    if not found:
        return []
    name = "Nash" if found[0]["kind"] == PURE else MIXED
    best, worst = _level(f"best {name}", found[0]), _level(f"worst {name}", found[-1])
    return [best._replace(name=name)] if np.isclose(best.reward, worst.reward, rtol=1e-9, atol=0) else [best, worst]


def optimum_levels(profiles: Sequence[Facts]) -> list[Level]:
    return [_level(OPTIMUM, profile) for profile in profiles if profile["kind"] == OPTIMUM]


def gain_between(nash: Sequence[Level], optimum: Sequence[Level], reward: Any) -> Any:
    """How far a reward lies from the best equilibrium's to the optimum's. None unless those two differ."""
    if not (nash and optimum) or (gap := optimum[0].reward - nash[0].reward) <= 1e-9 * abs(optimum[0].reward):
        return None
    return (reward - nash[0].reward) / gap


def _level(name: str, profile: Facts) -> Level:
    return Level(name, float(np.mean(profile["rewards"])), float(np.mean(profile["values"])))


def _described(game: "StageGame", kind: str, profile: "Profile") -> dict[str, Any]:
    if kind == MIXED:
        actions = [
            " + ".join(f"{chance:.1%} {name}" for name, chance in zip(names, chances, strict=True) if chance)
            for names, chances in zip(game.actions, profile.moves, strict=True)
        ]
        values = [float(numbers @ chances) for numbers, chances in zip(game.values, profile.moves, strict=True)]
    else:
        actions = [names[move] for names, move in zip(game.actions, profile.moves, strict=True)]
        values = [float(numbers[move]) for numbers, move in zip(game.values, profile.moves, strict=True)]
    chances = {"chances": [side.tolist() for side in profile.moves]} if kind == MIXED else {}
    return {"kind": kind, "actions": actions, "values": values, "rewards": profile.payoffs.tolist(), **chances}


def _by_seat(texts: Sequence[str]) -> str:
    if len(set(texts)) == 1 and len(texts) > 1:
        return f"{texts[0]} each"
    if len(texts) <= _SEATS_SPELLED_OUT:
        return ", ".join(texts)
    counts = {text: texts.count(text) for text in dict.fromkeys(texts)}
    parts = [f"{text} ({count})" for text, count in counts.items()]
    return ", ".join(parts[:_SEATS_SPELLED_OUT]) + ", ..." * (len(parts) > _SEATS_SPELLED_OUT)
