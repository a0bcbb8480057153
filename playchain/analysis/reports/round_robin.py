"""The report on a round robin in a matrix game."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from playchain.analysis import standings
from playchain.analysis.curves import final_rewards, final_steps
from playchain.analysis.reports.report import FrameOf, Frames, Plots, TextTable, counted, with_range
from playchain.analysis.reports.tournament import TournamentReport, margins, text_rows
from playchain.base.tables import Table

if TYPE_CHECKING:
    from playchain.workspace.plan import Plan

MAX_CEILINGS = 100


class RoundRobinReport(TournamentReport):
    matrix_column = "mean_score"

    @cached_property
    def outcomes(self) -> list[str]:
        """A game with many actions, or with numbers for actions, has no counts."""
        from playchain.episodes.rows import MAX_COUNTED_ACTIONS, outcome_names

        actions, columns = self.info["game"]["actions"], next(self.results.batches("episodes"), {})
        names = outcome_names(actions) if max(map(len, actions)) <= MAX_COUNTED_ACTIONS else []
        return names if columns.keys() >= set(names) else []

    @cached_property
    def ranking(self) -> Table:  # type: ignore[override]
        return standings.standings(self._batches(), self.names, self.two_actions)

    @cached_property
    def by_pair(self) -> Table:  # type: ignore[override]
        return standings.pairwise(self._batches(*self.outcomes), self.names, self.two_actions, self.outcomes)

    def find(self, plan: "Plan") -> dict[str, Any]:
        """Where there is a learner, the ceiling of a match against each entrant, as the mean over the sides."""
        if not self.learners or len(plan.entrants) > MAX_CEILINGS:
            return {}
        from playchain.exact.ceiling import ceiling_against

        ceilings = {}
        for entrant in plan.entrants:
            values = [ceiling_against(entrant, plan.game, side).value for side in range(2 - plan.game.symmetric)]
            ceilings[entrant.name] = None if None in values else float(np.array(values).mean())
        return {"ceilings": ceilings}

    def metrics(self) -> dict[str, float]:
        """Means over the entrants, then each one's own."""
        ranking = self.ranking
        sides = 1 if self.info["game"]["symmetric"] else 2
        opponents = self._met.sum(axis=1).mean() if self.on_links else len(self.names) - 1
        metrics: dict[str, float] = {
            "mean_reward": float(ranking["total_score"].mean() / (sides * opponents * self.steps)),
            **{name: float(ranking[name].mean()) for name in ("mean_score", "cooperation_rate") if name in ranking},
        }
        return metrics | self.by_agent("mean_score", "rank", "wins", "cooperation_rate")

    def frames(self) -> Frames:
        return super().frames() | {"outcomes": FrameOf(self._outcome_counts)}

    def sections(self) -> list[str | TextTable]:
        ranking = self.ranking
        columns = {
            "rank": list(map(str, ranking["rank"])),
            "agent": ranking["agent"],
            "median": [f"{score:,.3f}" for score in ranking["median_score"]],
            "mean": margins(ranking, "mean_score", 3),
            "wins": [f"{wins:,.1f}".removesuffix(".0") for wins in ranking["wins"]],
        }
        if self.two_actions:
            columns[f"playing {self._first_move}"] = [f"{rate:.1%}" for rate in ranking["cooperation_rate"]]
        title = "Score per round. Ranks and wins are medians over the repetitions; intervals are 95%."
        if np.isnan(ranking["mean_score_high"]).all():
            title = "Score per round. Two or more repetitions would give intervals."
            del columns["median"]
        table = TextTable(title, list(columns), text_rows(columns, "ranking"), left=2)
        heading = f"A round robin of {len(self.names):,} at {self.played}: {self._conditions()}."
        return [heading, table, *self._beside_ceilings()]

    def plots(self) -> Plots:
        plots: Plots = {"ranking": self.plot_ranking, "pairwise": self.plot_pairwise}
        if self.two_actions:
            plots["cooperation"] = self.plot_cooperation
        return plots | ({"learning": self.plot_learning} if self.steps > 1 else {})

    def plot_ranking(self) -> Any:
        ceilings = [self._ceiling_per_round(name) for name in self.ranking["agent"]]
        note = f"({self._conditions()})"
        return self.ranking_plot(self.ranking, "mean_score", "Mean score per round", ceilings=ceilings, note=note)

    def plot_pairwise(self) -> Any:
        return self.pairs_plot("mean_score", "Pairwise Scores", "Score per round")

    def plot_cooperation(self) -> Any:
        scale = f"Share of the agent's moves that are {self._first_move}"
        return self.pairs_plot("cooperation_rate", "Cooperation", scale, share=True)

    def plot_learning(self) -> Any:
        return self.learning_plot(
            _score_per_round, ("reward", "rounds"), "Score along the Tournament", "Score per round"
        )

    def draw_limit(self, axes: Any, name: str, shade: str) -> None:
        from playchain.analysis.figures import literal

        if not np.isnan(ceiling := self._ceiling_per_round(name)):
            axes.axhline(ceiling, color=shade, linestyle="--", linewidth=1.2, label=literal(f"ceiling for {name}"))

    @cached_property
    def _met(self) -> np.ndarray:
        """As [agent, opponent], self-play apart."""
        others = ~np.eye(len(self.names), dtype=bool)
        return np.asarray(others & (self.by_pair["matches"] > 0)) if self.on_links else others

    @cached_property
    def _ceilings(self) -> np.ndarray:
        """By opponent. NaN where there is none."""
        found = self.results.findings.get("ceilings", {})
        return np.array([found.get(name) for name in self.names], dtype=float)

    def _ceiling_per_round(self, name: str) -> float:
        """NaN unless this is a learner, every opponent has a ceiling, and matches have one length."""
        if name not in self.learners or self.settings["end_probability"]:
            return np.nan
        return float(self._ceilings[self._met[self.names.index(name)]].mean() / self.settings["episode_length"])

    def _beside_ceilings(self) -> list[str | TextTable]:
        """Against those opponents that have a ceiling, which no learner has."""
        known = ~np.isnan(self._ceilings)
        if not known.any():
            return ["No opponent has a ceiling to set beside the learners."] * bool(self.learners)
        last = final_steps(self.steps)

        def against_known(rows: Table) -> Table:
            kept = known[rows["opponent"].codes_in(self.names)]
            return {name: column[kept] for name, column in rows.items()}

        repeated = not np.isnan(self.ranking["mean_score_high"]).all()
        final = final_rewards(
            map(against_known, self.curve_rows(("reward",))), self.names, self.steps, repeated=repeated
        )
        shown = []
        for name in (name for name in self.learners if (known & self._met[self.names.index(name)]).any()):
            ceiling = float(self._ceilings[known & self._met[self.names.index(name)]].mean())
            own = final[self.names.index(name)]
            reward, low, high = map(float, (own.mean, *own.interval()))
            comparable = ceiling > 0 and not np.isnan(low)
            reached = with_range(reward / ceiling, low / ceiling, high / ceiling, "z.1%") if comparable else "-"
            shown.append([name, f"{reward:,.1f}", f"{ceiling:,.1f}", reached])
        title = (
            f"Reward per match against {'its neighbours among ' * self.on_links}"
            f"{counted(int(known.sum()), 'opponent')} of {len(self.names) - 1:,}, "
            "beside the most that any player could expect against them"
        )
        return [
            TextTable(title, ["learner", f"last {counted(last, 'step')}", "ceiling", "reached (95% interval)"], shown)
        ]

    def _batches(self, *more: str) -> Any:
        return self.results.batches("episodes", (*standings.COLUMNS, *["cooperation_rate"] * self.two_actions, *more))

    def _conditions(self) -> str:
        ending, length, noise = (self.settings[name] for name in ("end_probability", "episode_length", "noise"))
        parts = [
            f"matches of {f'{1 / ending:,.0f} rounds on average' if ending else counted(length, 'round')}",
            *[f"noise {noise:g}"] * bool(noise),
            *[f"each pair meeting {self.steps:,} times"] * (self.steps > 1),
            counted(self.settings["repetitions"], "repetition"),
        ]
        return ", ".join(parts)

    def _outcome_counts(self) -> Table:
        """The rounds of each outcome that each entrant saw, self-play apart."""
        counts = {name: self.ranked_matrix(name) for name in self.outcomes}
        totals = {name: matrix.sum(axis=1) - matrix.diagonal() for name, matrix in counts.items()}
        return {"agent": self.ranking["agent"], **totals}


def _score_per_round(rows: Table) -> np.ndarray:
    return np.asarray(rows["reward"] / rows["rounds"])
