"""Parquet files that say their format, and carry a checksum for each page of values."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from playchain.base.files import describe, replacing, short_path
from playchain.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

ROWS_IN_A_BATCH = 200_000


def write_parquet(parts: "Iterable[pa.Table]", path: Path, version: int, **metadata: str) -> None:
    """The parts are pieces of one table."""
    import pyarrow.parquet as pq

    pieces = iter(parts)
    first = next(pieces)
    schema = first.schema.with_metadata({"playchain_format": str(version), **metadata})
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        pq.ParquetWriter(file, schema, write_page_checksum=True) as writer,
    ):
        for part in chain([first], pieces):
            writer.write_table(part if part.schema == schema else part.cast(schema))  # casting is slow to import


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
