"""What an unfinished run has done. Whenever the process dies, the last checkpoint is whole and agrees with its rows."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from playchain.errors import InputError
from playchain.files import check_format, replacing, short_path
from playchain.tables import Table, to_arrow

FORMAT = 1
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


class Checkpoints:
    """Rows go into numbered parts first. The state, which counts the parts, is replaced last."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.parts = folder, 0
        self._state_file = folder / "state.npz"

    def save(self, state: Mapping[str, np.ndarray], tables: Mapping[str, Table]) -> None:
        part = self.folder / f"part-{self.parts:06}"
        shutil.rmtree(part, ignore_errors=True)  # left by a process that died before it could count it
        part.mkdir(parents=True)
        for name, table in tables.items():
            rows = to_arrow(table)
            with (
                replacing(part / f"{name}.arrow") as scratch,
                scratch.open("wb") as file,
                pa.ipc.new_file(file, rows.schema, options=_COMPRESSED) as writer,
            ):
                writer.write_table(rows)
        arrays = {**state, "format": np.array(FORMAT), "parts": np.array(self.parts + 1)}
        with replacing(self._state_file) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type,unused-ignore]
        self.parts += 1

    def load(self) -> dict[str, np.ndarray] | None:
        """The last state, if there is one."""
        if not self._state_file.exists():
            return None
        try:
            with self._state_file.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                state = {name: np.asarray(archive[name]) for name in archive.files}
            check_format(int(state.pop("format")), FORMAT, short_path(self._state_file))
            self.parts = int(state.pop("parts"))
        except InputError:
            raise
        except (
            OSError,
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            RuntimeError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ):
            raise self.damaged() from None
        if not all(folder.is_dir() for folder in self._part_folders()):
            raise self.damaged()
        return state

    def table_names(self) -> list[str]:
        return list(
            dict.fromkeys(file.stem for folder in self._part_folders() for file in sorted(folder.glob("*.arrow")))
        )

    def read(self, name: str) -> Iterator[pa.Table]:
        for path in (folder / f"{name}.arrow" for folder in self._part_folders()):
            if path.exists():
                try:
                    with path.open("rb") as file:
                        rows = pa.ipc.open_file(file).read_all()
                    rows.validate(full=True)
                except (pa.ArrowException, OSError, ValueError):
                    raise self.damaged() from None
                yield rows

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def damaged(self) -> InputError:
        return InputError(
            f"{short_path(self.folder)}: the checkpoint is damaged. Delete this folder and resume to start afresh."
        )

    def _part_folders(self) -> Iterator[Path]:
        return (self.folder / f"part-{number:06}" for number in range(self.parts))
