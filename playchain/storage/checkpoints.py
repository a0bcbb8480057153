"""What an unfinished run has done. Whenever the process dies, the last checkpoint is whole and agrees with its rows."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from playchain.base.files import check_format, replacing, short_path
from playchain.base.tables import Table, to_arrow
from playchain.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1


class Checkpoints:
    """Rows go into numbered parts first. The state, which counts the parts, is replaced last."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.parts = folder, 0
        self._checksums: dict[str, int] = {}
        self._state_file = folder / "state.npz"

    def save(self, state: Mapping[str, np.ndarray], tables: Mapping[str, Table]) -> None:
        import pyarrow as pa

        compressed = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        part = self.folder / f"part-{self.parts:06}"
        shutil.rmtree(part, ignore_errors=True)  # left by a process that died before it could count it
        part.mkdir(parents=True)
        for name, table in tables.items():
            rows = to_arrow(table)
            with (
                replacing(part / f"{name}.arrow") as scratch,
                scratch.open("wb") as file,
                pa.ipc.new_file(file, rows.schema, options=compressed) as writer,
            ):
                writer.write_table(rows)
            self._checksums[f"{part.name}/{name}.arrow"] = zlib.crc32((part / f"{name}.arrow").read_bytes())
        arrays = {**state, "format": np.array(FORMAT), "parts": np.array(self.parts + 1)}
        arrays["checksums"] = np.frombuffer(json.dumps(self._checksums).encode(), dtype=np.uint8)
        with replacing(self._state_file) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type,unused-ignore]
        self.parts += 1

    def load(self) -> dict[str, np.ndarray] | None:
        """The last state, if there is one."""
        if not self._state_file.exists():
            return None
        try:
            with zipfile.ZipFile(self._state_file) as zipped:
                # We compress nothing, so it is never larger than it looks. NumPy would not read as far as a checksum.
                if any(item.compress_type for item in zipped.infolist()) or zipped.testzip():
                    raise self.damaged()
            with self._state_file.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                state = {name: np.asarray(archive[name]) for name in archive.files}
            check_format(int(state.pop("format")), FORMAT, short_path(self._state_file))
            self.parts = int(state.pop("parts"))
            self._checksums = dict(json.loads(state.pop("checksums").tobytes()))
            whole = all(zlib.crc32((self.folder / name).read_bytes()) == sum_ for name, sum_ in self._checksums.items())
        except InputError:
            raise
        except Exception:  # the readers of zip, NumPy and JSON each fail in many ways
            raise self.damaged() from None
        if not whole:
            raise self.damaged()
        return state

    def table_names(self) -> list[str]:
        return list(dict.fromkeys(Path(name).stem for name in self._checksums))

    def read(self, table: str) -> "Iterator[pa.Table]":
        import pyarrow as pa

        for name in self._checksums:
            if Path(name).stem == table:
                with (self.folder / name).open("rb") as file:
                    rows = pa.ipc.open_file(file).read_all()
                yield rows

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def damaged(self) -> InputError:
        return InputError(
            f"{short_path(self.folder)}: the checkpoint is damaged. Delete this folder and resume to start afresh."
        )
