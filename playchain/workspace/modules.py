"""Python files of a workspace, run from their source each time, so that an edit to any of them takes effect."""

import builtins
import hashlib
import linecache
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from playchain.base.files import short_path
from playchain.chain.declarations import Behavior, collecting
from playchain.errors import InputError
from playchain.native.fingerprint import BUNDLED

_NEVER_SHADOWED = sys.stdlib_module_names | {"playchain", "numpy", "numba"}
_SECONDS_BETWEEN_EDITS = 3


class Modules:
    """They import each other as usual: `import helpers` finds a file beside them, or at the top of the workspace.

    `sys.path` is left alone, so several workspaces can be open at once.
    """

    def __init__(self, root: Path, read: Callable[[Path], str], fallback: "Modules | None" = None) -> None:
        self.root, self._read, self._fallback = root, read, fallback
        self.compiled: Callable[[str, str], CodeType] = _compiled
        """From a file's text and its path."""
        self._loaded: dict[Path, ModuleType] = {}
        self.behaviors: list[Behavior] = []
        self.is_exposed = False
        """Another workspace's file has imported one of them, and may have changed it."""

    def load(self, path: Path) -> ModuleType:
        if path not in self._loaded:
            try:
                self._run(path)
            except BaseException:
                self._loaded.pop(path, None)
                raise
        return self._loaded[path]

    def _run(self, path: Path) -> None:
        module = self._loaded[path] = ModuleType("playchain_workspace_" + hashlib.sha256(bytes(path)).hexdigest()[:16])
        module.__file__ = str(path)
        source_file = path / "__init__.py" if path.is_dir() else path
        if not source_file.is_file():
            return
        source = self._read(source_file)
        # dataclasses look their module up by name, and tracebacks their lines.
        sys.modules[module.__name__] = module
        linecache.cache[str(source_file)] = (len(source), None, source.splitlines(keepends=True), str(source_file))
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._importer(source_file)}
        if self._is_as_bundled(source_file, source):
            vars(module)[BUNDLED] = True
        try:
            with collecting() as declared:
                exec(self.compiled(source, str(source_file)), vars(module))
        except InputError as error:
            raise error if error.place else _located(error, source_file) from None
        except (Exception, SystemExit) as error:
            raise _located(error, source_file) from error
        self.behaviors += declared

    def _is_as_bundled(self, path: Path, source: str) -> bool:
        """A run's folder holds copies of the bundled files."""
        if self._fallback is None:
            return True
        bundled = self._fallback.root / path.parent.name / path.name
        return bundled.is_file() and self._fallback._read(bundled) == source

    def _importer(self, importing: Path) -> Callable[..., Any]:
        def import_(
            name: str, scope: Any = None, local: Any = None, fromlist: Sequence[str] = (), level: int = 0
        ) -> Any:
            parts = name.split(".") if name else []
            folder = importing.parents[level - 1] if level else self._folder_with(parts[0], importing)
            if folder is not None:
                return self._import_from(folder, parts, fromlist or ())
            try:
                return builtins.__import__(name, scope, local, fromlist, level)
            except ModuleNotFoundError:
                # A copy of a bundled behavior still finds the bundled helpers.
                bundled = self._fallback and self._fallback.root / importing.parent.name
                if not (self._fallback and bundled and _module_path(bundled, parts[0])):
                    raise
                self._fallback.is_exposed = True
                return self._fallback._import_from(bundled, parts, fromlist or ())

        return import_

    def _folder_with(self, name: str, importing: Path) -> Path | None:
        for folder in () if name in _NEVER_SHADOWED else (importing.parent, self.root):
            path = _module_path(folder, name)
            if path and path != importing and (path.is_file() or any(path.glob("*.py"))):
                return folder
        return None

    def _import_from(self, folder: Path, parts: list[str], fromlist: Sequence[str]) -> ModuleType:
        path, chain = folder, [] if parts else [self.load(folder)]
        for part in parts:
            found = _module_path(path, part)
            if found is None:
                raise ModuleNotFoundError(f"No module named '{'.'.join(parts)}'")
            path = found
            chain.append(self.load(path))
            if len(chain) > 1:
                setattr(chain[-2], part, chain[-1])
        for name in fromlist:
            if not hasattr(chain[-1], name) and (found := _module_path(path, name)):
                setattr(chain[-1], name, self.load(found))
        return chain[-1] if fromlist else chain[0]


def _module_path(folder: Path, name: str) -> Path | None:
    if (folder / f"{name}.py").is_file():
        return folder / f"{name}.py"
    return folder / name if (folder / name).is_dir() else None


@lru_cache(maxsize=256)
def _compiled(source: str, file: str) -> CodeType:
    return compile(source, file, "exec", dont_inherit=True)


def compiled_as_on_import(source: str, file: str) -> CodeType:
    """Through `__pycache__`, which tells one edit from the next only if they are seconds apart."""
    is_settled = time.time() - Path(file).stat().st_mtime > _SECONDS_BETWEEN_EDITS
    return (is_settled and SourceFileLoader("bundled", file).get_code("bundled")) or _compiled(source, file)


def _located(error: BaseException, path: Path) -> InputError:
    if isinstance(error, SyntaxError):
        line, cause = error.lineno or 1, f"{type(error).__name__}: {error.msg}"
    else:
        frames = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)
        ]
        line, cause = (frames or [1])[-1], f"{type(error).__name__}: {error}"
    cause = cause.replace("_declare()", "behavior()").rstrip(".")
    return InputError(f"{cause}.", place=f"{short_path(path)}:{line}")
