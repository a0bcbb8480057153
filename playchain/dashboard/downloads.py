"""The figures and tables of a run or a sweep, as files for the browser to save."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from playchain.analysis.results import Results
from playchain.base.files import MEGABYTE
from playchain.base.tables import to_frame
from playchain.dashboard.choices import chosen
from playchain.errors import InputError
from playchain.learning.q_table import QTable
from playchain.storage.csv_export import csv_text
from playchain.sweeps.results import SweepResults

MAX_DOWNLOAD_BYTES = 50 * MEGABYTE

Kind = Literal["png", "svg", "pdf", "csv", "parquet"]
Pieces = Callable[[], Iterable[pd.DataFrame]]

drawing = threading.Lock()
"""Matplotlib's settings and its reader of mathematics are shared by all threads."""


def offered(results: Results | SweepResults) -> dict[str, list[str]]:
    """For `<pc-downloads>`."""
    return {"figures": results.plot_names, "tables": list(_tables(results))}


def content(results: Results | SweepResults, name: str, kind: Kind, folder: str) -> str | bytes:
    """`folder` is where a table that is too large can be found."""
    if kind not in ("csv", "parquet"):
        return picture(results, chosen(name, results.plot_names, "figures"), kind)[0]
    tables = _tables(results)
    pieces = tables[chosen(name, tables, "tables")]()
    return _as_csv(pieces, folder) if kind == "csv" else _as_parquet(pieces, folder)


def q_table_content(table: QTable, kind: Kind) -> str | bytes:
    """A row for each state met, and a column for each action."""
    states = np.flatnonzero(table.met).tolist()
    frame = pd.DataFrame(table.values[states], columns=[f"Q({action})" for action in table.space.actions])
    frame.insert(0, "state", [table.space.name(state) for state in states])
    if kind not in ("csv", "parquet"):
        raise InputError("a Q-table downloads as CSV or Parquet.")
    return (_as_csv if kind == "csv" else _as_parquet)([frame], "the folder that Save run writes")


def picture(results: Results | SweepResults, name: str, kind: str) -> tuple[bytes, float]:
    """As `playchain report` writes it, and its width in inches."""
    from playchain.analysis.figures import file_content

    with drawing:
        figure = results.plot(name)
        content = file_content(figure, kind)
    return content, figure.get_figwidth()


def _tables(results: Results | SweepResults) -> dict[str, Pieces]:
    if isinstance(results, SweepResults):
        return results.tables()
    derived: dict[str, Any] = {name: lambda make=make: [make()] for name, make in results.report.frames().items()}
    recorded = [name for name in results.table_names if name not in derived]
    return derived | {name: lambda name=name: map(to_frame, results.batches(name)) for name in recorded}


def _within_limit(pieces: Iterable[Any], size: Callable[[Any], int], folder: str) -> Iterator[Any]:
    total = 0
    for piece in pieces:
        if (total := total + size(piece)) > MAX_DOWNLOAD_BYTES:
            raise InputError(
                f"this table is larger than the limit of {MAX_DOWNLOAD_BYTES // MEGABYTE} MB for a download. "
                f"It is in {folder} as Parquet, and `playchain report --csv` exports it."
            )
        yield piece


def _as_csv(pieces: Iterable[pd.DataFrame], folder: str) -> str:
    texts = (csv_text(piece, header=number == 0) for number, piece in enumerate(pieces))
    return "".join(_within_limit(texts, len, folder))


def _as_parquet(pieces: Iterable[pd.DataFrame], folder: str) -> bytes:
    frames = list(_within_limit(pieces, lambda frame: int(frame.memory_usage().sum()), folder))
    return bytes(pd.concat(frames or [pd.DataFrame()], ignore_index=True).to_parquet(index=False))
