"""Arrays that behave in Python as they do in compiled code."""

import ctypes
import itertools
import math
import mmap
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

# One type for all sizes, because ctypes takes long to make a type.
_ANY_MEMORY = ctypes.c_char * (1 << 48)
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_STAGGERS = itertools.cycle([line * 37 % 64 * 64 for line in range(64)])


class PlainArray(np.ndarray):
    """An array whose items are Python numbers. NumPy's own wrap around silently and divide by zero."""

    def __getitem__(self, index: Any) -> Any:
        if len(index) > 1 if type(index) is tuple else type(index) is int and self.ndim == 1:
            try:
                return self.item(index)
            except (TypeError, ValueError):  # a slice among the indices, or too few or too many of them
                pass
        item = super().__getitem__(index)
        return item.item() if isinstance(item, np.generic) else item

    def __iter__(self) -> Iterator[Any]:
        if self.ndim != 1:
            return np.ndarray.__iter__(self)
        # A loop sees what its body writes further on.
        return map(self.item, range(len(self))) if self.flags.writeable else iter(self.tolist())

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.item() if return_scalar else array.view(PlainArray)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def sum(self, *args: Any, **kwargs: Any) -> Any:
        # NumPy adds floats in pairs and numba adds them in order, which rounds differently.
        if args or kwargs or self.dtype.kind != "f" or not self.size:
            return super().sum(*args, **kwargs)
        return np.add.accumulate(self.ravel())[-1]


def array_at(address: int, dtype: str, shape: tuple[int, ...], writable: bool = True) -> PlainArray:
    """A view of memory that something else keeps alive."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    array = PlainArray(shape, dtype, buffer=memoryview(_ANY_MEMORY.from_address(address))[:size])
    array.flags.writeable = writable
    return array


def reserved(count: int, dtype: Any) -> np.ndarray:
    """Zeros that take memory only as they are written, so that an array can have room to grow and never move."""
    # Were all to start on a page, their items of one index would compete for one set of the processor's cache.
    offset = next(_STAGGERS)
    size = offset + count * np.dtype(dtype).itemsize + 1
    if sys.platform == "linux":
        pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _NO_RESERVE)
    else:
        pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype=dtype, count=count, offset=offset)


def as_plain(value: Any) -> Any:
    """An argument of a kernel, for running its function in Python."""
    if isinstance(value, tuple):
        items = map(as_plain, value)
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return value.view(PlainArray) if isinstance(value, np.ndarray) else value
