"""The recorded tables in a run's folder."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from playchain.analysis.recorded import Recorded
from playchain.base.tables import Table, from_arrow, row_count
from playchain.storage.file_names import file_name
from playchain.storage.parquet_files import ROWS_IN_A_BATCH, reading_parquet


class SavedTables(Recorded):
    """They are read from disk in pieces, so a report on a run of any length fits in memory."""

    folder: Path

    def __init__(self, folder: Path, info: dict[str, Any], at_hand: Mapping[str, Table] | None = None) -> None:
        self.folder, self.info = folder, info
        self.at_hand = dict(at_hand or {})
        """Whole tables that are still in memory, and need not be read back."""

    @property
    def table_names(self) -> list[str]:
        return list(self.info["tables"])

    def batches(self, name: str, columns: Sequence[str] | None = None) -> Iterator[Table]:
        if name in self.at_hand:
            table = self.at_hand[name]
            if row_count(table):
                yield {column: table[column] for column in columns or table if column in table}
        elif name in self.table_names:
            with reading_parquet(self.folder / f"{file_name(name)}.parquet") as file:
                for batch in file.iter_batches(ROWS_IN_A_BATCH, columns=columns and list(columns), use_threads=False):
                    yield from_arrow(batch)
