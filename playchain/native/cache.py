"""Machine code on disk. A damaged or unwritable cache costs only time."""

import hashlib
import json
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from platformdirs import user_cache_path

from playchain.base.files import MEGABYTE, write_atomically

FORMAT = 2
MAX_BYTES = 200 * MEGABYTE
_DIGEST_SIZE = hashlib.sha256().digest_size
writing = threading.Lock()
"""A process that ends abruptly takes this first, and so leaves no part of a file behind."""


@dataclass(frozen=True)
class ObjectCode:
    symbol: str
    returns: str
    imports: list[str]
    data: bytes
    portable: bool = True
    """False if it holds an address of this process, or depends on something that its symbol does not stand for."""
    ir: bytes = b""
    """The LLVM module that it was made from, as compressed text. The second tier starts from that."""


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYCHAIN_CACHE") or user_cache_path("playchain", appauthor=False))


def has(symbol: str) -> bool:
    """Whether the entry is sound is seen only when it is read."""
    return os.path.isfile(cache_folder() / f"{symbol}.bin")  # noqa: PTH113 - Path's raises on a closed folder


def read(symbol: str) -> ObjectCode | None:
    path = cache_folder() / f"{symbol}.bin"
    try:
        content = path.read_bytes()
    except OSError:
        return None
    digest, body = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
    if hashlib.sha256(symbol.encode() + body).digest() != digest:
        return None
    with suppress(OSError):
        os.utime(path)  # pruning spares what is in use
    header, _, data = body.partition(b"\n")
    facts = json.loads(header)
    return ObjectCode(symbol, facts["returns"], facts["imports"], data[: facts["size"]], ir=data[facts["size"] :])


def write(code: ObjectCode) -> None:
    if not code.portable:
        return
    header = json.dumps({"format": FORMAT, "returns": code.returns, "imports": code.imports, "size": len(code.data)})
    body = header.encode() + b"\n" + code.data + code.ir
    with writing, suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        digest = hashlib.sha256(code.symbol.encode() + body).digest()
        write_atomically(cache_folder() / f"{code.symbol}.bin", digest + body)
        _prune()


def _prune() -> None:
    """Past the limit, the code that has gone unused longest is removed. The folder may hold others' files too."""
    entries = []
    for path in cache_folder().glob("playchain_*.bin"):
        with suppress(OSError):  # another process may be pruning
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    excess = sum(size for _, size, _ in entries) - MAX_BYTES
    for _, size, path in sorted(entries):
        if excess <= 0:
            return
        path.unlink(missing_ok=True)
        excess -= size


def __getattr__(name: str) -> object:
    """Released names that have other homes."""
    homes = {"load": "playchain.native.loading:load", "toolchain": "playchain.native.toolchain:identity"}
    if name not in homes:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return resolve_name(homes[name])
