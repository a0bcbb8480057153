"""Names of agents and tables as names of files, on any system."""

import re
import sys
from collections.abc import Iterable
from itertools import count
from urllib.parse import quote

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *", re.IGNORECASE)
_MAX_BYTES = 200


def file_name(name: str) -> str:
    quoted = "".join(map(_spelled, name))
    if _WINDOWS_DEVICES.fullmatch(quoted):
        return f"%{ord(quoted[0]):X}{quoted[1:]}"
    return quoted if len(quoted.encode()) <= _MAX_BYTES else f"{quoted[:24]}~{quoted[-24:]}"


def distinct_file_names(names: Iterable[str]) -> dict[str, str]:
    """Long names may be cut to the same, and Windows and macOS do not tell "Q" from "q"."""
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        stem, numbers = file_name(name), count(2)
        while stem.casefold() in taken:
            stem = f"{file_name(name)}~{next(numbers)}"
        stems[name] = stem
        taken.add(stem.casefold())
    return stems


def _spelled(letter: str) -> str:
    if letter.isalnum() and letter.encode(sys.getfilesystemencoding(), errors="ignore"):
        return letter
    return quote(letter, safe=" +").replace(".", "%2E")
