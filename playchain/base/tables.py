"""Result tables as plain columns. pandas and Arrow are slow to import and to call, so they come in only at the end."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_MOST_DEFERRED = 64


@dataclass(frozen=True)
class Labels:
    """A column of text, as positions in a list of names."""

    codes: np.ndarray
    names: Sequence[str]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def codes_in(self, names: Sequence[str]) -> np.ndarray:
        """The positions in another list, or -1."""
        if list(names) == list(self.names):
            return self.codes
        places = {name: place for place, name in enumerate(names)}
        return np.array([places.get(name, -1) for name in self.names], dtype=np.int32)[self.codes]

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


Table = dict[str, Any]
"""Columns of one length, by name: NumPy arrays and Labels."""


class Deferred(Mapping[str, Any]):
    """A table that is worked out when it is first read, which it may never be."""

    def __init__(self, work: Callable[[], Table]) -> None:
        self._work = work

    @cached_property
    def _table(self) -> Table:
        table = self._work()
        self._work = table.copy  # which lets go of what it was worked out from
        return table

    def followed_by(self, other: "Deferred") -> "Deferred | None":
        """Both as one, if their work can be done in one go. It then has a `followed_by` of its own."""
        joined = getattr(self._work, "followed_by", lambda _: None)(other._work)
        return joined and Deferred(joined)

    def __getitem__(self, name: str) -> Any:
        return self._table[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __reduce__(self) -> Any:
        return dict, (self._table,)


def labels_of(texts: Sequence[str]) -> Labels:
    places: dict[str, int] = {}
    codes = [places.setdefault(text, len(places)) for text in texts]
    return Labels(np.array(codes, dtype=np.int32), list(places))


def row_count(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def table_of(**columns: Any) -> Table:
    """A table from arrays, Labels and lists. A single value fills its column."""
    length = max((len(column) for column in columns.values() if not np.isscalar(column)), default=1)
    table: Table = {}
    for name, column in columns.items():
        if isinstance(column, str):
            column = Labels(np.zeros(length, dtype=np.int32), [column])
        elif not isinstance(column, Labels):
            column = np.full(length, column) if np.isscalar(column) else np.asarray(column)
            column = labels_of(column.tolist()) if column.dtype.kind in "UO" else column
        if len(column) != length:
            raise ValueError(f'the column "{name}" has {len(column)} rows, and another has {length}')
        table[name] = column
    return table


def concatenated(tables: Sequence[Table]) -> Table:
    """A column that a table lacks is filled with NaN."""
    tables = _with_work_joined(tables)
    if len(tables) == 1:
        return tables[0]
    joined: Table = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        parts: list[Any] = [table[name] if name in table else np.full(row_count(table), np.nan) for table in tables]
        if isinstance(parts[0], Labels):
            lists = {id(part.names): part.names for part in parts}
            names = list(dict.fromkeys(label for listed in lists.values() for label in listed))
            joined[name] = Labels(np.concatenate([part.codes_in(names) for part in parts]), names)
        else:
            joined[name] = np.concatenate(parts)
    return joined


def _with_work_joined(tables: Sequence[Table]) -> list[Table]:
    fewer: list[Any] = []
    for table in tables:
        are_deferred = fewer and isinstance(fewer[-1], Deferred) and isinstance(table, Deferred)
        if are_deferred and (both := fewer[-1].followed_by(table)) is not None:
            fewer[-1] = both
        else:
            fewer.append(table)
    return fewer


def joined_when_read(tables: Sequence[Table]) -> Table:
    """As `concatenated`, but a few Deferred tables stay so. Many small ones would take more memory than their rows."""
    if 1 < len(tables) <= _MOST_DEFERRED and all(isinstance(table, Deferred) for table in tables):
        return cast(Table, Deferred(lambda: dict(concatenated(tables))))
    return concatenated(tables)


def to_frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    def series(column: Any) -> Any:
        if isinstance(column, Labels):
            return pd.Categorical.from_codes(column.codes, list(column.names), validate=False)
        return column

    return pd.DataFrame({name: series(column) for name, column in table.items()}, copy=False)


def to_arrow(table: Table) -> "pa.Table":
    import pyarrow as pa

    # Built from buffers, because `pa.array` imports pandas, which takes longer than a whole short run.
    def array(column: Any) -> Any:
        if isinstance(column, Labels):
            texts = [name.encode(errors="replace") for name in column.names]
            ends = np.cumsum([0, *map(len, texts)], dtype=np.int32)
            names = pa.StringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(texts)))
            return pa.DictionaryArray.from_arrays(array(column.codes.astype(np.int32)), names)
        data = np.packbits(column, bitorder="little") if column.dtype == bool else np.ascontiguousarray(column)
        return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), [None, pa.py_buffer(data)])

    return pa.table({name: array(column) for name, column in table.items()})


def from_arrow(batch: "pa.RecordBatch") -> Table:
    import pyarrow as pa

    def column(array: Any) -> Any:
        if pa.types.is_string(array.type) or pa.types.is_large_string(array.type):
            array = array.dictionary_encode()
        if pa.types.is_dictionary(array.type):
            return Labels(column(array.indices), array.dictionary.to_pylist())
        if (pa.types.is_integer(array.type) or pa.types.is_floating(array.type)) and not array.null_count:
            return np.from_dlpack(array)
        return array.to_numpy(zero_copy_only=False)

    return {name: column(batch.column(name)) for name in batch.schema.names}
