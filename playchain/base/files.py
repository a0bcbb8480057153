"""Reading text as people save it, and writing files that are never seen half done."""

import json
import math
import os
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playchain.errors import InputError

MEGABYTE = 1_000_000
_WAITS_FOR_A_READER = (0.01, 0.05, 0.2, 0.5, 1.0)
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
"""The first that fits is taken. By their look alone, short files such as a row of numbers are misjudged."""


def read_text(path: Path | str, *, limit: int = MEGABYTE) -> str:
    """The text of a file of at most `limit` bytes."""
    return decode_text(read_bytes(path, limit=limit), str(path), limit=limit)


def read_bytes(path: Path | str, *, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read it: {describe(error)}.", place=str(path)) from None
    _check_size(data, str(path), limit)
    return data


def _check_size(data: bytes, name: str, limit: int) -> None:
    if len(data) > limit:
        raise InputError(f"the file is larger than the limit of {limit / MEGABYTE:g} MB.", place=name)


def decode_text(data: bytes, name: str, *, limit: int = MEGABYTE) -> str:
    """Text in UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte order mark. Any line endings are made plain."""
    from charset_normalizer import from_bytes

    _check_size(data, name, limit)
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    text = str(min(fitting, key=lambda fit: _ENCODINGS.index(fit.encoding), default="\0"))
    if "\0" in text:
        raise InputError("this is not a text file. Save it as UTF-8.", place=name)
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, name: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f'the key "{key[:60]}" appears twice in one object.', place=name)
            found[key] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the file is cut short" if cut_short else f"this is not valid JSON ({describe(error).split(':')[0]})"
        raise InputError(f"{cause}.", place=f"{name}:{error.lineno}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or has a number that is too long.", place=name) from None


def check_format(found: Any, newest: int, name: str) -> None:
    version = re.fullmatch(r"([1-9][0-9]{0,8})(\.0)?", str(found))  # other tools write 1 as 1.0 or "1"
    if not version:
        raise InputError(f'"format" must be a version number, such as {newest}.', place=name)
    if int(version[1]) > newest:
        raise InputError(
            f"it has format {found}, and this playchain reads up to {newest}. Upgrade playchain.", place=name
        )


def absolute_path(path: "str | os.PathLike[str]", start: Path | None = None) -> Path:
    """From `start`, or the current folder. A "~" that names nobody's home is a letter like any other."""
    with suppress(RuntimeError, ValueError):
        path = Path(path).expanduser()
    return ((start or Path.cwd()) / path).absolute()


def short_path(path: Path | str) -> str:
    """A path as messages give it: from the current folder if it lies there."""
    if Path(path).parent.name.startswith("ipykernel_"):
        return "<notebook cell>"
    with suppress(ValueError, OSError):
        return Path(path).relative_to(Path.cwd()).as_posix()
    return str(path)


def describe(error: Exception) -> str:
    """What the operating system said, without its error number."""
    text = getattr(error, "strerror", None) or str(error)
    return text[:1].lower() + text[1:]


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """A scratch path to write to, which takes the place of `path` only if the block ends well."""
    path = Path(path)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield scratch
        put_in_place(scratch, path)
    finally:
        with suppress(OSError):
            scratch.unlink()


def put_in_place(scratch: Path, path: Path) -> None:
    with scratch.open("rb+") as file:
        os.fsync(file.fileno())
    _replace(scratch, path)


def _replace(scratch: Path, path: Path) -> None:
    """Windows refuses while anyone has either file open, as a virus scanner or the dashboard may for a moment."""
    for seconds in _WAITS_FOR_A_READER:
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(seconds)
    scratch.replace(path)


def write_atomically(path: Path | str, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def write_files(folder: Path, contents: Mapping[Any, str | bytes]) -> None:
    """Each by its path within the folder."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
