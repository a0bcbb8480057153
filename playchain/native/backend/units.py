"""Each plain function is compiled once for each list of argument types, to an unoptimised LLVM module."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from playchain.native.backend.types import SCALARS, Refusal
from playchain.native.fingerprint import fingerprint


@dataclass(eq=False)
class Unit:
    """It also serves numba as the library to lower into."""

    function: Callable[..., Any]
    symbol: str
    arg_types: tuple[Any, ...]
    return_type: Any = None
    recursive: bool = False
    modules: list[Any] = field(default_factory=list)
    callees: list["Unit"] = field(default_factory=list)
    libraries: list[Any] = field(default_factory=list)
    watched: bool = False
    """It runs within a user's function, so it has a frame, polls in its loops and counts its depth."""
    exact: bool = False
    """It was made by `backend.exact`, not by numba's own typing and lowering."""

    def create_ir_module(self, name: str) -> Any:
        return contexts()[1].codegen()._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        if getattr(self.function, "seldom", False) and (own := module.globals.get(self.symbol)):
            own.attributes.discard("alwaysinline")
            own.attributes.add("noinline")
            own.attributes.add("cold")
        self.modules.append(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_linking_library(self, library: Any) -> None:
        if library not in self.libraries:
            self.libraries.append(library)


@dataclass
class Job:
    """How the entry point at hand is being compiled. numba's lock allows one at a time."""

    checked: bool
    allocates: bool
    stack: list[Unit] = field(default_factory=list)
    failure: tuple[Exception, tuple[Any, ...]] | None = None
    from_the_end: bool = True
    exact: dict[Any, Any] = field(default_factory=dict)
    """What has been worked out for the user's functions. Their constants may differ in the next job."""


_finished: dict[str, Unit] = {}
_jobs: list[Job] = []


@cache
def contexts() -> tuple[Any, Any]:
    _import_array_functions()
    cpu_target.target_context.refresh()
    return cpu_target.typing_context, cpu_target.target_context


def _import_array_functions() -> None:
    """numba would load SciPy, which is half of its start, only to see that it is installed. We depend on it."""
    from numba.np import linalg

    ensure_blas, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        from numba.np import arraymath
    finally:
        linalg.ensure_blas = ensure_blas
    arraymath.ensure_blas = ensure_blas


@contextmanager
def working_on(job: Job) -> Iterator[None]:
    before = set(_finished)
    _jobs.append(job)
    try:
        yield
    except BaseException:
        for symbol in set(_finished) - before:  # it may call a function that never finished
            del _finished[symbol]
        raise
    finally:
        _jobs.pop()


def current_job() -> Job:
    return _jobs[-1]


def unit_for(function: Callable[..., Any], source_hash: str, arg_types: tuple[Any, ...], watched: bool = False) -> Unit:
    from playchain.native.backend.pipeline import compile_unit

    job = _jobs[-1]
    watched = watched or any(unit.watched for unit in job.stack)
    described = [_describe(kind) for kind in arg_types]
    symbol = "unit_" + fingerprint(source_hash, described, job.checked, job.allocates, job.from_the_end, watched)
    if symbol in _finished:
        return _finished[symbol]
    for depth, unit in enumerate(job.stack):
        if unit.symbol == symbol:
            for member in job.stack[depth:]:
                member.recursive = True
            unit.return_type = _declared_return_type(function)
            return unit
    if job.failure:
        raise Refusal("a function that it calls does not compile")
    job.stack.append(Unit(function, symbol, arg_types, watched=watched))
    try:
        compile_unit(job.stack[-1], job)
    except Exception as error:
        job.failure = job.failure or (error, tuple(unit.function for unit in job.stack))
        raise Refusal("a function that it calls does not compile") from error
    finally:
        unit = job.stack.pop()
    _finished[symbol] = unit
    return unit


def _describe(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return kind.name, kind.fields, id(kind.instance_class), [_describe(item) for item in kind]
    return kind.name


def _declared_return_type(function: Callable[..., Any]) -> Any:
    declared = inspect.get_annotations(function).get("return", inspect.Signature.empty)
    known = {None: types.none, "None": types.none, **SCALARS, **{kind.__name__: SCALARS[kind] for kind in SCALARS}}
    if declared not in known:
        raise Refusal(f"{function.__name__}() calls itself, so it needs a return annotation such as -> int")
    return known[declared]
