"""Calls between Python and machine code, in numba's calling convention.

A function takes a slot for its result, a slot for its exception and then its arguments, flattened; it returns a status.
"""

import ctypes
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from playchain.errors import PlaychainError
from playchain.native.arrays import array_at
from playchain.native.primitives import primitive
from playchain.native.structs import ArrayOf, Layout, Struct

_RETURNED, _RETURNED_NONE, _PYTHON_ERROR = 0, -2, -1
_C_SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
_C_RESULTS: dict[str, Any] = {kind.__name__: c_type for kind, c_type in _C_SCALARS.items()}
_DTYPE_NAMES = {np.dtype(code): np.dtype(code).name for code in "?bBhHiIlLqQfd"}

_pending = threading.local()
_callbacks: "dict[int, weakref.ref[Callback]]" = {}


class CannotCompile(PlaychainError):
    """A function uses something outside the compiled subset of Python."""

    def __init__(self, reason: str, file: str = "", line: int = 0, callers: tuple[Any, ...] = ()) -> None:
        super().__init__(f"{file}:{line}: {reason}" if file else reason)
        self.reason, self.file, self.line = reason, file, line
        self.callers = callers
        """The functions that were being compiled, outermost first."""


def keep_python_error(error: BaseException) -> None:
    """Hold an error while the compiled code that called Python returns."""
    _pending.error = error


def take_python_error() -> BaseException | None:
    error: BaseException | None = vars(_pending).pop("error", None)
    return error


class TupleOf(NamedTuple):
    type: type
    items: tuple[Any, ...]


Spec = type | ArrayOf | Layout | TupleOf


def spec_of(value: Any) -> Spec:
    """The type of an argument, as far as machine code cares."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("compiled code takes contiguous arrays only")
        return ArrayOf(_DTYPE_NAMES[value.dtype], value.ndim)
    if isinstance(value, Struct):
        return value._layout
    if isinstance(value, tuple):
        return TupleOf(type(value), tuple(map(spec_of, value)))
    for kind, family in ((bool, np.bool_), (int, np.integer), (float, np.floating)):
        if isinstance(value, (kind, family)):
            return kind
    raise TypeError(f"compiled code cannot take a {type(value).__name__}")


def _c_types(spec: Spec) -> list[Any]:
    if isinstance(spec, TupleOf):
        return [c_type for item in spec.items for c_type in _c_types(item)]
    if isinstance(spec, ArrayOf):
        return [ctypes.c_int64] * (5 + 2 * spec.ndim)
    return [_C_SCALARS.get(spec, ctypes.c_int64)]


def word_count(spec: Spec) -> int:
    return len(_c_types(spec))


def flattened(values: tuple[Any, ...]) -> list[Any]:
    flat: list[Any] = []
    for value in values:
        if isinstance(value, np.ndarray):
            flat += (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
        elif isinstance(value, tuple):
            flat += flattened(value)
        else:
            flat.append(value._address if isinstance(value, Struct) else value)
    return flat


@cache
def _prototype(specs: tuple[Spec, ...]) -> Any:
    arguments = [c_type for spec in specs for c_type in _c_types(spec)]
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *arguments)


class MachineFunction:
    """Compiled code at an address. A call releases the GIL."""

    def __init__(self, address: int, specs: tuple[Spec, ...], returns: str = "int") -> None:
        self.address = address
        self._function = _prototype(specs)(address)
        self._result_type = _C_RESULTS.get(returns)

    def __call__(self, *args: Any) -> Any:
        return self.call_flat(flattened(args))

    def call_flat(self, flat: list[Any]) -> Any:
        slots = (ctypes.c_int64 * 2)()
        base = ctypes.addressof(slots)
        status = self._function(base, base + 8, *flat)
        if status == _PYTHON_ERROR and (error := take_python_error()):
            raise error
        if status not in (_RETURNED, _RETURNED_NONE):
            from playchain.native.backend.exceptions import exception_at

            raise exception_at(slots[1] if status > 0 else 0)
        return self._result_type.from_address(base).value if self._result_type else None


class Callback:
    """A Python function with an address, so that compiled code can `call` it. It returns an int or None."""

    def __init__(self, function: Callable[..., int | None], specs: tuple[Spec, ...]) -> None:
        self.function, owner = function, weakref.ref(self)
        struct_at = lru_cache(maxsize=4096)(Layout.at)

        def rebuilt(flat: Iterator[Any]) -> Iterator[Any]:
            for spec in specs:
                if isinstance(spec, ArrayOf):
                    parts = [next(flat) for _ in _c_types(spec)]
                    yield array_at(parts[4], spec.dtype, tuple(parts[5 : 5 + spec.ndim]))
                else:
                    yield struct_at(spec, next(flat)) if isinstance(spec, Layout) else next(flat)

        def entry(result: int, _exception: int, *flat: Any) -> int:
            try:
                ctypes.c_int64.from_address(result).value = owner().function(*rebuilt(iter(flat))) or 0  # type: ignore[union-attr]
            except BaseException as error:  # ctypes would print it and carry on
                keep_python_error(error)
                return _PYTHON_ERROR
            return _RETURNED

        self._entry = _prototype(specs)(entry)
        self.address: int = ctypes.cast(self._entry, ctypes.c_void_p).value or 0
        _callbacks[self.address] = weakref.ref(self)
        # This holds the machine code, so that its address cannot be reused while it is listed.
        weakref.finalize(self, lambda address, _: _callbacks.pop(address), self.address, self._entry).atexit = False


@primitive
def call(address: int, *args: Any) -> Any:
    """Call the compiled function or Callback at an address, and return its int."""
    if callback := _callbacks.get(address):
        return callback().function(*args)  # type: ignore[union-attr]
    return MachineFunction(address, tuple(map(spec_of, args)))(*args)
