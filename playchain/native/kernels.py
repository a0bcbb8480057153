"""Entry points into compiled code."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial, update_wrapper
from typing import Any, overload

from playchain.base.garbage import collector_paused
from playchain.native import cache, loading, toolchain
from playchain.native.ahead import MARK, Chore, Chores, second_process
from playchain.native.arrays import as_plain
from playchain.native.calls import CannotCompile, MachineFunction, Spec, flattened, spec_of
from playchain.native.fingerprint import Survey, fingerprint
from playchain.version import __version__

_lock = threading.RLock()
_by_symbol: dict[str, MachineFunction] = {}
_code_at: dict[int, cache.ObjectCode] = {}
_linked: dict[str, int] = {}
_pointed_at: list[Survey] = []
"""Keeps alive the objects whose addresses are in some code."""
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class Kernel:
    """A function that runs as machine code, with all the plain functions that it calls.

    It takes numbers, contiguous arrays, records and named tuples of those, and returns a number or None.
    Checked code fails where Python would: on an index out of range, and where a whole number would wrap around.
    Unchecked code that never counts an index `from_the_end` can say so, which saves three instructions on each.
    """

    def __init__(
        self, function: Callable[..., Any], *, checked: bool = True, from_the_end: bool = True, label: str = ""
    ) -> None:
        self.py_func, self.checked, self.from_the_end = function, checked, from_the_end
        self.label = label or function.__name__.strip("_").replace("_", " ")
        self._by_specs: dict[tuple[Spec, ...], MachineFunction] = {}
        update_wrapper(self, function)

    def __call__(self, *args: Any) -> Any:
        if not self._by_specs and toolchain.failure():
            return self.py_func(*map(as_plain, args))
        return self.compile(*args)(*args)

    def bind(self, *leading: Any) -> Callable[..., Any]:
        """The kernel with its first arguments given. A tuple of many arrays is slow to pass, so that is done once."""
        if toolchain.failure():
            return partial(self, *leading)
        flat, by_specs = flattened(leading), {}

        def bound(*rest: Any) -> Any:
            specs = tuple(map(spec_of, rest))
            if specs not in by_specs:
                by_specs[specs] = self.compile(*leading, *rest)
            return by_specs[specs].call_flat(flat + flattened(rest))

        return bound

    def compile(self, *args: Any) -> MachineFunction:
        """Make the code for arguments like these, without running it."""
        return self.compile_for(tuple(map(spec_of, args)))

    def compile_for(self, specs: tuple[Spec, ...]) -> MachineFunction:
        if specs not in self._by_specs:
            if failure := toolchain.failure():
                raise CannotCompile(f"the compiler does not work on this machine: {failure}")
            symbol, survey = self._survey(specs)
            if symbol not in _by_symbol:
                self._obtain(symbol, specs, survey)
            self._by_specs[specs] = _by_symbol[symbol]
        return self._by_specs[specs]

    def chore(self, specs: tuple[Spec, ...], function: str, *args: Any) -> Chore:
        """`function` is a "module:function" that compiles this kernel in any process, given these plain `args`."""
        return Chore(self._survey(specs)[0], function, args, partial(self.compile_for, specs))

    def _survey(self, specs: tuple[Spec, ...]) -> tuple[str, Survey]:
        survey = Survey(self.py_func, specs, self.checked, self.from_the_end, toolchain.identity())
        return "playchain_" + survey.key, survey

    def _obtain(self, symbol: str, specs: tuple[Spec, ...], survey: Survey) -> None:
        loading.offer_arrays(survey.arrays)
        if (code := _cached(symbol)) is None:
            if listener := _listener.get():
                listener(self.label)
            second_process.hand_out(symbol)
            with collector_paused():  # meanwhile the second process, which has loaded it already, takes the first
                from playchain.native.backend.linker import load_compiler

                load_compiler()
            second_process.take_back(symbol)
            code = _cached(symbol)
        with _lock:
            if symbol in _by_symbol:
                return
            if code is None:
                with collector_paused():
                    from playchain.native.backend.linker import build

                    code = build(self.py_func, specs, self.checked, symbol, self.from_the_end)
                if not code.portable:
                    _pointed_at.append(survey)
                cache.write(code := replace(code, portable=code.portable and not survey.unknown))
            _by_symbol[symbol] = MachineFunction(loading.load(code), specs, code.returns)
            _code_at[_by_symbol[symbol].address] = code


def _cached(symbol: str) -> cache.ObjectCode | None:
    code = cache.read(symbol)
    return code if code and loading.can_load(code) else None


def once(function: str, *args: Any) -> Chore:
    """A chore whose kernels are not known here. It is run once for each version and toolchain."""
    return Chore(MARK + fingerprint(function, args, __version__, toolchain.identity()), function, args)


def compile_ahead(chores: Chores) -> None:
    """Have the second process start on those that the cache lacks, before any is asked for. This returns at once."""

    def hand_out() -> None:
        if not toolchain.failure():
            second_process.foresee(chores)
            second_process.hand_out()

    threading.Thread(target=hand_out, daemon=True).start()


def symbol_at(address: int | None) -> str | None:
    """None if no kernel is there."""
    return _code_at[address].symbol if address in _code_at else None


def code_of(symbol: str) -> cache.ObjectCode:
    return _code_at[_by_symbol[symbol].address]


def count() -> int:
    """How many this process has loaded."""
    return len(_by_symbol)


def link(code: cache.ObjectCode, *, wait: bool) -> int:
    """The address of code that was made from kernels of this process, or 0 rather than wait while one compiles."""
    if not _lock.acquire(blocking=wait):
        return 0
    try:
        if code.symbol not in _linked:
            _linked[code.symbol] = loading.load(code)
        return _linked[code.symbol]
    finally:
        _lock.release()


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(
    *, checked: bool = True, from_the_end: bool = True, label: str = ""
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(
    function: Callable[..., Any] | None = None, /, *, checked: bool = True, from_the_end: bool = True, label: str = ""
) -> Any:
    make = partial(Kernel, checked=checked, from_the_end=from_the_end, label=label)
    return make if function is None else make(function)


@contextmanager
def report_compiling(listener: Callable[[str], None]) -> Iterator[None]:
    """Within the block, tell `listener` the label of each kernel that this thread starts to compile."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
