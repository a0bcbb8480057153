"""CSV that a spreadsheet opens as data."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playchain.base.files import replacing
from playchain.base.tables import Labels, Table

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def as_text(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a name such as =1+1."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(frames: "Iterable[pd.DataFrame | Table]", path: Path) -> None:
    """The frames are pieces of one table."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for number, frame in enumerate(frames):
            file.write(csv_text(frame, header=number == 0))


def csv_text(frame: "pd.DataFrame | Table", *, header: bool = True) -> str:
    """As pandas would write it, which takes longer to import than a tournament takes to play."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if header:
        writer.writerow(map(as_text, frame))
    writer.writerows(zip(*(_cells(column) for _, column in frame.items()), strict=True))
    return text.getvalue()


def _cells(column: Any) -> list[Any]:
    """A missing value is an empty cell."""
    if isinstance(column, Labels):
        return list(np.array([*map(as_text, column.names), ""], dtype=object)[column.codes].tolist())
    if isinstance(dtype := getattr(column, "dtype", None), np.dtype) and dtype.kind in "biuf":
        return _spelled(np.asarray(column))
    if hasattr(column, "isna"):
        column = column.astype(object).where(column.notna(), None)
    return [None if value != value else as_text(value) for value in column]


def _spelled(numbers: np.ndarray) -> list[str]:
    """Results repeat a few values many times, so each is spelled once. They go by their bits, as 0.0 equals -0.0."""
    bits, places = np.unique(numbers.view(f"u{numbers.itemsize}"), return_inverse=True)
    values = bits.view(numbers.dtype)
    texts = values.astype(str).astype(object)
    texts[values != values] = ""
    return list(texts[places].tolist())
