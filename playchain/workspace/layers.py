"""Values for globals, from all the places that give them. Later places win."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from playchain.base.files import absolute_path, short_path
from playchain.errors import InputError, suggest
from playchain.games.matrix import PAYOFF_GLOBALS
from playchain.settings import FileOrValue, Global, shown
from playchain.workspace.matrix_games import as_rows, is_table
from playchain.workspace.metrics import Metric
from playchain.workspace.workspace import Workspace
from playchain.workspace.yaml_files import place_of

DEFAULT = "default"
_OTHER_WORDS = {
    "rounds": "episode_length",
    "turns": "episode_length",
    "alpha": "learning_rate",
    "gamma": "discount_factor",
}
"""What people call some settings elsewhere."""


@dataclass(frozen=True)
class Setting:
    value: Any
    origin: str
    """Such as "globals.yaml:5", "--set" or "default"."""
    direct: bool = False
    """It was given for this run or this agent in particular."""
    folder: Path | None = None
    """Where a relative path starts from. By default the current folder."""

    def checked(self, name: str, declared: Global) -> Any:
        try:
            value = declared.check(self.value)
        except (ValueError, TypeError) as error:
            ending = "?" if str(error).endswith("?") else "."
            raise InputError(f"{name} {str(error).rstrip('.?')}{ending}", place=self.origin) from None
        if isinstance(declared, FileOrValue) and isinstance(value, Path):
            return absolute_path(value, self.folder)
        return str(absolute_path(value, self.folder)) if declared.file and value else value


Layer = dict[str, Setting]


@dataclass(frozen=True)
class IdleSetting:
    """A value that the user gave, and that has no effect."""

    name: str
    direct: bool
    """The value was given for this run, and not in globals.yaml."""
    note: str
    place: str = ""
    """What the note begins with."""

    @property
    def remark(self) -> str:
        return self.note.removeprefix(f"{self.place}: ")


class Layers:
    """The values for one game, before any agent's own."""

    def __init__(self, workspace: Workspace, game: str) -> None:
        self.workspace, self.game = workspace, game
        self.layers: list[Layer] = []
        self.edited: list[Layer] = []
        """The layers that the user wrote. A value there must not be hidden in silence."""
        self.idle: dict[IdleSetting, None] = {}
        self.unused: set[str] = set()
        """Globals of the schedule that this simulation makes no use of, whatever their values."""
        self.read: set[str] = set()
        sections = []
        for folder in reversed(workspace.folders):
            if path := folder.find("", "globals"):
                top, section = self.split(folder.document(path), "", folder=workspace.root)
                sections.append(section)
                # The bundled top level only repeats the declared defaults, and must not reach a user's own globals.
                if folder is workspace.own:
                    self.layers.append(top)
                    self.edited += [top, section]
        self.layers += sections
        self._from_globals_files = len(self.layers)

    def add(self, values: Mapping[str, Any], origin: str, *, direct: bool, folder: Path | None = None) -> Layer:
        layer = self.flat(values, origin, direct=direct, folder=folder)
        self.layers.append(layer)
        if direct:
            self.edited.append(layer)
        return layer

    def flat(self, values: Mapping[str, Any], origin: str, *, direct: bool, folder: Path | None = None) -> Layer:
        top, section = self.split(values, origin, direct=direct, folder=folder)
        return top | section

    def split(
        self, values: Mapping[str, Any], origin: str, *, direct: bool = False, folder: Path | None = None
    ) -> tuple[Layer, Layer]:
        """The top level and this game's section, with dotted names. Every name and value is checked, used or not."""
        declared, games = self.workspace.declared, self.workspace.names("games")
        top: Layer = {}
        section: Layer = {}
        for name, value, place in _leaves(values, "", origin, declared):
            prefix, _, rest = name.partition(".")
            in_section = prefix in games and name not in declared
            if in_section and not rest and value is None:
                continue
            name = rest if in_section and rest else name
            if name not in declared:
                raise InputError(f"{self._unknown(name, value, games)}", place=place)
            setting = Setting(value, place, direct, folder)
            _check_against_any(name, setting, declared[name])
            if not in_section or prefix == self.game:
                (section if in_section else top)[name] = setting
        return top, section

    def resolve(self, declared: Mapping[str, Global], own: Sequence[Layer] = ()) -> tuple[dict[str, Any], Layer]:
        """The values to use, and where each came from. `own` are an agent's layers."""
        values, sources = {}, {}
        for name, item in declared.items():
            self.read.add(name)
            skipped = self._from_globals_files * (isinstance(item, FileOrValue) and not item.from_globals_file)
            given = [layer[name] for layer in (*self.layers[skipped:], *own) if name in layer]
            for layer in () if given else self.layers[:skipped]:
                if name in layer and self.is_edit(name, layer[name]):
                    self.note(
                        name,
                        layer[name],
                        "has no effect here: this schedule takes it only from its simulation or --set",
                    )
            sources[name] = given[-1] if given else Setting(item.default, DEFAULT)
            values[name] = sources[name].checked(name, item)
            if item.file:
                values[name] = self.workspace.stand_ins.get(str(sources[name].value), values[name])
            if len(given) > 1:
                self._note_if_hidden(name, values[name], item, sources[name])
            if isinstance(item, FileOrValue) and isinstance(values[name], Path):
                path = self.workspace.stand_ins.get(str(sources[name].value), values[name])
                values[name] = self._loaded(Path(path), name, item, sources[name])
        return values, sources

    def is_edit(self, name: str, setting: Setting) -> bool:
        """Did the user give this value for this run, or change it in globals.yaml?"""
        if not any(layer.get(name) is setting for layer in self.edited):
            return False
        return setting.direct or all(
            _differs(name, setting, item, item.check(item.default)) for item in self.workspace.declared[name]
        )

    def note(self, name: str, setting: Setting, remark: str) -> None:
        self._note_idle(name, setting.origin, f"{name} {remark}.", direct=setting.direct)

    def _note_idle(self, name: str, place: str, remark: str, *, direct: bool = False) -> None:
        self.idle[IdleSetting(name, direct, f"{place}: {remark}", place)] = None

    def note_stray_files(self, in_use: Container[str]) -> None:
        for path, reason in self.workspace.stray_files:
            if path not in self.workspace.inputs and path not in self.workspace.own.texts and str(path) not in in_use:
                self._note_idle(path.name, short_path(path), f"it is not read: {reason}.")

    def metrics_for(self, schedule: str, game: str) -> tuple[Metric, ...]:
        """One that can never apply gets a note."""
        for item in self.workspace.metrics:
            for section, names, own in (("games", item.games, game), ("schedules", item.schedules, schedule)):
                for name in names:
                    if name not in (known := [own, *self.workspace.names(section)]):
                        remark = f'the metric "{item.name}" is for "{name}", which is not among the {section}.'
                        self._note_idle(item.name, item.place, remark + suggest(name, known))
        return tuple(item for item in self.workspace.metrics if item.applies_to(game, schedule))

    def note_unread(self, reasons: Mapping[str, str] = MappingProxyType({})) -> None:
        """A global with a reason gets its note also where the simulation's own file sets it."""
        for layer in self.layers[self._from_globals_files :]:
            for name in sorted((layer.keys() & reasons.keys()) - self.read):
                self.note(name, layer[name], f"has no effect, because {reasons[name]}")
        for layer in self.edited:
            for name, setting in layer.items():
                # A matrix game with its own table of payoffs in effect pins that global.
                expected = setting.direct or (name.startswith("payoffs.") and "noise" in self.read)
                if name not in self.read and name not in reasons and expected and self.is_edit(name, setting):
                    self.note(name, setting, "has no effect, because nothing in this simulation reads it")

    def _loaded(self, path: Path, name: str, declared: FileOrValue, setting: Setting) -> Any:
        inputs = self.workspace.inputs
        if path not in inputs:
            if not os.path.exists(path):  # noqa: PTH110 - Path's raises on a bad name
                cause = f"{name} names the file {short_path(path)}, which does not exist."
                raise InputError(cause, place=setting.origin)
            inputs[path] = declared.load(path)
        return inputs[path]

    def _note_if_hidden(self, name: str, value: Any, declared: Global, winner: Setting) -> None:
        edits = [layer[name] for layer in self.edited if name in layer]
        if not edits or edits[-1] is winner or (winner.direct and ":" not in winner.origin):
            return
        edit = edits[-1]
        if self.is_edit(name, edit) and _differs(name, edit, declared, value):
            overruled = f"but {winner.origin} sets it to {shown(winner.value)}, which wins"
            self.note(name, edit, f"is {shown(edit.value)} here, {overruled}")

    def _unknown(self, name: str, value: Any, games: list[str]) -> str:
        declared = self.workspace.declared
        if name in ("game", "schedule", "agents"):
            return f'"{name}" is not a global. It stands at the top of a simulation\'s file, as in "{name}: NAME".'
        if name == "payoffs" and is_table(value):
            return (
                "payoffs must be a mapping of reward, sucker, temptation, punishment, or the table "
                f"[[reward, sucker], [temptation, punishment]], not {shown(value)}. Any other table goes in games/."
            )
        if parts := [known.partition(".")[2] for known in declared if known.startswith(name + ".")]:
            return f"{name} must be a mapping of {', '.join(parts)}, not {shown(value)}."
        if name in games:
            return f"{name} is a section, and must hold settings, not {shown(value)}."
        first, _, rest = name.partition(".")
        if rest and not any(known.startswith(first + ".") for known in declared):
            return f'unknown section "{first}".{suggest(first, [*games, "payoffs", "agents"])}'
        return f'unknown setting "{name}".{suggest(_OTHER_WORDS.get(name, name), declared)}'


def four_payoffs(value: Any) -> dict[str, Any]:
    """The globals that a 2 by 2 table of single numbers stands for. Any other value gives none."""
    rows = as_rows(value) if is_table(value) else []
    if len(rows) != 2 or not all(isinstance(row, list) and len(row) == 2 for row in rows):
        return {}
    cells = [*rows[0], *rows[1]]
    return {} if any(isinstance(cell, list) for cell in cells) else dict(zip(PAYOFF_GLOBALS, cells, strict=True))


def _leaves(values: Mapping[str, Any], prefix: str, origin: str, declared: Any) -> Iterator[tuple[str, Any, str]]:
    for key, value in values.items():
        name, place = f"{prefix}{key}", place_of(values, key, default=origin)
        if isinstance(value, Mapping) and name not in declared and name.partition(".")[2] not in declared:
            yield from _leaves(value, name + ".", place, declared)
        elif name.rpartition(".")[2] == "payoffs" and name not in declared and (four := four_payoffs(value)):
            yield from ((name.removesuffix("payoffs") + part, number, place) for part, number in four.items())
        else:
            yield name, value, place


def _check_against_any(name: str, setting: Setting, declarations: Sequence[Global]) -> None:
    errors = []
    for declared in declarations:
        try:
            setting.checked(name, declared)
            return
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _differs(name: str, setting: Setting, declared: Global, value: Any) -> bool:
    try:
        return not np.array_equal(setting.checked(name, declared), value)
    except InputError:
        return True
