"""What a person can do on the Population page."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import Field

from playchain.analysis.reports.report import counted
from playchain.dashboard import choices
from playchain.dashboard.facts import worded
from playchain.dashboard.keeping import KeepingPage
from playchain.dashboard.page import Job, Recipe, action
from playchain.dashboard.pages.population.contest import Contest
from playchain.dashboard.pages.population.evolution import Evolution
from playchain.dashboard.pages.population.setup import Setup
from playchain.dashboard.pages.population.study import Study
from playchain.dashboard.pages.population.tournament import Tournament
from playchain.dashboard.settings import Value
from playchain.dashboard.typed import checked
from playchain.dashboard.watched import try_out
from playchain.episodes.population import MAX_INDIVIDUALS
from playchain.errors import InputError
from playchain.games.matrix import EPISODE_GLOBALS
from playchain.settings import LARGEST_WHOLE, Global

if TYPE_CHECKING:
    from playchain.dashboard.tab import Tab

Mode = Literal["tournament", "pairing", "evolution", "invasion", "spatial"]
Speed = Literal["2", "10", "100", "max"]
"""Steps a second."""
Place = Annotated[int, Field(ge=0)]


class View(NamedTuple):
    schedules: tuple[str, ...]
    first_simulation: str
    first_controls: tuple[str, ...]
    contest: type[Contest] | None = None
    """What plays it to the end. With none it evolves, step by step."""


_VIEWS = {
    "tournament": View(
        ("round_robin",), "ipd_tournament", ("episode_length", "repetitions", "noise", "seed"), Tournament
    ),
    "pairing": View(("random_pairing",), "ipd_population", ("steps", "repetitions", "noise", "seed"), Study),
    "evolution": View(
        ("replicator", "moran"), "ipd_ecology", ("process", "order", "steps", "mutation", "noise", "seed")
    ),
    "invasion": View(
        ("fixation", "fingerprint"),
        "ipd_fixation",
        ("process", "order", "trials", "population_size", "resolution", "noise", "seed"),
        Study,
    ),
    "spatial": View(("spatial",), "ipd_spatial", ("payoffs.temptation", "imitation", "mutation", "seed")),
}
_UNCOUNTED = ("tournament", "invasion")
# Few enough to read on a projector, and to compile in a moment.
_FAMOUS = (
    *("tit_for_tat", "generous_tit_for_tat", "tit_for_two_tats", "win_stay_lose_shift", "grudger", "gradual"),
    *("prober", "first_by_joss", "zd_extort2", "random", "cooperator", "defector"),
)
_REPETITIONS_FOR_INTERVALS = 10
_COUNT = Global(1, min=0, max=MAX_INDIVIDUALS)


@dataclass
class Section:
    """One view. Its run waits while another is shown."""

    setup: Setup
    simulations: list[dict[str, str]]
    contest: Contest | None = None
    evolution: Evolution | None = None
    mode: Mode = "tournament"
    job: Job | None = None
    share_done: float = 0.0

    @property
    def run(self) -> Contest | Evolution | None:
        return self.contest or self.evolution

    @run.setter
    def run(self, run: Contest | Evolution | None) -> None:
        self.contest, self.evolution = (None, run) if isinstance(run, Evolution) else (run, None)

    def close(self) -> None:
        if self.run:
            self.run.driver.close()

    @property
    def work(self) -> str:
        """What its run is, if it has played anything."""
        run = self.run
        if not run or (isinstance(run, Evolution) and not run.steps):
            return ""
        plan = run.record.first.plan
        length = f" after {counted(run.steps, run.record.unit)}" if isinstance(run, Evolution) else ""
        return ", ".join([f"the run of {plan.name} with {len(plan.entrants)} entrants{length}", *run.record.settings])


class Population(KeepingPage):
    def __init__(self, tab: "Tab") -> None:
        super().__init__(tab)
        self._sections: dict[Mode, Section] = {}
        self._speed: Speed = "10"
        self._section = self._sections["tournament"] = self._first_section("tournament")

    @action
    def show(self, mode: Mode) -> None:
        if mode not in self._sections:
            self._sections[mode] = self._first_section(mode)
        self._section.job = self.job
        self._section = self._sections[mode]
        self.job = self._section.job
        if self._section.setup.settings.workspace is not self.tab.workspace:
            self.tab.catch_up_later()

    @action
    def choose_simulation(self, name: str) -> None:
        section = self._section
        offered = [option["value"] for option in section.simulations]
        if choices.chosen(name, offered, "simulations") != section.setup.settings.simulation:
            self._start_again(self._setup_of(section.mode, name))

    @action
    def enter(self, name: str, entered: bool) -> None:
        setup = self._section.setup
        usual = 1 if self._section.mode in _UNCOUNTED else min(filter(None, setup.counts.values()), default=1)
        counts = {**setup.counts, name: setup.earlier_counts.get(name, usual)}
        self._change(setup.with_counts({key: counts[key] for key in counts if entered or key != name}))

    @action
    def set_count(self, name: str, count: Value) -> None:
        self.set_counts({**self._section.setup.counts, name: count})

    @action
    def set_counts(self, counts: dict[str, Value]) -> None:
        wanted = {name: checked(f"The count of {name}", _COUNT, count) for name, count in counts.items()}
        self._change(self._section.setup.with_counts(wanted))

    @action
    def enter_all(self, which: Literal["listed", "famous", "none"]) -> None:
        setup = self._section.setup
        self._change(setup.with_counts({"listed": setup.listed, "famous": _famous(setup), "none": {}}[which]))

    @action
    def set(self, name: str, value: Value) -> None:
        self._change(self._section.setup.with_control(name, value))

    @action
    def set_space(self, name: str) -> None:
        self._change(self._section.setup.with_space(name))

    @action
    def analyse(self) -> None:
        if not (evolution := self._section.evolution) or not evolution.steps:
            raise InputError("let the population evolve first.")
        self.stop()
        self.start(evolution.analysing())

    @action
    def play(self) -> None:
        section, contest = self._section, _VIEWS[self._section.mode].contest
        if not section.setup.ready:
            raise InputError(section.setup.lacking[0].lower() + section.setup.lacking[1:])
        if not contest:
            evolution = self._evolution()
            evolution.run_on(evolution.steps)
            self.start(self._evolving(section))
        elif not self.running:
            section.share_done = 0.0
            self.start(self._competing(section, contest))

    @action
    def pause(self) -> None:
        self.stop()

    @action
    def step(self) -> None:
        evolution = self._evolution()
        self.stop()
        evolution.run_on(1)
        evolution.play("1")

    @action
    def reset(self) -> None:
        self.stop()
        if self._section.evolution:
            self._start_again(self._with_latest_files())

    @action
    def set_speed(self, speed: Speed) -> None:
        self._speed = speed

    @action
    def show_match(self, row: Place, column: Place, repetition: Place = 0) -> None:
        if not isinstance(tournament := self._section.run, Tournament):
            raise InputError("run a tournament first.")
        tournament.replay(row, column, repetition)

    @action
    def close_match(self) -> None:
        if isinstance(tournament := self._section.run, Tournament):
            tournament.match = None

    @property
    def keepable(self) -> Contest | Evolution | None:
        return self._section.run if self._section.work else None

    @property
    def has_work(self) -> bool:
        return any(section.work for section in self._sections.values())

    def recipe(self) -> Recipe:
        recipe: Recipe = []
        for mode, section in self._sections.items():
            setup = section.setup
            recipe += [("show", {"mode": mode}), ("choose_simulation", {"name": setup.settings.simulation})]
            recipe += [("set_counts", {"counts": dict(setup.counts)}), *setup.settings.recipe()]
            recipe += [("set_space", {"name": name}) for name in filter(None, [setup.settings.edits.get("space")])]
        return [*recipe, ("show", {"mode": self._section.mode}), ("set_speed", {"speed": self._speed})]

    def files_changed(self) -> None:
        """The other views follow when they are next shown."""
        section = self._section
        section.simulations = self._simulations_for(section.mode)
        setup, evolution = self._with_latest_files(), section.evolution
        if evolution and evolution.begun and not evolution.can_adopt(setup.settings.plan):
            with self.tab.impatient():
                try_out(setup.settings.plan)
        if why := " ".join(setup.settings.dropped if setup is not section.setup else ()):
            self.tab.say(why)
        self._change(setup, why)

    def close(self) -> None:
        for section in self._sections.values():
            if section.job:
                section.job.close()
            section.close()

    def view(self) -> dict[str, Any]:
        section = self._section
        settings, run = section.setup.settings, section.run
        game: Any = settings.plan.game
        # A game that is a function is mostly studied by its own settings.
        own = [name for name in game.settings if game.function and name not in EPISODE_GLOBALS]
        first = (*_VIEWS[section.mode].first_controls, *own)
        tournament, hidden = run if isinstance(run, Tournament) else None, (*first, "repetitions")
        made_by = run.record.first.plan if run else settings.plan
        return {
            "mode": section.mode,
            "schedule": settings.plan.schedule_name,
            "simulation": settings.simulation,
            "simulations": section.simulations,
            "description": made_by.description
            if section.setup.ready and section.setup.counts == section.setup.listed
            else "",
            "roster": section.setup.roster(),
            "counted": section.mode not in _UNCOUNTED,
            "listed": len(section.setup.listed),
            "famous": len(_famous(section.setup)),
            "ready": section.setup.ready,
            "lacking": section.setup.lacking,
            "space": section.setup.space(),
            "controls": settings.controls(first),
            "more": [control for control in settings.controls() if control["name"] not in hidden],
            "notes": [*settings.notes, *(run.driver.world.engine.notes if run else ())],
            "running": self.running,
            "speed": self._speed,
            "progress": section.share_done if self.running and not section.evolution else None,
            "results": tournament and tournament.results,
            # Its pictures are too large to send with each frame of the next run.
            "report": run.report.view()
            if isinstance(run, Study | Evolution) and run.report and not self.running
            else None,
            "made_with": [made_by.name, *run.record.settings] if run and section.work else [],
            "outdated": self._changed_since(),
            "match": tournament and tournament.match,
            "evolution": section.evolution and section.evolution.view(),
            "keep": self.keeping_view(),
        }

    def _changed_since(self) -> list[str]:
        """How the settings differ from those that made the result on show."""
        section = self._section
        if not section.run or not section.work:
            return []
        made, now = section.run.record.last, section.setup.settings.facts
        changed = {name: value for name, value in now.differences(made).items() if name in made.values}
        if section.evolution:
            changed.pop("steps", None)
        return worded(changed) + ["the entrants or their code"] * (now.makeup != made.makeup or not section.setup.ready)

    def _first_section(self, mode: Mode) -> Section:
        setup = self._setup_of(mode, _VIEWS[mode].first_simulation)
        if mode == "tournament" and setup.listed.keys() >= set(_FAMOUS):
            setup = setup.with_counts(_famous(setup))
        evolution = None if _VIEWS[mode].contest else Evolution(setup.settings.plan)
        return Section(setup, self._simulations_for(mode), evolution=evolution, mode=mode)

    def _setup_of(self, mode: Mode, simulation: str) -> Setup:
        setup = Setup.of(self.tab.workspace, simulation)
        choices.chosen(setup.settings.plan.schedule_name, _VIEWS[mode].schedules, "schedules")
        if mode == "tournament" and setup.settings.plan.settings["repetitions"] == 1:
            return setup.with_control("repetitions", _REPETITIONS_FOR_INTERVALS)
        return setup

    def _simulations_for(self, mode: Mode) -> list[dict[str, str]]:
        found = choices.simulations_for(self.tab.workspace, _VIEWS[mode].schedules, "matrix")
        return choices.options(found.values())

    def _with_latest_files(self) -> Setup:
        mode, setup = self._section.mode, self._section.setup
        if setup.settings.simulation in self.tab.workspace.names("simulations"):
            latest = setup.with_files(self.tab.workspace)
            choices.chosen(latest.settings.plan.schedule_name, _VIEWS[mode].schedules, "schedules")
            return latest
        latest = self._setup_of(mode, _VIEWS[mode].first_simulation)
        latest.settings.dropped.append(f"The simulation {setup.settings.simulation} is gone.")
        return latest

    def _change(self, setup: Setup, why: str = "") -> None:
        section = self._section
        if (evolution := section.evolution) and setup.settings is not section.setup.settings:
            if not evolution.can_adopt(setup.settings.plan):
                return self._start_again(setup, f"{why} That change needs a new population.")
            evolution.adopt(setup.settings.plan)
        section.setup = setup
        return None

    def _start_again(self, setup: Setup, why: str = "") -> None:
        section = self._section
        self._take(section, setup, Evolution(setup.settings.plan) if section.evolution else None, why)
        self.stop()

    def _take(
        self, section: Section, setup: Setup, run: Contest | Evolution | None, why: str = "", *, quietly: bool = False
    ) -> None:
        if section.work:
            restore = partial(self._bring_back, section, section.setup, section.run)
            self.set_aside(section.work, restore, why=why, quietly=quietly)
        section.close()
        section.setup, section.run = setup, run

    def _bring_back(self, section: Section, setup: Setup, run: Contest | Evolution | None) -> None:
        self.show(section.mode)
        self.stop()
        self._take(section, setup, run)
        if not section.evolution:  # its result stays whatever the files say now
            self.tab.catch_up_later()

    def _evolution(self) -> Evolution:
        """One in which a single type is left starts again, with the next seed."""
        section = self._section
        if not section.evolution:
            raise InputError("this view has no generations.")
        if section.evolution.driver.schedule.over and section.evolution.steps:
            seed = (section.setup.settings.plan.settings["seed"] + 1) % LARGEST_WHOLE
            self._start_again(section.setup.with_control("seed", seed), f"This run has seed {seed}.")
        if section.evolution.driver.schedule.over:
            raise InputError("there is only one type, so nothing can change. Enter another, or set mutation.")
        return section.evolution

    def _evolving(self, section: Section) -> Job:
        while (evolution := section.evolution) and evolution.steps_left:
            yield evolution.play(self._speed)

    def _competing(self, section: Section, contest_type: type[Contest]) -> Job:
        """The last results stay until there are new ones."""
        plan = section.setup.settings.plan
        for entrant in plan.entrants:  # one at a time, so that Stop works while they compile
            if not entrant.kind.resources:
                entrant.kind.compile(entrant.name)
            yield None
        contest = contest_type(plan)
        with closing(contest.driver):
            for _ in contest.playing():
                section.share_done = contest.driver.share_done
                yield None
        self._take(section, section.setup, contest, quietly=True)


def _famous(setup: Setup) -> dict[str, int]:
    return {name: 1 for name in _FAMOUS if name in setup.entries}
