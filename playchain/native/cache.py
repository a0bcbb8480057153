"""Machine code on disk, and its loading into this process. A damaged or unwritable cache costs only time."""

import hashlib
import json
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from platformdirs import user_cache_path

from playchain.files import write_atomically

FORMAT = 1
_DIGEST_SIZE = hashlib.sha256().digest_size


@dataclass(frozen=True)
class ObjectCode:
    symbol: str
    returns: str
    imports: list[str]
    data: bytes


def cache_folder() -> Path:
    return Path(os.environ.get("PLAYCHAIN_CACHE") or user_cache_path("playchain", appauthor=False))


@cache
def toolchain() -> tuple[Any, ...]:
    """All but the source that decides what machine code comes out, and where it can run."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    compiler = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    numba_settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return FORMAT, compiler, processor, numba_settings, sys.version, version("numba"), version("numpy")


def read(symbol: str) -> ObjectCode | None:
    try:
        content = (cache_folder() / f"{symbol}.bin").read_bytes()
    except OSError:
        return None
    digest, body = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
    if hashlib.sha256(symbol.encode() + body).digest() != digest:
        return None
    header, _, data = body.partition(b"\n")
    facts = json.loads(header)
    return ObjectCode(symbol, facts["returns"], facts["imports"], data)


def write(code: ObjectCode) -> None:
    header = json.dumps({"format": FORMAT, "returns": code.returns, "imports": code.imports})
    body = header.encode() + b"\n" + code.data
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        digest = hashlib.sha256(code.symbol.encode() + body).digest()
        write_atomically(cache_folder() / f"{code.symbol}.bin", digest + body)


def load(code: ObjectCode) -> int:
    """Link the code into this process, and return its address."""
    engine = _engine()
    if any(name.startswith(("NRT_", "numba_")) or not llvm.address_of_symbol(name) for name in code.imports):
        from playchain.native.backend.units import contexts

        contexts()  # starts numba's runtime, which allocating code needs
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.data))
    engine.finalize_object()
    return int(engine.get_function_address(code.symbol))


@cache
def _engine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
