"""One report for each kind of run: its summary, metrics, derived tables and plots."""

import re
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, cast

from playchain.analysis.recorded import Recorded
from playchain.analysis.reports.episodes import EpisodesReport
from playchain.analysis.reports.report import Report, TextTable
from playchain.errors import InputError

if TYPE_CHECKING:
    from playchain.schedules import Schedule

__all__ = ["Report", "TextTable", "report_for", "report_named_by"]

_IN_FOLDERS_THAT_NAME_NONE = {"hex": "playchain.hex.report.HexMatchReport"}


def report_named_by(schedule: "type[Schedule]", family: str) -> str:
    named = schedule.reported_by
    path = named if isinstance(named, str) else named.get(family, "")
    _report_class(path)  # so that a wrong name is found before a run is played into a folder
    return path


def report_for(results: Recorded) -> Report:
    """The schedule's report, or the game's where that is a subclass of it."""
    from playchain.schedules import BUNDLED_SCHEDULES, Schedule  # here, as the plotter has no use for them

    game, bundled = results.info["game"], BUNDLED_SCHEDULES.get(results.info["simulation"]["schedule"])
    report = _report_class(results.info.get("reported_by") or report_named_by(bundled or Schedule, game["family"]))
    games_own = game.get("reported_by", _IN_FOLDERS_THAT_NAME_NONE.get(game["name"]))
    if games_own and issubclass(special := _report_class(games_own), report):
        report = special
    if not bundled:  # a subclass of a schedule may record less than its parent
        table, *columns = report.reads
        if not (rows := next(results.batches(table), None)) or not rows.keys() >= set(columns):
            report = EpisodesReport
    return report(results)


def _report_class(path: str) -> type[Report]:
    """Only playchain's own, because the name may come from a folder, whose code a report never runs."""
    if not path:
        return EpisodesReport
    if parts := re.fullmatch(r"(playchain\.)?([a-z][a-z_]*(?:\.[a-z][a-z_]*)*)\.(\w+Report)", path):
        with suppress(ModuleNotFoundError, AttributeError):
            return cast(type[Report], getattr(import_module((parts[1] or f"{__name__}.") + parts[2]), parts[3]))
    raise InputError(f'"reported_by" names "{path}", which is not one of playchain\'s reports.')
