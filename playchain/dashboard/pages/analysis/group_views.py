"""A group's run as charts and words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playchain.analysis.reports.one_shot import Level, gain_between, nash_levels, optimum_levels, stage_facts
from playchain.analysis.reports.report import counted
from playchain.dashboard import charts
from playchain.dashboard.charts import Series
from playchain.dashboard.pages.analysis.group_run import Deviation, GroupRun
from playchain.exact.settled import FrozenGroup, Unsettled, settled_outcome
from playchain.games.stage import StageGame
from playchain.learning.exploration import exploration_rates
from playchain.learning.freezing import stopping_exploration
from playchain.schedules.settling import action_values

MAX_LINES = 8
LATEST_ROUNDS = 40
_ROLLING_POINTS = 5
_NASH, _OPTIMUM = "#8494a5", "#1b2733"
_CYCLE_SHOWN = 6


class Levels:
    """Those that the game declares, or else those of `found`, which is None while they are being worked out."""

    def __init__(self, game: StageGame, found: Mapping[str, Any] | None) -> None:
        declared, profiles = stage_facts(game)["landmarks"], found["profiles"] if found else []
        self.nash = nash_levels(declared) or nash_levels(profiles)
        self.optimum = optimum_levels(declared) or optimum_levels(profiles)

    def rules(self, measure: str) -> list[dict[str, Any]]:
        def rule(level: Level, colour: str) -> dict[str, Any]:
            return charts.rule(f"{level.name} {getattr(level, measure):z,.4g}", getattr(level, measure), colour)

        return [*(rule(level, _OPTIMUM) for level in self.optimum), *(rule(level, _NASH) for level in self.nash)]

    def gain(self, reward: float | None) -> float | None:
        return None if reward is None else charts.number(gain_between(self.nash, self.optimum, reward))


def figures(run: GroupRun, levels: Levels) -> dict[str, Any]:
    recent = [series.rolling(_ROLLING_POINTS)[-1] for series in run.rewards if len(series.x)]
    reward = float(np.mean(recent)) if recent else None
    population = run.driver.world.population
    kind = run.plan.entrants[0].kind
    rates = exploration_rates(kind.rates, stopping_exploration(kind))
    return {
        "episode": run.episodes,
        "episodes": run.target,
        "rounds": run.rounds,
        "one_match": run.one_match,
        "ended": not run.steps_left and not run.can_run_on,
        "stable": run.schedule.over,
        "reward_name": run.game.reward_name,
        "reward": reward,
        "gain": levels.gain(reward),
        "rate": {"name": rates[0], "value": charts.number(getattr(population.me(0), rates[0]))} if rates else None,
    }


def charts_of(run: GroupRun, levels: Levels) -> dict[str, Any]:
    game, unit = run.game, "Round" if run.one_match else "Episode"
    names = [entrant.name for entrant in run.plan.entrants]

    def along(series: Sequence[Series], label: str, measure: str) -> dict[str, Any]:
        lines = [
            charts.line(name, each.x, each.rolling(_ROLLING_POINTS), charts.colour(place))
            for place, (name, each) in enumerate(zip(names[:MAX_LINES], series, strict=False))
        ]
        return charts.chart(
            unit, label, lines, levels.rules(measure), x_range=(0, _axis_end(run)), percent=measure == "first_share"
        )

    drawn = {"reward": along(run.rewards, f"{game.reward_name.capitalize()} a round", "reward"), "action": None}
    if game.numbered:
        drawn["action"] = along(run.actions, game.action_name.capitalize(), "action")
    elif run.action_column:
        drawn["action"] = along(run.actions, f"Playing {game.actions[0][0]}", "first_share")
    arena = run.driver.world.arena
    played = arena.seats[0].round if run.rounds else 0
    moves = np.column_stack([arena.history(seat)[-LATEST_ROUNDS:][:played] for seat in range(game.seats)])
    rounds = np.arange(1 - len(moves), 1)
    latest = _by_round(rounds, action_values(game, moves), run.names, _action_label(game), levels.rules("action"))
    return drawn | {
        "latest": latest | {"x_label": "Round, from the latest"},
        "more_seats": max(len(names) - MAX_LINES, 0),
    }


def deviation(shown: Deviation, levels: Levels) -> dict[str, Any]:
    game, seat, rounds = shown.game, shown.seat, np.arange(len(shown.moves))
    rewards, usual = game.payoffs_at(shown.moves), game.payoffs_at(shown.usual)
    before, forced = (game.actions[seat][moves[1, seat]] for moves in (shown.usual, shown.moves))
    text = (
        f"As they were after {counted(shown.rounds_learned, 'round')}, {shown.names[seat]} plays {forced} "
        f"in place of {before}. Over these {len(rounds) - 1} rounds it earns "
        f"{rewards[1:, seat].sum():z,.4g} in place of {usual[1:, seat].sum():z,.4g}."
    )
    seats = (
        [seat, *(other for other in range(game.seats) if other != seat)]
        if seat >= MAX_LINES
        else list(range(game.seats))
    )
    names = [shown.names[each] for each in seats]
    actions = action_values(game, shown.moves)[:, seats]
    return {
        "text": text,
        "action": _by_round(rounds, actions, names, _action_label(game), levels.rules("action")),
        "reward": _by_round(rounds, rewards[:, seats], names, game.reward_name.capitalize(), levels.rules("reward")),
    }


def verdict(group: FrozenGroup, discounts: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """What they would settle on if they stopped learning now."""
    try:
        outcome = settled_outcome(group, discounts)
    except Unsettled as reason:
        return unknown(str(reason))
    game, gains, length = group.game, outcome.gains, len(outcome.moves)
    text = (
        "They would repeat one round for ever. "
        if length == 1
        else f"They would go round a cycle of {length:,} rounds. "
    )
    if gains is None:
        text += f"Whether a seat could gain is not known: {outcome.reason}."
    elif gains.one_shot.any():
        text += f"That is no equilibrium: {names[int(gains.one_shot.argmax())]} would gain by one other move."
    else:
        text += "That is an equilibrium on its path: no seat gains by one other move."
    text += " It rests on a tie between actions, as in a state that a learner has never met." * any(outcome.tied)
    rows = [
        {
            "name": name,
            "plays": game.moves_as_text(outcome.moves[:_CYCLE_SHOWN, seat].tolist(), seat)
            + " …" * (length > _CYCLE_SHOWN),
            "reward": float(outcome.rewards[:, seat].mean()),
            "exploitability": gains and float(gains.best_response[seat]),
        }
        for seat, name in enumerate(names)
    ]
    return {"text": text, "rows": rows}


def unknown(reason: str) -> dict[str, Any]:
    return {"text": f"That cannot be worked out: {reason}.", "rows": []}


def _by_round(rounds: np.ndarray, values: np.ndarray, names: Sequence[str], label: str, rules: Any) -> dict[str, Any]:
    lines = [
        charts.line(name, rounds, values[:, seat], charts.colour(seat), "dotted" if seat % 2 else "solid")
        for seat, name in enumerate(names[:MAX_LINES])
    ]
    return charts.chart("Round", label, lines, rules)


def _action_label(game: StageGame) -> str:
    if game.numbered:
        return game.action_name.capitalize()
    names = game.actions[0]
    return ", ".join(f"{number} {name}" for number, name in enumerate(names)) if len(names) <= 3 else "Action's number"


def _axis_end(run: GroupRun) -> int:
    """The whole run, unless it may end at any time or its start would be lost."""
    if not run.steps_left:
        return max(run.position, 1)
    whole, shortest = (run.plan.settings["episode_length"], 500_000) if run.one_match else (run.target, 10_000)
    return int(max(min(whole, shortest * 2 ** (run.position // shortest).bit_length()), run.position))
