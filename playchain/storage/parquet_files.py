"""Parquet files that say their format, and carry a checksum for each page of values."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from playchain.base.files import describe, replacing, short_path
from playchain.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

ROWS_IN_A_BATCH = 200_000


class GrowingParquet:
    """A file that takes one table part by part. It can be read once it is closed."""

    def __init__(self, path: Path, version: int, **metadata: str) -> None:
        self.path, self._metadata = path, {"playchain_format": str(version), **metadata}
        self._writer: pq.ParquetWriter | None = None
        self._opened = ExitStack()

    def add(self, part: "pa.Table") -> None:
        import pyarrow.parquet as pq

        if self._writer is None:
            file, schema = self._opened.enter_context(self.path.open("wb")), part.schema.with_metadata(self._metadata)
            self._writer = self._opened.enter_context(pq.ParquetWriter(file, schema, write_page_checksum=True))
        schema = self._writer.schema
        self._writer.write_table(part if part.schema == schema else part.cast(schema))  # casting is slow to import

    def close(self) -> None:
        self._opened.close()

    def discard(self) -> None:
        with suppress(OSError):
            self.close()
        with suppress(OSError):
            self.path.unlink()


def write_parquet(parts: "Iterable[pa.Table]", path: Path, version: int, **metadata: str) -> None:
    """The parts are pieces of one table, and there is at least one."""
    with replacing(path) as scratch, closing(GrowingParquet(scratch, version, **metadata)) as file:
        for part in parts:
            file.add(part)


@contextmanager
def reading_parquet(path: Path, way_out: str = "") -> "Iterator[pq.ParquetFile]":
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            yield pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = " ".join(describe(error).split()).rstrip(".")
        state = f"damaged ({cause})" if path.exists() else "missing"
        raise InputError(f"{short_path(path)}: the file is {state}. {way_out}".strip()) from None
