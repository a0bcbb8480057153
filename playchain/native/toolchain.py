"""What turns source into machine code here, and whether it works. A broken one may crash, so a subprocess tries it."""

import hashlib
import math
import os
import platform
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from playchain.native import cache as machine_code
from playchain.native.ahead import BACKEND, second_process

_lock = threading.Lock()
_verdicts: list[str | None] = []


@cache
def identity() -> tuple[Any, ...]:
    """All but the source that decides what machine code comes out, and where it can run."""
    import llvmlite.binding as llvm

    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return *_software(), processor


def start_trial() -> None:
    """Unless it has been passed. It takes most of a second on another core, while the caller loads other things."""
    if not (_verdicts or machine_code.has(_trial_symbol())):
        second_process.trial()


def failure() -> str | None:
    """Why nothing can be compiled here, or None. A pass is remembered until the installation changes."""
    with _lock:
        if not _verdicts and machine_code.read(_trial_symbol()):
            _verdicts.append(None)
        while not _verdicts:
            trial = second_process.trial()
            if trial.survived_import.result():
                import_module(BACKEND)  # while the trial goes on
            with suppress(InterruptedError):
                _verdicts.append(trial.verdict.result())
            if _verdicts == [None]:
                machine_code.write(machine_code.ObjectCode(_trial_symbol(), "None", [], b""))
        return _verdicts[0]


def try_here() -> None:
    from playchain.native import loading
    from playchain.native.backend.linker import build
    from playchain.native.calls import MachineFunction

    address = loading.load(build(_sample, (float,), True, "playchain_trial"))
    if (result := MachineFunction(address, (float,), "float")(2.5)) != _sample(2.5):
        sys.exit(f"a test function gave {result!r} where Python gives {_sample(2.5)!r}")
    _verdicts.append(None)


def _sample(number: float) -> float:
    return math.exp(math.log(number) / 3)


@cache
def _trial_symbol() -> str:
    installation = _software(), platform.node(), [_place_of(name) for name in ("numba", "llvmlite")]
    return "playchain_trial_" + hashlib.sha256(repr(installation).encode()).hexdigest()[:32]


@cache
def _software() -> tuple[Any, ...]:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    compiler = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = []
    for library in ("numba", "llvmlite", "numpy"):
        with suppress(PackageNotFoundError):
            versions.append(version(library))
    return machine_code.FORMAT, compiler, tuple(settings), sys.version, tuple(versions)


def _place_of(library: str) -> Any:
    with suppress(ImportError, OSError, ValueError):
        if (found := find_spec(library)) and found.origin:
            return found.origin, Path(found.origin).stat().st_mtime_ns
    return None
