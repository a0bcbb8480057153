"""The report on a duel in a matrix game."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from playchain.analysis.curves import final_rewards
from playchain.analysis.intervals import student_margin, wilson
from playchain.analysis.reports.episodes import EpisodesReport
from playchain.analysis.reports.full_tables import full_tables, fullness
from playchain.analysis.reports.one_shot import one_shot_facts
from playchain.analysis.reports.report import Frames, Plots, TextTable, counted, with_margin
from playchain.analysis.reports.settled import Settled
from playchain.analysis.windows import window_curves

if TYPE_CHECKING:
    from playchain.learning.q_table import QTable
    from playchain.workspace.plan import Plan

MAX_POLICY_ROWS = 64


class MatrixDuelReport(EpisodesReport):
    @cached_property
    def settled(self) -> Settled:
        return Settled(self.results)

    @property
    def rates(self) -> list[str]:
        return list(self.info["agents"][0]["rates"])

    @property
    def source_columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("reward", "opponent_reward", *["cooperation_rate"] * self.two_actions, *self.rates)

    def find(self, plan: "Plan") -> dict[str, Any]:
        from playchain.exact.ceiling import duel_ceiling, plays_like
        from playchain.games.stage import StageGame

        first_side = int(self.settings["side"] == "second")
        learners = {
            name: _policy_facts(table) | {"plays_like": plays_like(table, plan, first_side ^ (name != self.names[0]))}
            for name, table in self.results.q_tables.items()
        }
        learning = [number for number, item in enumerate(plan.entrants) if item.kind.lasting_fields and not item.twin]
        measured = learning if learning and learning[0] else [0]
        ceilings = {self.names[agent]: duel_ceiling(plan, agent)._asdict() for agent in measured}
        findings: dict[str, Any] = {"learners": learners, "ceilings": ceilings}
        # One learner is measured by its ceiling, and an equilibrium of one round says little beside that.
        if isinstance(plan.game, StageGame) and (self.settled.present or len(learning) > 1 or plan.game.numbered):
            findings["one_shot"] = one_shot_facts(plan.game)
        return findings

    def metrics(self) -> dict[str, float]:
        """Of the first agent."""
        overall, final = self.means.overall, self.means.final
        metrics = {
            "mean_reward": overall["reward"],
            "final_reward": final["reward"],
            "opponent_mean_reward": overall["opponent_reward"],
        }
        if self.two_actions:
            metrics |= {
                "cooperation_rate": overall["cooperation_rate"],
                "final_cooperation_rate": final["cooperation_rate"],
            }
        means = {name: float(running.mean[0]) for name, running in metrics.items()}
        return means | self.settled.metrics(gain=len(self.settled.declared) == 2)

    def sections(self) -> list[str | TextTable]:
        ending, length = self.settings["end_probability"], self.settings["episode_length"]
        rounds = f"{1 / ending:,.0f} rounds on average" if ending else counted(length, "round")
        rounds = f"up to {rounds}" if self.settled.stops and self.steps == 1 else rounds
        episodes = "up to " * self.is_ragged + counted(self.steps, "episode")
        heading = f"{self.names[0]} against {', '.join(self.names[1:])}: {episodes} of {rounds}."
        more = {}
        if self.two_actions:
            shares = self.curves.final["cooperation_rate"].mean
            more[f"playing {self._first_move} by then"] = [
                "-" if np.isnan(share) else f"{share:.0%}" for share in shares
            ]
        sections: list[str | TextTable] = [heading, self.reward_table("episode", more)]
        sections += [self._ceiling(name, **found) for name, found in self.results.findings.get("ceilings", {}).items()]
        sections += [self._policy(name, facts) for name, facts in self.results.findings.get("learners", {}).items()]
        sections += full_tables(self.results.findings.get("learners", {}))
        sections += [*self.settled.one_shot_sections(), *self.settled.sections()]
        return sections + ([self._endings()] if "endings" in self.results.table_names else [])

    def frames(self) -> Frames:
        return self.settled.frames() if self.settled.present else {}

    def plots(self) -> Plots:
        if "windows" in self.results.table_names:
            return {
                "reward_per_round": self.plot_windows,
                "reward_per_episode": self.plot_rewards,
            } | self.settled.plots()
        cooperation = {"cooperation": self.plot_cooperation} if self.two_actions else {}
        return super().plots() | cooperation | self.settled.plots()

    def draw_limits(self, axes: Any) -> None:
        from playchain.analysis import figures

        values = [found["value"] for found in self.results.findings.get("ceilings", {}).values()]
        for value in dict.fromkeys(value for value in values if value is not None):
            figures.draw_limit(axes, value, f"ceiling: {value:,.1f}", "-" if self.settled.one_shot else "--")
        ending = self.settings["end_probability"]
        if not self.settled.stops or self.steps > 1:
            self.settled.draw_levels(axes, "reward", 1 / ending if ending else self.settings["episode_length"])

    def plot_cooperation(self) -> Any:
        from playchain.analysis import figures

        axes = figures.curves_axes(
            self.curves, self.repetitions, "Cooperation", "Episode", f"Share of moves that are {self._first_move}"
        )
        for agent, name in enumerate(self.names[:8]):
            figures.draw_curve(axes, self.curves, "cooperation_rate", agent, name, agent, share=True)
        figures.draw_exploration(axes, self.curves, self.exploration[0])
        return figures.finished(axes)

    def plot_windows(self) -> Any:
        from playchain.analysis import figures

        curves = window_curves(self.results.columns("windows"), self.names, ["reward"])
        axes = figures.curves_axes(curves, self.repetitions, "Reward per Round", "Round of the match", "Reward")
        for agent, name in enumerate(self.names[:2]):
            figures.draw_curve(axes, curves, "reward", agent, name, agent)
        self.settled.draw_levels(axes, "reward")
        return figures.finished(axes)

    def _ceiling(self, name: str, value: float | None, reason: str) -> str:
        if value is None:
            return f"There is no ceiling for {name}: {reason}."
        batches = self.results.batches("episodes", ("repetition", "episode", "agent", "reward"))
        finals = (
            self.curves.final["reward"]
            if self.is_ragged
            else final_rewards(batches, self.names, self.steps, repeated=self.repetitions > 1)
        )
        final = finals[self.names.index(name)]
        reward, margin = float(final.mean), float(student_margin(final.variance, final.count, to_print=True))
        text = f"The ceiling, the most that any player could expect in the place of {name}, is {value:,.1f} an episode."
        if np.isnan(margin):
            return f"{text}\nThe run is too short to say how near it came."
        when = f"In the {self.final_span('episode')}"
        # A share means nothing across zero.
        if value > 0 and reward >= 0:
            low, high = (reward - margin) / value, (reward + margin) / value
            return f"{text}\n{when} it reached {reward / value:.1%} of that (95% interval: {low:z.1%} to {high:.1%})."
        gap = with_margin(abs(value - reward), margin)
        return f"{text}\n{when} it was {gap} {'above' if reward > value else 'below'} that (95% interval)."

    def _policy(self, name: str, facts: dict[str, Any]) -> TextTable:
        from playchain.learning.states import legend_for

        which = " in the first repetition" if self.repetitions > 1 else ""
        size = counted(facts["states"], "state")
        title = f"What {name} learned{which}. Its table has {size}, and it met {facts['met']:,}."
        if facts.get("plays_like"):
            title += f"\nOn the states that it keeps visiting, it plays like {facts['plays_like']}."
        if legend := legend_for(facts):
            title += f"\n{legend}"
        rows = [
            [f"{_situation(state)} play {row['play']}", *(f"{value:,.2f}" for value in row["values"])]
            for state, row in facts["policy"].items()
        ]
        if (more := facts["met"] - len(rows)) > 0:
            rows.append([f"and {more:,} more, in q_tables/", *[""] * len(facts["actions"])])
        return TextTable(title, ["policy", *(f"Q({action})" for action in facts["actions"])], rows)

    def _endings(self) -> TextTable:
        endings = Counter(self.results.columns("endings")["ending"].tolist())
        total = endings.total()
        usual = (
            ("mutual cooperation", "mutual defection", "a cycle")
            if self.info["game"]["actions"][0] == ["c", "d"]
            else ()
        )
        rows = []
        for ending in dict.fromkeys((*usual, *endings)):
            low, high = wilson(endings[ending], total)
            rows.append([ending, f"{endings[ending]:,}", f"{endings[ending] / total:.0%} ({low:.0%} to {high:.0%})"])
        return TextTable(
            "How the repetitions end, once the learners stop exploring", ["ending", "count", "share"], rows
        )


def _situation(state: str) -> str:
    return {"start": "at the start", "any": "always"}.get(state, f"after {state}")


def _policy_facts(table: "QTable") -> dict[str, Any]:
    space = table.space
    policy = {
        space.name(state): {
            "play": " or ".join(space.actions[action] for action in table.best_actions(state)),
            "values": table.values[state].tolist(),
        }
        for state in np.flatnonzero(table.met)[:MAX_POLICY_ROWS].tolist()
    }
    return {
        "states": table.all_states,
        "met": table.size,
        **fullness(table),
        **space.facts,
        "actions": list(space.actions),
        "policy": policy,
    }
