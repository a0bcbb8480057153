"""Exceptions raised in compiled code, as Python objects again."""

import ctypes
from typing import Any

from numba.core import serialize


class _ExceptionInfo(ctypes.Structure):
    """numba's `excinfo_t`."""

    _fields_ = (
        ("constant", ctypes.c_void_p),
        ("size", ctypes.c_int32),
        ("values", ctypes.c_void_p),
        ("box_values", ctypes.c_void_p),
        ("value_count", ctypes.c_int32),
    )


def exception_at(address: int) -> BaseException:
    if not address:
        return RuntimeError("compiled code failed without saying why")
    info = _ExceptionInfo.from_address(address)
    constant = ctypes.string_at(info.constant, info.size)
    parts: Any
    if info.value_count:
        values = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p)(info.box_values)(info.values)
        parts = serialize.runtime_build_excinfo_struct(constant, values)
    else:
        parts = serialize._numba_unpickle(address, constant, constant)
    error: BaseException = (parts[0] or RuntimeError)(*parts[1])
    return error
