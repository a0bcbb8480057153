"""The machine form of `native/primitives.py`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import signature
from numba.extending import models, register_model

from playchain.native.attempts import WRITTEN
from playchain.native.backend.frames import JOURNAL_REGION, write_entry
from playchain.native.backend.memory import ITEMS
from playchain.native.backend.scans import SCANS
from playchain.native.backend.types import INT, Callee
from playchain.native.primitives import MIX_LAST_SHIFT, MIX_STEPS

_BYTES = ir.IntType(8).as_pointer()
_NO = ir.IntType(1)(0)
_ROW = types.float64, 1, "C"


def _mix(builder: Any, value: Any) -> Any:
    for shift, factor in MIX_STEPS:
        value = builder.mul(builder.xor(value, builder.lshr(value, INT(shift))), INT(factor - (1 << 64)))
    return builder.xor(value, builder.lshr(value, INT(MIX_LAST_SHIFT)))


def _copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> Any:
    cgutils.raw_memmove(builder, builder.inttoptr(target, _BYTES), builder.inttoptr(source, _BYTES), size, 1)
    return size


def _note_write(code: Any, kinds: Any, journal: Any, array: Any, index: Any) -> Any:
    builder = code.builder
    words, items = (
        code.context.make_array(kind)(code.context, builder, value).data
        for kind, value in zip(kinds, (journal, array), strict=False)
    )
    count = builder.gep(words, [INT(WRITTEN)])
    written = code.load(types.int64, count, JOURNAL_REGION)
    write_entry(code, words, written, builder.gep(items, [index]), ITEMS)
    code.store(builder.add(written, INT(1)), types.int64, count, JOURNAL_REGION)
    return written


def _prefetch(code: Any, kinds: Any, array: Any, index: Any) -> Any:
    builder, small = code.builder, ir.IntType(32)
    item = builder.gep(code.context.make_array(kinds[0])(code.context, builder, array).data, [index])
    function_type = ir.FunctionType(ir.VoidType(), [_BYTES, small, small, small])
    function = cgutils.get_or_insert_function(code.module, function_type, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(item, _BYTES), small(0), small(3), small(1)])  # to read, to keep, data
    return index


ON_ARRAYS: dict[str, Callable[..., Any]] = {"note_write": _note_write, "prefetch": _prefetch}
ON_INTEGERS: dict[str, Callable[..., Any]] = {
    "mix": _mix,
    "copy_bytes": _copy_bytes,
    "wrapping_add": lambda builder, first, second: builder.add(first, second),
    "shift_right": lambda builder, value, places: builder.lshr(value, places),
    "popcount": lambda builder, value: builder.ctpop(value),
    "lowest_bit": lambda builder, value: builder.cttz(value, _NO),
    "highest_bit": lambda builder, value: builder.sub(INT(63), builder.ctlz(value, _NO)),
}


class Primitive(Callee):
    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        args = [types.int64 if isinstance(arg, types.Integer) else arg for arg in args]
        if self.name in ("struct_at", "struct_after", "view_as"):
            return signature(args[0].struct, *args)
        if self.name in SCANS:
            is_row = isinstance(args[0], types.Array) and (args[0].dtype, args[0].ndim, args[0].layout) == _ROW
            return signature(types.float64 if self.name == "highest" else types.int64, *args) if is_row else None
        if self.name in ON_INTEGERS:
            return signature(types.int64, *[types.int64] * len(args))
        return signature(args[0] if self.name == "window" else types.int64, *args)

    def lower(self, lowering: Any, call_signature: Any, receiver: Any, args: list[Any]) -> Any:
        builder = lowering.builder
        if self.name == "struct_at":
            return builder.inttoptr(args[1], _BYTES)
        if self.name == "struct_after":
            return builder.gep(args[1], [args[2]], inbounds=True)
        if self.name == "view_as":
            return args[1]
        if self.name == "address_of":
            return builder.ptrtoint(args[0], INT)
        if self.name in ON_ARRAYS:
            return ON_ARRAYS[self.name](lowering, call_signature.args, *args)
        if self.name in SCANS:
            row = lowering.context.make_array(call_signature.args[0])(lowering.context, builder, args[0])
            return SCANS[self.name](builder, row.data, row.nitems, *args[1:])
        if self.name == "window":
            whole = lowering.context.make_array(call_signature.return_type)(lowering.context, builder, args[0])
            start, length = builder.gep(whole.data, [args[1]]), builder.sub(args[2], args[1])
            return lowering.array_over(call_signature.return_type, start, [length])
        if self.name == "call":
            arg_types = call_signature.args[1:]
            pointer_type = lowering.call_conv.get_function_type(types.int64, arg_types).as_pointer()
            return lowering.call_function(builder.inttoptr(args[0], pointer_type), types.int64, arg_types, args[1:])
        return ON_INTEGERS[self.name](builder, *args)


register_model(Primitive)(models.OpaqueModel)
