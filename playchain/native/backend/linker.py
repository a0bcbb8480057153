"""One entry point and all that it calls, optimised together into object code."""

import re
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from playchain.native.backend import pipeline  # noqa: F401  (registers our types before numba's contexts load)
from playchain.native.backend.counting import COUNTING, NOT_COUNTING
from playchain.native.backend.tuples import held_as, taking_flattened
from playchain.native.backend.types import Refusal, numba_type
from playchain.native.backend.units import Job, Unit, contexts, unit_for, working_on
from playchain.native.cache import ObjectCode
from playchain.native.calls import CannotCompile, Spec
from playchain.native.fingerprint import Survey
from playchain.native.modules import imports_of, keep_only

_RESULTS = {types.int64: "int", types.float64: "float", types.boolean: "bool", types.none: "None"}
_AN_ADDRESS = re.compile(r"inttoptr \(i64 \d{7,} to")


def load_compiler() -> None:
    with global_compiler_lock:
        contexts()


def build(
    function: Callable[..., Any], specs: tuple[Spec, ...], checked: bool, symbol: str, from_the_end: bool = True
) -> ObjectCode:
    """numba counts references only if a function turns out to allocate, because counting is slow."""
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            entry = _entry(function, specs, Job(checked, allocates=False, from_the_end=from_the_end))
            if not any(_allocates(unit) for unit in _reached(entry, counted=False)):
                return _object_code(entry, symbol)
        except CannotCompile as refusal:
            if isinstance(refusal.__cause__, Refusal | CannotCompile):
                raise
        return _object_code(_entry(function, specs, Job(checked, allocates=True, from_the_end=from_the_end)), symbol)


def _entry(function: Callable[..., Any], specs: tuple[Spec, ...], job: Job) -> Unit:
    try:
        with working_on(job):
            arg_types = tuple(map(numba_type if job.allocates else held_as, specs))
            return taking_flattened(unit_for(function, Survey(function).key, arg_types), specs)
    except Exception:
        if job.failure is None:
            raise
        raise _explained(*job.failure) from job.failure[0]


def _object_code(entry: Unit, symbol: str) -> ObjectCode:
    returns = _RESULTS.get(types.unliteral(entry.return_type))
    if returns is None:
        raise CannotCompile(
            f"{entry.function.__name__}() must return an int, a float, a bool or None, not {entry.return_type}"
        )
    codegen = contexts()[1].codegen()
    module = _linked(entry)
    # numba marks each address that it writes, but optimising folds the mark away.
    portable = not any(item.name.startswith("numba.dynamic.globals") for item in module.global_variables)
    keep_only(module, entry.symbol)
    module.get_function(entry.symbol).name = symbol
    module.verify()
    manager, builder = codegen._module_pass_manager()
    manager.run(module, builder)
    if any(function.name.startswith("numba_gil_ensure") for function in module.functions):
        raise CannotCompile("it uses a Python object")
    text = str(module)
    portable = portable and not _AN_ADDRESS.search(text)
    data = codegen._tm.emit_object(module)
    return ObjectCode(symbol, returns, imports_of(module, data), data, portable, zlib.compress(text.encode(), 1))


def _reached(entry: Unit, *, counted: bool = True) -> list[Unit]:
    """Without `counted`, not those that count their own references, nor what they call."""
    units, symbols = [entry], {entry.symbol}
    for callee in (callee for unit in units for callee in unit.callees):
        if callee.symbol not in symbols and (counted or not callee.exact):
            units.append(callee)
            symbols.add(callee.symbol)
    return units


def _parts(unit: Unit) -> list[Any]:
    libraries = (library for library in unit.libraries if library is not rtsys.library)
    return [*unit.modules, *(library._get_module_for_linking() for library in libraries)]


def _allocates(unit: Unit) -> bool:
    functions = (function for part in _parts(unit) for function in part.functions)
    return any(function.name.startswith("NRT_") and "alloc" in function.name.lower() for function in functions)


def _linked(entry: Unit) -> Any:
    units = _reached(entry)
    module = llvm.parse_assembly(str(entry.create_ir_module("kernel")))
    if any(unit.exact for unit in units):
        module.link_in(llvm.parse_assembly(COUNTING if any(map(_allocates, units)) else NOT_COUNTING))
    for part in {id(part): part for unit in units for part in _parts(unit)}.values():
        module.link_in(part, preserve=True)
    if any(function.is_declaration and function.name.startswith(("NRT_", "nrt_")) for function in module.functions):
        module.link_in(rtsys.library._get_module_for_linking(), preserve=True)
    return module


def _explained(error: Exception, callers: tuple[Any, ...]) -> CannotCompile:
    """numba's report runs to many lines. Keep the one that names the cause."""
    if isinstance(error, CannotCompile):
        return CannotCompile(error.reason, error.file, error.line, (*callers, *error.callers))
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in ")]
    reason = lines[0] if lines else type(error).__name__
    if len(lines) > 1 and lines[1].startswith(">>>"):
        reason = f"compiled code has no {lines[1].removeprefix('>>>').strip()}"
    code = callers[-1].__code__
    place = re.search(re.escape(Path(code.co_filename).name) + r'(?:", line | \()(\d+)', text)
    line = int(place[1]) if place else code.co_firstlineno
    return CannotCompile(re.sub(r"#[0-9a-f]{12}", "", reason)[:200].rstrip("."), code.co_filename, line, callers)
