"""One entry point and all that it calls, optimised together into object code."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock

from playchain.native.backend import pipeline  # noqa: F401  (registers our types before numba's contexts load)
from playchain.native.backend.types import Refusal, numba_type
from playchain.native.backend.units import Job, Unit, contexts, unit_for, working_on
from playchain.native.cache import ObjectCode
from playchain.native.calls import CannotCompile, Spec
from playchain.native.fingerprint import fingerprint

_RESULTS = {types.int64: "int", types.float64: "float", types.boolean: "bool", types.none: "None"}


def build(function: Callable[..., Any], specs: tuple[Spec, ...], checked: bool, symbol: str) -> ObjectCode:
    """Reference counting is slow, so it is left out unless the code turns out to allocate."""
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            code = _build(function, specs, Job(checked, allocates=False), symbol)
            if not any(name.startswith("NRT_") for name in code.imports):
                return code
        except CannotCompile as refusal:
            if isinstance(refusal.__cause__, Refusal):
                raise
        return _build(function, specs, Job(checked, allocates=True), symbol)


def _build(function: Callable[..., Any], specs: tuple[Spec, ...], job: Job, symbol: str) -> ObjectCode:
    try:
        with working_on(job):
            entry = unit_for(function, fingerprint(function), tuple(map(numba_type, specs)))
    except Exception:
        if job.failure is None:
            raise
        raise _explained(*job.failure) from job.failure[0]
    codegen = contexts()[1].codegen()
    module = _linked(entry)
    for definition in (*module.functions, *module.global_variables):
        if not definition.is_declaration and definition.name != entry.symbol:
            definition.linkage = "internal"
    module.get_function(entry.symbol).name = symbol
    module.verify()
    manager, builder = codegen._module_pass_manager()
    manager.run(module, builder)
    names = [(item.name, item.is_declaration) for item in (*module.functions, *module.global_variables)]
    if any(name.startswith(("numba.dynamic.globals", "numba_gil_ensure")) for name, _ in names):
        raise CannotCompile("it uses a Python object, or a constant array past 1 MB")
    imports = [name for name, declared in names if declared and not name.startswith("llvm.")]
    returns = _RESULTS.get(types.unliteral(entry.return_type))
    if returns is None:
        raise CannotCompile(
            f"{function.__name__}() must return an int, a float, a bool or None, not {entry.return_type}"
        )
    return ObjectCode(symbol, returns, imports, codegen._tm.emit_object(module))


def _linked(entry: Unit) -> Any:
    units = [entry]
    for unit in units:
        units += [callee for callee in dict.fromkeys(unit.callees) if callee not in units]
    module = llvm.parse_assembly(str(entry.create_ir_module("kernel")))
    for part in (part for unit in units for part in unit.modules):
        module.link_in(part, preserve=True)
    for library in dict.fromkeys(library for unit in units for library in unit.libraries):
        module.link_in(library._get_module_for_linking(), preserve=True)
    return module


def _explained(error: Exception, callers: tuple[Any, ...]) -> CannotCompile:
    """numba's report runs to many lines. Keep the one that names the cause."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in ")]
    reason = lines[0] if lines else type(error).__name__
    if len(lines) > 1 and lines[1].startswith(">>>"):
        reason = f"compiled code has no {lines[1].removeprefix('>>>').strip()}"
    code = callers[-1].__code__
    place = re.search(re.escape(Path(code.co_filename).name) + r'(?:", line | \()(\d+)', text)
    line = int(place[1]) if place else code.co_firstlineno
    return CannotCompile(re.sub(r"#[0-9a-f]{12}", "", reason)[:200].rstrip("."), code.co_filename, line, callers)
