"""One folder of `globals.yaml`, `behaviors/`, `agents/`, `simulations/`, `games/` and `schedules/`."""

import unicodedata
from functools import cached_property
from pathlib import Path

from playchain.chain.declarations import Behavior
from playchain.errors import InputError
from playchain.files import MEGABYTE, describe, read_text, short_path
from playchain.workspace import yaml_files
from playchain.workspace.modules import Modules
from playchain.workspace.yaml_files import LocatedDict

YAML_ENDINGS = (".yaml", ".yml")


class Folder:
    """Each file is read once, when first needed."""

    def __init__(self, root: Path, fallback: "Folder | None" = None) -> None:
        self.root, self.is_bundled = root, fallback is None
        self.texts: dict[Path, str] = {}
        """The files read so far, as they were read."""
        self.modules: Modules = Modules(root, self.read, fallback.modules if fallback else None)
        self._listings: dict[tuple[str, tuple[str, ...]], dict[str, list[Path]]] = {}

    def read(self, path: Path) -> str:
        if path not in self.texts:
            limit = MEGABYTE if path.suffix.lower() == ".py" else yaml_files.MAX_BYTES
            self.texts[path] = read_text(short_path(path), limit=limit)
        return self.texts[path]

    def document(self, path: Path) -> LocatedDict:
        return yaml_files.parse_document(self.read(path), self.label(path))

    def label(self, path: Path) -> str:
        """A file's name in messages."""
        if self.is_bundled and not path.is_relative_to(Path.cwd() / path.relative_to(self.root)):
            return f"bundled {path.relative_to(self.root).as_posix()}"
        return short_path(path)

    def names(self, section: str, endings: tuple[str, ...] = YAML_ENDINGS) -> list[str]:
        return sorted(self._listing(section, endings))

    def find(self, section: str, name: str, endings: tuple[str, ...] = YAML_ENDINGS) -> Path | None:
        paths = self._listing(section, endings).get(_composed(name), [])
        if len(paths) > 1:
            raise InputError(f'{" and ".join(map(short_path, paths))} both define "{name}". Keep one of them.')
        if not paths and self._listing(section, (".txt",)).keys() & {name + ending for ending in endings}:
            raise InputError(
                f'{short_path(self.root / section / name)}: the file was saved with ".txt" on its end. Rename it.'
            )
        return paths[0] if paths else None

    @cached_property
    def behaviors(self) -> list[Behavior]:
        for paths in self._listing("behaviors", (".py",)).values():
            self.modules.load(paths[0])
        seen: dict[tuple[str, str | None], Behavior] = {}
        for item in self.modules.behaviors:
            if (first := seen.setdefault((item.name, item.game), item)) is not item:
                raise InputError(
                    f'{short_path(item.file)}:{item.line}: the behavior "{item.name}" is already defined '
                    f"at {short_path(first.file)}:{first.line}."
                )
        return list(seen.values())

    def _listing(self, section: str, endings: tuple[str, ...]) -> dict[str, list[Path]]:
        if (section, endings) not in self._listings:
            found: dict[str, list[Path]] = {}
            folder = self.root / section
            try:
                paths = sorted(folder.iterdir()) if folder.is_dir() else []
            except OSError as error:
                raise InputError(f"{short_path(folder)}: cannot read it: {describe(error)}.") from None
            for path in paths:
                # Editors and macOS leave lock files and resource forks that begin with a dot or a tilde.
                if path.suffix.lower() in endings and not path.name.startswith((".", "~")):
                    found.setdefault(_composed(path.stem), []).append(path)
            self._listings[section, endings] = found
        return self._listings[section, endings]


def _composed(name: str) -> str:
    """macOS may keep the "ë" of a file's name as two characters, where a keyboard gives one."""
    return unicodedata.normalize("NFC", name)
