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
    """An errand of the second process. `named` gives the name and the game of each bundled behavior that it finds."""
    Kind(chain, lambda name: _behaviors()[tuple(named[name])], use, space).compiled("", risks=False)


@cache
def _behaviors() -> dict[tuple[str | None, ...], Behavior]:
    modules = Modules(BUNDLED_ROOT, lambda path: path.read_text(encoding="utf-8"))
    for path in sorted(BUNDLED_ROOT.glob("behaviors/*.py")):
        modules.load(path)
    return {(item.name, item.game): item for item in modules.behaviors}
