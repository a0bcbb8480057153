"""Plain Python functions as machine code: numba compiles them, and a cache keeps the result.

Only `backend` imports numba, and only when the cache has no answer.
"""

from playchain.native.arrays import PlainArray
from playchain.native.calls import Callback, CannotCompile, call
from playchain.native.kernels import Kernel, kernel, report_compiling
from playchain.native.primitives import (
    address_of,
    clear_best,
    copy_bytes,
    count_not_below,
    highest,
    highest_bit,
    lowest_bit,
    mix,
    popcount,
    prefetch,
    quicker_in_python,
    seldom,
    shift_right,
    struct_after,
    struct_at,
    unchecked,
    view_as,
    window,
    wrapping_add,
)
from playchain.native.structs import ArrayOf, Choice, Layout, Member, Struct

__all__ = [
    "ArrayOf",
    "Callback",
    "CannotCompile",
    "Choice",
    "Kernel",
    "Layout",
    "Member",
    "PlainArray",
    "Struct",
    "address_of",
    "call",
    "clear_best",
    "copy_bytes",
    "count_not_below",
    "highest",
    "highest_bit",
    "kernel",
    "lowest_bit",
    "mix",
    "popcount",
    "prefetch",
    "quicker_in_python",
    "report_compiling",
    "seldom",
    "shift_right",
    "struct_after",
    "struct_at",
    "unchecked",
    "view_as",
    "window",
    "wrapping_add",
]
