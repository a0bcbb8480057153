"""The workspace that ships with playchain."""

from functools import cache
from pathlib import Path

import playchain
from playchain.chain.declarations import Behavior
from playchain.chain.kind import Kind
from playchain.workspace.modules import Modules

_PACKAGE = Path(playchain.__file__).resolve().parent
# The wheel carries the bundled workspace inside the package. In a checkout it is the top folder.
BUNDLED_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def compile_step(named: dict[str, list[str]], chain: list[str], use: dict[str, str], space: int) -> None:
    """A chore of the second process. `named` gives the name, the game and the file's stem of each behavior."""
    Kind(chain, lambda name: _behavior(*named[name]), use, space).compiled("", risks=False)


def _behavior(name: str, game: str | None, stem: str) -> Behavior:
    """Most are declared in the file that has their function, so that is tried first."""
    for path in sorted(BUNDLED_ROOT.glob("behaviors/*.py"), key=lambda path: path.stem != stem):
        _modules().load(path)
        for item in _modules().behaviors:
            if (item.name, item.game) == (name, game):
                return item
    raise LookupError(name)


@cache
def _modules() -> Modules:
    return Modules(BUNDLED_ROOT, lambda path: path.read_text(encoding="utf-8"))
