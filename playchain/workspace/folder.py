"""One folder of `globals.yaml`, `behaviors/`, `agents/`, `simulations/`, `games/` and `schedules/`."""

import os
import unicodedata
from functools import cached_property, lru_cache
from pathlib import Path

from playchain.base.files import MEGABYTE, describe, read_text, short_path
from playchain.chain.declarations import Behavior
from playchain.errors import InputError
from playchain.workspace import payoff_files, yaml_files
from playchain.workspace.modules import Modules, compiled_as_on_import
from playchain.workspace.yaml_files import LocatedDict

YAML_ENDINGS = (".yaml", ".yml")
TABLE_ENDINGS = tuple(payoff_files.PARSERS)
ENDINGS = {
    "agents": YAML_ENDINGS,
    "behaviors": (".py",),
    "games": (*YAML_ENDINGS, ".py", *TABLE_ENDINGS),
    "schedules": (".py",),
    "simulations": YAML_ENDINGS,
}


class Folder:
    """Each file is read once, when first needed."""

    def __init__(self, root: Path, fallback: "Folder | None" = None) -> None:
        self.root, self.is_bundled = root, fallback is None
        self.texts: dict[Path, str] = {}
        """The files read so far, as they were read."""
        self.modules: Modules = Modules(root, self.read, fallback.modules if fallback else None)
        self._documents: dict[Path, LocatedDict] = {}
        self._listings: dict[tuple[str, tuple[str, ...]], dict[str, list[str]]] = {}
        self._sections: dict[str, list[str]] = {}

    def read(self, path: Path) -> str:
        if path not in self.texts:
            limit = MEGABYTE if path.suffix.lower() == ".py" else yaml_files.MAX_BYTES
            self.texts[path] = read_text(short_path(path), limit=limit)
        return self.texts[path]

    def document(self, path: Path) -> LocatedDict:
        if path not in self._documents:
            parse = payoff_files.PARSERS.get(path.suffix.lower(), yaml_files.parse_document)
            self._documents[path] = parse(self.read(path), self.label(path))
        return self._documents[path]

    def label(self, path: Path) -> str:
        """A file's name in messages."""
        if self.is_bundled and not path.is_relative_to(Path.cwd() / path.relative_to(self.root)):
            return f"bundled {path.relative_to(self.root).as_posix()}"
        return short_path(path)

    def names(self, section: str, endings: tuple[str, ...] = YAML_ENDINGS) -> list[str]:
        return sorted(self._listing(section, endings))

    def find(self, section: str, name: str, endings: tuple[str, ...] = YAML_ENDINGS) -> Path | None:
        paths = [self.root / section / file for file in self._listing(section, endings).get(_composed(name), [])]
        paths = [path for path in paths if not self.outranks(path)]
        if len(paths) > 1:
            raise InputError(
                f'it and {short_path(paths[1])} both define "{name}". Keep one of them.', place=short_path(paths[0])
            )
        if not paths and self._listing(section, (".txt",)).keys() & {name + ending for ending in endings}:
            raise InputError(
                'the file was saved with ".txt" on its end. Rename it.', place=short_path(self.root / section / name)
            )
        return paths[0] if paths else None

    def outranks(self, path: Path) -> bool:
        """Is this a table beside a YAML or Python game of its name? It may be that game's data."""
        is_table = path.suffix.lower() in TABLE_ENDINGS
        return is_table and _composed(path.stem) in self._listing("games", (*YAML_ENDINGS, ".py"))

    def paths(self, section: str) -> list[Path]:
        return [self.root / section / name for name in self._file_names(section)]

    def _file_names(self, section: str) -> list[str]:
        if section not in self._sections:
            folder = self.root / section
            try:
                names = sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208 - paths are slow to make
            except OSError as error:
                raise InputError(f"cannot read it: {describe(error)}.", place=short_path(folder)) from None
            # Editors and macOS leave lock files and resource forks that begin with a dot or a tilde.
            self._sections[section] = [name for name in names if not name.startswith((".", "~"))]
        return self._sections[section]

    @cached_property
    def behaviors(self) -> list[Behavior]:
        for files in self._listing("behaviors", (".py",)).values():
            self.modules.load(self.root / "behaviors" / files[0])
        seen: dict[tuple[str, str | None], Behavior] = {}
        for item in self.modules.behaviors:
            if (first := seen.setdefault((item.name, item.game), item)) is not item:
                raise InputError(
                    f'the behavior "{item.name}" is already defined at {short_path(first.file)}:{first.line}.',
                    place=f"{short_path(item.file)}:{item.line}",
                )
        return list(seen.values())

    def _listing(self, section: str, endings: tuple[str, ...]) -> dict[str, list[str]]:
        """The names of the files, by their stem."""
        if (section, endings) not in self._listings:
            found: dict[str, list[str]] = {}
            for name in self._file_names(section):
                stem, dot, ending = name.rpartition(".")
                if dot + ending.lower() in endings:
                    found.setdefault(_composed(stem), []).append(name)
            self._listings[section, endings] = found
        return self._listings[section, endings]


def bundled_folder(root: Path) -> Folder:
    """Running its Python files again would take most of a short run, so workspaces share them until one is edited."""
    folder = Folder(root)
    paths = [path for section in ("behaviors", "games") for path in folder.paths(section) if path.suffix == ".py"]
    stamps = tuple((path, path.stat().st_mtime_ns) for path in paths)
    if _with_python_run(root, stamps).modules.is_exposed:
        _with_python_run.cache_clear()
    shared = _with_python_run(root, stamps)
    folder.modules, folder.texts = shared.modules, dict(shared.texts)
    return folder


@lru_cache(maxsize=1)
def _with_python_run(root: Path, stamps: tuple[tuple[Path, int], ...]) -> Folder:
    folder = Folder(root)
    folder.modules.compiled = compiled_as_on_import
    for path, _ in stamps:
        folder.modules.load(path)
    return folder


def _composed(name: str) -> str:
    """macOS may keep the "ë" of a file's name as two characters, where a keyboard gives one."""
    return unicodedata.normalize("NFC", name)
