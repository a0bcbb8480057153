"""Names looked up in the user's folder, and then in the bundled one."""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from playchain.base.files import absolute_path, short_path
from playchain.chain.declarations import Behavior, loose_behaviors
from playchain.chain.kind import Kind
from playchain.errors import InputError
from playchain.games.game import Game, GameType
from playchain.games.matrix import EPISODE_GLOBALS, PAYOFF_GLOBALS, TWO_ACTIONS
from playchain.games.stage import GROUP
from playchain.schedules import BUNDLED_SCHEDULES, Schedule
from playchain.settings import LARGEST_WHOLE, Global, as_globals, plain, shown
from playchain.workspace import strays
from playchain.workspace.bundled import BUNDLED_ROOT as BUNDLED_ROOT
from playchain.workspace.folder import ENDINGS, TABLE_ENDINGS, YAML_ENDINGS, Folder, bundled_folder
from playchain.workspace.matrix_games import completed, read_matrix_game
from playchain.workspace.metrics import Metric, metrics_in
from playchain.workspace.yaml_files import FORMAT, LocatedDict

BOARD_GAMES = ("tictactoe", "hex")
CUSTOM_GAME = "custom"

MAX_REPETITIONS = 1_000_000
RUN_GLOBALS = {
    "seed": Global(0, "The same seed gives the same results", min=0, max=LARGEST_WHOLE),
    "repetitions": Global(1, "Runs of the whole simulation, each with fresh agents", min=1, max=MAX_REPETITIONS),
    "threads": Global(
        1,
        "Threads for repetitions, and for matches between agents that do not learn; no result depends on it",
        min=1,
        max=256,
    ),
}


class Workspace:
    """A snapshot: each file is read once. Make a new one to see edits."""

    def __init__(self, root: "str | os.PathLike[str] | None" = None) -> None:
        if not os.path.isdir(folder := absolute_path(root or "")):  # noqa: PTH112 - Path's raises on a bad name
            raise InputError(f"there is no such workspace folder. `playchain init {root}` makes one.", place=str(root))
        self.root = folder.resolve()
        self.bundled = Folder(BUNDLED_ROOT) if self.root == BUNDLED_ROOT else bundled_folder(BUNDLED_ROOT)
        self.own = self.bundled if self.root == BUNDLED_ROOT else Folder(self.root, self.bundled)
        self.folders = list(dict.fromkeys((self.own, self.bundled)))
        self.given: list[Behavior] = []
        """Behaviors passed as objects. They come before all others."""
        self.stand_ins: dict[str, str] = {}
        """On another machine: the copy of each file that a global names, by the text that names it."""
        self.inputs: dict[Path, Any] = {}
        """What was read from the files that globals such as `space` name."""
        self.given_games: dict[str, str] = {}
        """The games that were not given by name, each as the text of a file for games/."""
        self._kinds: dict[Any, Kind] = {}
        self._games: dict[str, GameType] = {}

    @classmethod
    def at(cls, given: "Workspace | str | os.PathLike[str] | None") -> "Workspace":
        return given if isinstance(given, Workspace) else cls(given)

    def names(self, section: str) -> list[str]:
        """The agents, simulations, games or schedules that exist."""
        built_in = {"games": BOARD_GAMES, "schedules": tuple(BUNDLED_SCHEDULES)}.get(section, ())
        found = {name for folder in self.folders for name in folder.names(section, ENDINGS.get(section, YAML_ENDINGS))}
        return sorted(name for name in {*built_in, *found} if not name.startswith("_"))

    def documents(self, section: str, name: str) -> Iterator[tuple[Folder, LocatedDict]]:
        """The user's file of this name if there is one, and then the bundled one."""
        for folder in self.folders:
            if path := folder.find(section, name):
                yield folder, folder.document(path)

    def simulation(self, name: "str | os.PathLike[str]") -> LocatedDict:
        """A file of `simulations/` by name, or any YAML file by path."""
        for _, document in self.documents("simulations", os.fspath(name)):
            return document
        if Path(name).suffix.lower() not in YAML_ENDINGS:
            raise self.unknown("simulations", os.fspath(name), self.names("simulations"))
        paths = [absolute_path(name, start) for start in (None, self.root, self.root / "simulations")]
        path = next((found.resolve() for found in filter(os.path.isfile, paths)), paths[0])
        return self._document_at(path)

    def is_sweep(self, name: str) -> bool:
        return bool({"vary", "simulation"} & self.simulation(name).keys())

    def game(self, name: str) -> GameType:
        if name not in self._games:
            self._games[name] = self._read_game(name)
        return self._games[name]

    def is_table(self, game: str) -> bool:
        """Does the game come from a CSV or .nfg file?"""
        paths = self.own.names("games", TABLE_ENDINGS)
        return game in paths and game not in self.own.names("games", (*YAML_ENDINGS, ".py"))

    def name_of_game(self, given: Any) -> str:
        """A game that is given as a mapping, or by the path of a matrix game's file, gets a name here."""
        if isinstance(given, Mapping):
            document = completed(
                {key: value for key, value in given.items() if key != "name"} if "name" in given else given
            )
            if not re.fullmatch(r"[^\W_][\w -]{0,99}", name := str(given.get("name", CUSTOM_GAME)).strip()):
                raise InputError(f"a game's name has letters, digits, spaces and hyphens, and is not {shown(name)}.")
            return self._adopt_game(name, document)
        if isinstance(given, GameType):
            raise InputError(
                f'a game is read from its file. Put it in games/{given.name}.py, and give game="{given.name}".'
            )
        if isinstance(given, bool) or not isinstance(given, str | int | float | os.PathLike) or not str(given).strip():
            raise InputError(f"game must be a name, a file or a mapping with payoffs, not {shown(given)}.")
        name = os.fspath(given) if isinstance(given, os.PathLike) else str(given).strip()
        if os.path.splitext(name)[1].lower() not in ENDINGS["games"] or name in self.names("games"):  # noqa: PTH122
            return name
        paths = [absolute_path(name, start) for start in (None, self.root, self.root / "games")]
        path = next((found.resolve() for found in filter(os.path.isfile, paths)), paths[0])
        if path == self.own.find("games", path.stem, ENDINGS["games"]):
            return path.stem
        return name if path.suffix.lower() == ".py" else self._adopt_game(path.stem, self._document_at(path))

    def unknown(self, section: str, name: str, known: Iterable[str]) -> InputError:
        return strays.unknown(self.own, section, name, known)

    @cached_property
    def stray_files(self) -> list[tuple[Path, str]]:
        """Those that are plainly meant for us and are not read, each with the reason."""
        return [] if self.own.is_bundled else list(strays.stray_files(self.own))

    def schedule(self, name: str) -> type[Schedule]:
        if path := self.own.find("schedules", name, (".py",)):
            module = self.own.modules.load(path)
            classes = [item for item in vars(module).values() if isinstance(item, type) and issubclass(item, Schedule)]
            return _only([item for item in classes if item.__module__ == module.__name__], "subclass of Schedule", path)
        if name not in BUNDLED_SCHEDULES:
            raise self.unknown("schedules", name, self.names("schedules"))
        return BUNDLED_SCHEDULES[name]

    @cached_property
    def metrics(self) -> list[Metric]:
        return metrics_in(self.own)

    @property
    def behavior_sources(self) -> list[Sequence[Behavior]]:
        """In the order of precedence. The last is the bundled one."""
        return [self.given, list(loose_behaviors.values()), *(folder.behaviors for folder in self.folders)]

    def behavior(self, name: str, game: Game) -> Behavior:
        tags = (*game.tags, None)
        named = [[item for item in source if item.name == name] for source in self.behavior_sources]
        for candidates in named:
            if fitting := [item for item in candidates if item.game in tags]:
                return min(reversed(fitting), key=lambda item: tags.index(item.game))
        if written_for := [str(item.game) for candidates in named for item in candidates]:
            kinds = {TWO_ACTIONS: "games with two actions", "matrix": "matrix games", "board": "board games"}
            kinds[GROUP] = "games whose seats are not two"
            raise InputError(
                f'"{name}" is written for {kinds.get(written_for[0], written_for[0])}, and cannot play {game.name}.'
            )
        known = {item.name for source in self.behavior_sources for item in source}
        raise self.unknown("behaviors", name, known)

    def kind(self, chain: Sequence[str], use: Mapping[str, str], game: Game) -> Kind:
        key = tuple(chain), tuple(use.items()), game.tags, len(self.given), tuple(loose_behaviors.values())
        if key not in self._kinds:
            self._kinds[key] = Kind(chain, lambda name: self.behavior(name, game), use)
        self._kinds[key].check_seats(game)
        return self._kinds[key]

    @cached_property
    def declared(self) -> dict[str, list[Global]]:
        """Every global that anything declares. Several things may declare one name, each in its own way."""
        # The bundled globals.yaml must stay valid where a user's game takes a bundled one's name.
        sources: list[Mapping[str, Any]] = [RUN_GLOBALS, PAYOFF_GLOBALS]
        sources += [_board_game(name).globals for name in BOARD_GAMES]
        # A table declares nothing of its own, and a CSV file that is no game must not stop the others.
        sources += [self.game(name).globals for name in self.names("games") if not self.is_table(name)]
        sources += [EPISODE_GLOBALS]
        for name in self.names("schedules"):
            sources += [self.schedule(name).declared(family) for family in ("matrix", "board")]
        sources += [item.globals for source in reversed(self.behavior_sources) for item in source]
        declared: dict[str, list[Global]] = {}
        for source in sources:
            for name, item in as_globals(source).items():
                if item not in declared.setdefault(name, []):
                    declared[name].append(item)
        return declared

    def files_read(self) -> dict[str, Any]:
        """The user's own files that have been read, as text or bytes, by path within a copy of the workspace."""
        texts = {} if self.own.is_bundled else self.own.texts
        files: dict[str, Any] = {
            (
                path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else f"simulations/{path.name}"
            ): text
            for path, text in texts.items()
        }
        files |= {f"games/{name}.yaml": text for name, text in self.given_games.items()}
        # Under the names that `run.json` gives them.
        return files | {
            f"inputs/{hashlib.sha256(read.content).hexdigest()[:12]}{path.suffix}": read.content
            for path, read in self.inputs.items()
        }

    def _document_at(self, path: Path) -> LocatedDict:
        return (Folder(self.root, self.bundled) if self.own.is_bundled else self.own).document(path)

    def _adopt_game(self, stem: str, document: Mapping[str, Any]) -> str:
        game = read_matrix_game(stem, document)
        text = json.dumps({"format": FORMAT, **document}, default=plain, ensure_ascii=False) + "\n"
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        taken = self.names("games")
        name = next(name for name in names if name not in taken and self.given_games.get(name, text) == text)
        self.given_games[name], self._games[name] = text, replace(game, name=name)
        return name

    def _read_game(self, name: str) -> GameType:
        for folder in self.folders:
            path = folder.find("games", name, ENDINGS["games"])
            if path and path.suffix.lower() == ".py":
                declared = [item for item in vars(folder.modules.load(path)).values() if isinstance(item, GameType)]
                return _only(declared, "function decorated with @stage_game or @board_game", path)
            if path:
                return read_matrix_game(name, folder.document(path))
        if name not in BOARD_GAMES:
            raise self.unknown("games", name, self.names("games"))
        return _board_game(name)


def _board_game(name: str) -> GameType:
    return getattr(import_module("playchain.hex.rules" if name == "hex" else f"playchain.games.{name}"), name)


def _only(found: list[Any], what: str, path: Path) -> Any:
    if len(found) != 1:
        raise InputError(f"the file must define one {what}, and has {len(found)}.", place=short_path(path))
    return found[0]
