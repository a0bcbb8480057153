"""Loads and stores of records and arrays. Each says what it touches, so that LLVM can keep the rest in registers."""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from playchain.native import loading
from playchain.native.backend.types import INT, member_type
from playchain.native.fingerprint import array_digest
from playchain.native.modules import alias_tag
from playchain.native.structs import WORD, ArrayOf, Layout

ITEMS = -1
"""The region of every array's items. A layout names those of its members."""
BYTE = ir.IntType(8)


class Memory:
    builder: Any
    context: Any
    module: Any

    def load(self, kind: Any, pointer: Any, region: int | str) -> Any:
        load = self.builder.load(pointer)
        load.set_metadata("tbaa", alias_tag(self.module, region))
        return self.context.data_model_manager[kind].from_data(self.builder, load)

    def store(self, value: Any, kind: Any, pointer: Any, region: int | str) -> None:
        store = self.builder.store(self.context.data_model_manager[kind].as_data(self.builder, value), pointer)
        store.set_metadata("tbaa", alias_tag(self.module, region))

    def pointer(self, struct: Any, offset: int, pointee: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(struct, [INT(offset)], inbounds=True), pointee.as_pointer())

    def load_member(self, layout: Layout, name: str, struct: Any) -> Any:
        member, offset = layout.members[name], layout.offsets[name]
        stored = member_type(member)
        if not isinstance(member.type, ArrayOf):
            pointer = self.pointer(struct, offset, self.context.get_data_type(stored))
            return self.load(stored, pointer, layout.region(offset))
        places = range(offset, offset + member.size, WORD)
        distance, *shape = (self.load(types.int64, self.pointer(struct, at, INT), layout.region(at)) for at in places)
        return self.array_over(stored, self.builder.gep(struct, [distance]), shape)

    def array_over(self, array_type: Any, data: Any, shape: list[Any], strides: Any = None, owner: Any = None) -> Any:
        """Without an owner it needs no reference counting. Without strides it is contiguous."""
        builder, array = self.builder, self.context.get_value_type(array_type)(None)
        item_size = INT(self._item_size(array_type.dtype))
        if strides is None:
            strides = [item_size]
            for length in reversed(shape[1:]):
                strides.insert(0, self.builder.mul(strides[0], length))
        # numba's members: the owner, a Python object, the count and size of items, the data, the shape and the strides.
        members = {2: reduce(builder.mul, shape), 3: item_size, 4: builder.bitcast(data, array.type.elements[4])}
        members |= {5: cgutils.pack_array(builder, shape), 6: cgutils.pack_array(builder, strides)}
        for place, member in (members | ({0: owner} if owner else {})).items():
            array = builder.insert_value(array, member, place)
        return array

    def _item_size(self, kind: Any) -> int:
        if isinstance(kind, types.Number):  # to ask LLVM is to parse a module
            return int(kind.bitwidth // 8)
        return int(self.context.get_abi_sizeof(self.context.get_data_type(kind)))

    def constant_array(self, kind: Any, array: np.ndarray) -> Any:
        return self.array_over(kind, self.constant_data(array), [*map(INT, array.shape)], [*map(INT, array.strides)])

    def constant_data(self, array: np.ndarray) -> Any:
        """numba would write the address of an array that is large or not contiguous, which no other process has."""
        content, start = loading.span_of(array)
        if loading.is_offered(name := loading.ARRAY_PREFIX + array_digest(array)):
            data = self.imported(name, ir.ArrayType(BYTE, len(content)))
        else:
            data = cgutils.global_constant(self.module, ".array", cgutils.make_bytearray(content))
            data.align = WORD
        return self.builder.gep(self.builder.bitcast(data, BYTE.as_pointer()), [INT(start)])

    def imported(self, name: str, kind: Any) -> Any:
        """Data that `loading` binds to this name."""
        if name not in self.module.globals:
            ir.GlobalVariable(self.module, kind, name).global_constant = True
        return self.module.globals[name]
