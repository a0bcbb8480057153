"""What a person can do on the Population page."""

from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from playchain.dashboard import choices
from playchain.dashboard.page import Job, Page, action
from playchain.dashboard.pages.population.evolution import Evolution
from playchain.dashboard.pages.population.setup import Setup
from playchain.dashboard.pages.population.study import Study
from playchain.dashboard.pages.population.tournament import Tournament
from playchain.dashboard.settings import Value
from playchain.dashboard.tab import Tab
from playchain.episodes.population import MAX_INDIVIDUALS
from playchain.errors import InputError

Mode = Literal["tournament", "pairing", "evolution", "invasion", "spatial"]
Speed = Literal["2", "10", "100", "max"]
"""Steps a second."""
Place = Annotated[int, Field(ge=0)]


class View(NamedTuple):
    schedules: tuple[str, ...]
    first_simulation: str
    first_controls: tuple[str, ...]
    contest: type[Tournament | Study] | None = None
    """What plays it to the end. With none it evolves, step by step."""


_VIEWS = {
    "tournament": View(
        ("round_robin",), "ipd_tournament", ("episode_length", "repetitions", "noise", "seed"), Tournament
    ),
    "pairing": View(("random_pairing",), "ipd_population", ("steps", "repetitions", "noise", "seed"), Study),
    "evolution": View(("replicator", "moran"), "ipd_ecology", ("steps", "mutation", "noise", "seed")),
    "invasion": View(("fixation",), "ipd_fixation", ("trials", "population_size", "noise", "seed"), Study),
    "spatial": View(("spatial",), "ipd_spatial", ("payoffs.temptation", "imitation", "mutation", "seed")),
}
_UNCOUNTED = ("tournament", "invasion")
# Few enough to read on a projector, and to compile in a moment.
_FAMOUS = (
    *("tit_for_tat", "generous_tit_for_tat", "tit_for_two_tats", "win_stay_lose_shift", "grudger", "gradual"),
    *("prober", "first_by_joss", "zd_extort2", "random", "cooperator", "defector"),
)
_REPETITIONS_FOR_INTERVALS = 10


@dataclass
class Section:
    setup: Setup
    simulations: list[dict[str, str]]
    contest: Tournament | Study | None = None
    evolution: Evolution | None = None

    def close(self) -> None:
        if run := self.contest or self.evolution:
            run.driver.close()


class Population(Page):
    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._sections: dict[Mode, Section] = {}
        self._speed: Speed = "10"
        self._share_done = 0.0
        self.show("tournament")

    @action
    def show(self, mode: Mode) -> None:
        self.stop()
        if mode not in self._sections:
            self._sections[mode] = self._new_section(mode, _VIEWS[mode].first_simulation)
        self._mode = mode

    @action
    def choose_simulation(self, name: str) -> None:
        name = choices.chosen(name, [option["value"] for option in self._section.simulations], "simulations")
        earlier, self._sections[self._mode] = self._section, self._new_section(self._mode, name)
        self.stop()
        earlier.close()

    @action
    def enter(self, name: str, entered: bool) -> None:
        counts = dict(self._section.setup.counts)
        usual = 1 if self._mode in _UNCOUNTED else min(filter(None, counts.values()), default=1)
        counts[name] = counts.get(name, usual)
        self._change(self._section.setup.with_counts({key: counts[key] for key in counts if entered or key != name}))

    @action
    def set_count(self, name: str, count: Annotated[int, Field(ge=0, le=MAX_INDIVIDUALS)]) -> None:
        self._change(self._section.setup.with_counts({**self._section.setup.counts, name: count}))

    @action
    def enter_all(self, which: Literal["listed", "famous", "none"]) -> None:
        setup = self._section.setup
        self._change(setup.with_counts({"listed": setup.listed, "famous": _famous(setup), "none": {}}[which]))

    @action
    def set(self, name: str, value: Value) -> None:
        self._change(self._section.setup.with_control(name, value))

    @action
    def play(self) -> None:
        if not self._section.setup.ready:
            raise InputError("pick at least two entrants.")
        self._share_done = 0.0
        contest = _VIEWS[self._mode].contest
        self.start(self._competing(self._section, contest) if contest else self._evolving(self._evolution()))

    @action
    def pause(self) -> None:
        self.stop()

    @action
    def step(self) -> None:
        self.stop()
        self._evolution().play("1")

    @action
    def reset(self) -> None:
        self.stop()
        if self._section.evolution:
            self._start_again(self._section, self._section.setup)

    @action
    def set_speed(self, speed: Speed) -> None:
        self._speed = speed

    @action
    def show_match(self, row: Place, column: Place, repetition: Place = 0) -> None:
        tournament = self._section.contest
        if not isinstance(tournament, Tournament):
            raise InputError("run a tournament first.")
        tournament.replay(row, column, repetition)

    def files_changed(self) -> None:
        for mode, section in self._sections.items():
            self._change(section.setup.with_files(self.tab.workspace), section)
            section.simulations = self._simulations(mode)

    def close(self) -> None:
        for section in self._sections.values():
            section.close()

    def view(self) -> dict[str, Any]:
        section, first = self._section, _VIEWS[self._mode].first_controls
        settings, contest = section.setup.settings, section.contest
        run, tournament = contest or section.evolution, contest if isinstance(contest, Tournament) else None
        hidden = (*first, "repetitions")
        return {
            "mode": self._mode,
            "simulation": settings.simulation,
            "simulations": section.simulations,
            "description": settings.plan.description if section.setup.counts == section.setup.listed else "",
            "roster": section.setup.roster(),
            "counted": self._mode not in _UNCOUNTED,
            "listed": len(section.setup.listed),
            "famous": len(_famous(section.setup)),
            "ready": section.setup.ready,
            "controls": settings.controls(first),
            "more": [control for control in settings.controls() if control["name"] not in hidden],
            "notes": [*settings.notes, *(run.driver.world.engine.notes if run else ())],
            "running": self.running,
            "speed": self._speed,
            "progress": self._share_done if self.running and not section.evolution else None,
            "results": tournament and tournament.results,
            # Its pictures are too large to send with each frame of the next run.
            "report": contest.report.view() if isinstance(contest, Study) and not self.running else None,
            "outdated": bool(contest and contest.driver.plan is not settings.plan),
            "match": tournament and tournament.match,
            "evolution": section.evolution and section.evolution.view(),
        }

    @property
    def _section(self) -> Section:
        return self._sections[self._mode]

    def _new_section(self, mode: Mode, simulation: str) -> Section:
        setup = Setup.of(self.tab.workspace, simulation)
        choices.chosen(setup.settings.plan.schedule_name, _VIEWS[mode].schedules, "schedules")
        if mode != "tournament":
            evolution = None if _VIEWS[mode].contest else Evolution(setup.settings.plan)
            return Section(setup, self._simulations(mode), evolution=evolution)
        if mode not in self._sections and setup.listed.keys() >= set(_FAMOUS):
            setup = setup.with_counts(_famous(setup))
        if setup.settings.plan.settings["repetitions"] == 1:
            setup = setup.with_control("repetitions", _REPETITIONS_FOR_INTERVALS)
        return Section(setup, self._simulations(mode))

    def _simulations(self, mode: Mode) -> list[dict[str, str]]:
        return choices.options(choices.simulations_for(self.tab.workspace, _VIEWS[mode].schedules, "matrix").values())

    def _change(self, setup: Setup, section: Section | None = None) -> None:
        section = section or self._section
        if evolution := section.evolution:
            if not evolution.driver.can_adopt(setup.settings.plan):
                return self._start_again(section, setup)
            evolution.driver.adopt(setup.settings.plan)
        section.setup = setup
        return None

    def _start_again(self, section: Section, setup: Setup) -> None:
        evolution = Evolution(setup.settings.plan)
        if section is self._section:
            self.stop()
        section.close()
        section.evolution, section.setup = evolution, setup

    def _evolution(self) -> Evolution:
        """With steps left to play: one at its end goes on, and one with a single type left starts again."""
        section = self._section
        if not section.evolution:
            raise InputError("this view has no generations.")
        if section.evolution.driver.schedule.over:
            self._start_again(section, section.setup)
        elif not section.evolution.driver.steps_left:
            self._change(section.setup.with_control("steps", 2 * section.evolution.driver.world.step))
        return section.evolution

    def _evolving(self, evolution: Evolution) -> Job:
        while evolution.driver.steps_left:
            yield evolution.play(self._speed)

    def _competing(self, section: Section, contest_type: type[Tournament | Study]) -> Job:
        """The last results stay until there are new ones."""
        plan = section.setup.settings.plan
        for entrant in plan.entrants:  # one at a time, so that Stop works while they compile
            if not entrant.kind.resources:
                entrant.kind.compile(entrant.name)
            yield None
        contest = contest_type(plan)
        with closing(contest.driver):
            for _ in contest.playing():
                self._share_done = contest.driver.share_done
                yield None
        section.close()
        section.contest = contest


def _famous(setup: Setup) -> dict[str, int]:
    return {name: 1 for name in _FAMOUS if name in setup.entries}
