"""A workspace that follows the edits to its files."""

import time
from contextlib import suppress
from pathlib import Path

from playchain.errors import InputError
from playchain.workspace.layers import Layers
from playchain.workspace.workspace import Workspace

_PATTERNS = ("globals.y*ml", "*.py", "agents/*", "behaviors/*.py", "games/*.*", "schedules/*.py", "simulations/*")
# Some editors empty a file before they write it, and an empty globals.yaml is a valid one.
_SAVING_NANOSECONDS = 100_000_000


class WatchedWorkspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.problem = ""
        """What is wrong with the files as they are now."""
        self._good: Workspace | None = None
        self._seen: object = None

    @property
    def latest(self) -> Workspace:
        """The last snapshot that had nothing wrong."""
        if self._good is None:
            raise InputError(self.problem)
        return self._good

    def refresh(self, *, patient: bool) -> bool:
        """Look at the files. True if they have changed. If `patient`, one that is still being saved is left for now."""
        stamps = self._stamps()
        fresh = any(abs(time.time_ns() - modified) < _SAVING_NANOSECONDS for modified, *_ in stamps.values())
        if stamps == self._seen or (fresh and patient and self._seen is not None):
            return False
        self._seen = stamps
        try:
            workspace = Workspace(self.root)
            Layers(workspace, "ipd")  # runs the behaviors, and checks all of globals.yaml
        except InputError as error:
            self.problem = str(error)
        else:
            self._good, self.problem = workspace, ""
        return True

    def _stamps(self) -> dict[Path, tuple[int, int, int]]:
        stamps = {}
        for pattern in _PATTERNS:
            for path in self.root.glob(pattern):
                with suppress(OSError):
                    status = path.stat()
                    stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
        return stamps
