"""Linking object code into this process. All that it imports is bound by name, alike on a cold and a warm start."""

import ctypes
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from playchain.native import library_calls
from playchain.native.cache import ObjectCode

C_FUNCTIONS = (
    *("memcpy", "memmove", "memset", "memcmp", "pow", "sqrt", "cbrt", "fmod", "ldexp", "hypot", "fma"),
    *("exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc"),
    *(
        "sin",
        "cos",
        "sincos",
        "tan",
        "asin",
        "acos",
        "atan",
        "atan2",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
        "acosh",
        "atanh",
    ),
    *("floor", "ceil", "trunc", "rint", "round", "nearbyint", "fmin", "fmax", "sqrtf"),
)
"""Those of the C library that code may call. LLVM adds calls to some of them only as it writes the object code."""
ARRAY_PREFIX, LOOP_PREFIX = "playchain_array_", "playchain_loop_"
LARGE_ARRAY_BYTES = 100_000
"""A larger constant array is imported, since writing it into the code would take long."""

_kept: dict[str, Any] = {}


class _Ufunc(ctypes.Structure):
    """The start of PyUFuncObject, from NumPy's C interface."""

    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        ("counts", ctypes.c_int * 4),
        ("functions", ctypes.POINTER(ctypes.c_void_p)),
        ("data", ctypes.POINTER(ctypes.c_void_p)),
    )


def span_of(array: np.ndarray) -> tuple[bytes, int]:
    """The memory that an array lies in, and where in it the array starts."""
    if not array.size:
        return b"", 0
    low, high = np.lib.array_utils.byte_bounds(array)
    return ctypes.string_at(low, high - low), array.ctypes.data - low


def offer_arrays(arrays: Mapping[str, np.ndarray]) -> None:
    """Keep a copy of each large constant, by its digest, for code to import."""
    for digest, array in arrays.items():
        if not is_offered(ARRAY_PREFIX + digest) and array.size * max((0, *map(abs, array.strides))):
            low, high = np.lib.array_utils.byte_bounds(array)
            if high - low > LARGE_ARRAY_BYTES:
                _kept[ARRAY_PREFIX + digest] = np.frombuffer(span_of(array)[0], np.uint8).copy()


def is_offered(name: str) -> bool:
    return name in _kept


def can_load(code: ObjectCode) -> bool:
    return all(is_offered(name) for name in code.imports if name.startswith(ARRAY_PREFIX))


def load(code: ObjectCode) -> int:
    """Link the code into this process, and return its address."""
    import llvmlite.binding as llvm

    engine = _engine()
    addresses = {name: _address_of(name) for name in code.imports}
    if not all(addresses.values()):
        from playchain.native.backend.units import contexts

        contexts()  # starts numba's runtime, which allocating code needs
    for name, address in addresses.items():
        if address:
            llvm.add_symbol(name, address)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.data))
    engine.finalize_object()
    return int(engine.get_function_address(code.symbol))


def _address_of(name: str) -> int | None:
    """None for what numba supplies."""
    if name.startswith(LOOP_PREFIX) and name not in _kept:
        function, _, number = name.removeprefix(LOOP_PREFIX).rpartition("_")
        ufunc = _Ufunc.from_address(id(getattr(np, function)))
        loop = ufunc.functions[int(number)], (ufunc.data and ufunc.data[int(number)]) or 0
        _kept[name] = np.array(loop, dtype=np.uint64)
    if name.startswith(library_calls.PREFIX):
        return int(_kept.setdefault(name, library_calls.callback_for(name)).address)
    if name in _kept:
        return int(_kept[name].ctypes.data)
    if name in C_FUNCTIONS and (found := getattr(_c_library(), name, None)):
        return ctypes.cast(found, ctypes.c_void_p).value
    return None


@cache
def _c_library() -> ctypes.CDLL:
    """The one that Python's own `math` calls."""
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


@cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
