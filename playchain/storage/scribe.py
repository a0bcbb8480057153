"""A long run's checkpoints and tables, written on a second thread while it plays on."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from playchain.base.files import MEGABYTE, put_in_place
from playchain.base.tables import Table, concatenated, row_count, to_arrow
from playchain.storage.checkpoints import Checkpoints
from playchain.storage.file_names import file_name
from playchain.storage.parquet_files import GrowingParquet

MANY_ROWS = 50_000
MAX_COPIED_BYTES = 32 * MEGABYTE

Rows = Mapping[str, Sequence[Table]]


class Scribe:
    """It is at most one checkpoint behind. A table's file grows beside the checkpoints, but resuming never reads it."""

    def __init__(self, folder: Path, checkpoints: Checkpoints, version: int) -> None:
        self._folder, self._checkpoints, self._version = folder, checkpoints, version
        self._thread = ThreadPoolExecutor(1, "playchain-scribe")
        self._writing: Future[None] | None = None
        self._files: dict[str, GrowingParquet] = {}
        self.seconds_to_save = 0.0
        """Those that the latest checkpoint took."""

    def save(self, state: Mapping[str, np.ndarray], rows: Rows) -> None:
        """The state may change as soon as this returns. It waits for a few rows, and for a state too large to copy."""
        self.wait()
        are_many = sum(row_count(table) for tables in rows.values() for table in tables) >= MANY_ROWS
        is_copied = are_many and sum(array.nbytes for array in state.values()) <= MAX_COPIED_BYTES
        state = {name: array.copy() for name, array in state.items()} if is_copied else state
        # A deferred table may run compiled code, so it is worked out on the thread that plays.
        rows = {name: [dict(table) for table in tables] for name, tables in rows.items()}
        self._writing = self._thread.submit(self._save, state, rows)
        if not is_copied:
            self.wait()

    def wait(self) -> None:
        """Raises what the writing raised."""
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def finish_table(self, name: str, last_rows: Sequence[Table]) -> None:
        self.wait()
        file = self._file_of(name)
        if last_rows:
            file.add(to_arrow(concatenated(last_rows)))
        file.close()
        put_in_place(file.path, self._folder / f"{file_name(name)}.parquet")
        del self._files[name]

    def close(self) -> None:
        self._thread.shutdown()
        while self._files:
            self._files.popitem()[1].discard()

    def _save(self, state: Mapping[str, np.ndarray], rows: Rows) -> None:
        import pyarrow as pa

        tables = {name: concatenated(parts) for name, parts in rows.items()}
        files, began = {name: self._file_of(name) for name in tables}, time.monotonic()
        self._checkpoints.save(state, tables)
        self.seconds_to_save = time.monotonic() - began
        for name, table in tables.items():
            files[name].add(to_arrow(table))
        pa.default_memory_pool().release_unused()  # Arrow keeps a heap for each thread

    def _file_of(self, name: str) -> GrowingParquet:
        """With all the rows of the checkpoints so far."""
        if name not in self._files:
            self._checkpoints.folder.mkdir(exist_ok=True)
            self._files[name] = GrowingParquet(self._checkpoints.folder / f".{file_name(name)}.tmp", self._version)
            for part in self._checkpoints.read(name):
                self._files[name].add(part)
        return self._files[name]
