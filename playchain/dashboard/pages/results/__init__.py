"""The Results page: the report on any run or sweep in the workspace, and its data."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AliasChoices, Field

from playchain.dashboard.choices import chosen
from playchain.dashboard.downloads import MAX_DOWNLOAD_BYTES as MAX_DOWNLOAD_BYTES
from playchain.dashboard.downloads import Kind
from playchain.dashboard.downloads import Pieces as Pieces
from playchain.dashboard.folders import MAX_DEPTH as MAX_DEPTH
from playchain.dashboard.folders import MAX_FOLDERS_SEARCHED as MAX_FOLDERS_SEARCHED
from playchain.dashboard.folders import find_folders
from playchain.dashboard.opened import OpenedFolder, stamp_of
from playchain.dashboard.page import Page, Recipe, action
from playchain.dashboard.reports import ShownReport
from playchain.errors import InputError

if TYPE_CHECKING:
    from playchain.dashboard.tab import Tab

# `<pc-downloads>` also offers figures, so it says "name".
_OR_NAME = Field(validation_alias=AliasChoices("table", "name"))


class Results(Page):
    """It runs none of the workspace's code, so it works while that is broken."""

    def __init__(self, tab: "Tab") -> None:
        super().__init__(tab)
        self.folders = find_folders(tab.root)
        self.name, self.problem = "", ""
        self._opened: OpenedFolder | None = None
        self._stamp: object = None
        self._judged_by: dict[str, tuple[str, bool]] = {}

    @property
    def results(self) -> Any:
        return self._opened and self._opened.results

    @property
    def report(self) -> ShownReport | None:
        return self._opened.report if self._opened else None

    def view(self) -> dict[str, Any]:
        opened, gone = self._opened, [self.name] if self.name and self.name not in self.folders else []
        return {
            "folders": [{"value": name, "group": self.folders.get(name, "Gone")} for name in (*self.folders, *gone)],
            "name": self.name,
            "problem": self.problem,
            "sweep": opened and opened.judging,
            "report": self.report and self.report.view(),
            "drawing": self.running,
            "downloads": opened and opened.offered,
        }

    def recipe(self) -> Recipe:
        recipe: Recipe = [("choose", {"name": self.name})] if self.name in self.folders else []
        if judged_by := self._judged_by.get(self.name):
            recipe.append(("judge_by", {"metric": judged_by[0], "minimize": judged_by[1]}))
        return recipe

    def opened(self) -> None:
        """A folder that is new since the last visit, such as one just saved, is the one wanted."""
        earlier, self.folders = self.folders, find_folders(self.tab.root)
        latest = next(iter(self.folders), "")
        if self.name not in self.folders or latest not in earlier:
            self._open(latest)
        else:
            self.look()

    def look(self) -> bool:
        if not self.name or self.running or stamp_of(self.tab.root / self.name) == self._stamp:
            return False
        self.folders = find_folders(self.tab.root)
        self._open(self.name)
        return True

    @action
    def refresh(self) -> None:
        earlier, self.folders = self.name, find_folders(self.tab.root)
        self._open(earlier if earlier in self.folders else next(iter(self.folders), ""))

    @action
    def choose(self, name: str) -> None:
        if chosen(name, self.folders, "folders") != self.name:
            self._open(name)

    @action
    def judge_by(self, metric: str, minimize: bool) -> None:
        if judging := self._opened and self._opened.judging:
            self._judged_by[self.name] = chosen(metric, judging["metrics"], "metrics"), minimize
            self._open(self.name)

    @action
    def download(self, table: Annotated[str, _OR_NAME], kind: Kind) -> None:
        if not self._opened:
            raise InputError(self.problem or "no folder is open.")
        self.tab.busy(f"Preparing {table}")
        self.tab.download(*self._opened.download(table, kind))

    def _open(self, name: str) -> None:
        self.stop()
        self.name, self.problem, self._opened = name, "", None
        self._stamp = stamp_of(self.tab.root / name)
        if name and name not in self.folders:
            self.problem = f"{name} is gone. Choose another folder."
        elif name:
            self.tab.busy(f"Reading {name}")
            try:
                self._opened = OpenedFolder(self.tab.root, name, self._judged_by.get(name))
            except InputError as error:
                self.problem = str(error)
            else:
                self.start(self._opened.report.drawing())
