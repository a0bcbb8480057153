"""A kernel's named tuples stay in memory, and its functions hand on their addresses.

numba would pass each word of each array at every call. For a search's workspace that is hundreds of arguments, and
most of LLVM's time goes into finding that they are not needed.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from playchain.native.backend.memory import Memory
from playchain.native.backend.types import INT, numba_type
from playchain.native.backend.units import Unit, contexts
from playchain.native.calls import Spec, TupleOf, word_count
from playchain.native.fingerprint import fingerprint
from playchain.native.structs import WORD, ArrayOf

_REGION = "tuple"
_DATA, _SHAPE = 4, 5
"""Among the words of a flattened array."""


class TupleAt(types.Type):
    """The address of a named tuple's flattened words. Only its members can be read."""

    def __init__(self, spec: TupleOf) -> None:
        self.size = 0
        self.members: dict[str, tuple[int, Spec]] = {}
        for name, item in zip(spec.type._fields, spec.items, strict=True):  # type: ignore[attr-defined]
            self.members[name] = self.size, item
            self.size += WORD * word_count(item)
        self.types = {name: held_as(item) for name, (_, item) in self.members.items()}
        contents = [(name, kind.name) for name, kind in self.types.items()]
        super().__init__(f"{spec.type.__name__}#{fingerprint(contents)[:12]}")


register_model(TupleAt)(models.OpaqueModel)


@infer_getattr
class TupleMembers(AttributeTemplate):
    key = TupleAt

    def generic_resolve(self, held: TupleAt, name: str) -> Any:
        return held.types.get(name)


def held_as(spec: Spec) -> Any:
    return TupleAt(spec) if isinstance(spec, TupleOf) and hasattr(spec.type, "_fields") else numba_type(spec)


def load_member(code: Memory, held: TupleAt, name: str, address: Any) -> Any:
    offset, spec = held.members[name]
    start = code.builder.gep(address, [INT(offset)], inbounds=True)
    return start if isinstance(held.types[name], TupleAt) else _load(code, spec, start)


def _load(code: Memory, spec: Spec, start: Any) -> Any:
    def word(place: int, kind: Any) -> Any:
        return code.load(kind, code.pointer(start, WORD * place, code.context.get_data_type(kind)), _REGION)

    kind = numba_type(spec)
    if isinstance(spec, ArrayOf):
        shape = [word(_SHAPE + axis, types.int64) for axis in range(spec.ndim)]
        return code.array_over(kind, word(_DATA, types.voidptr), shape)
    if not isinstance(spec, TupleOf):
        return word(0, kind)
    items = []
    for item in spec.items:
        items.append(_load(code, item, start))
        start = code.builder.gep(start, [INT(WORD * word_count(item))], inbounds=True)
    return code.context.make_tuple(code.builder, kind, items)


def taking_flattened(unit: Unit, specs: tuple[Spec, ...]) -> Unit:
    """An entry point that takes arguments as Python passes them, and lays the named tuples out for `unit`."""
    if not any(isinstance(kind, TupleAt) for kind in unit.arg_types):
        return unit
    entry = Unit(unit.function, f"{unit.symbol}_entry", tuple(map(numba_type, specs)), unit.return_type, callees=[unit])
    module, convention = entry.create_ir_module(entry.symbol), contexts()[1].call_conv
    outer, inner = (
        ir.Function(module, convention.get_function_type(each.return_type, each.arg_types), each.symbol)
        for each in (entry, unit)
    )
    builder, given = ir.IRBuilder(outer.append_basic_block()), iter(outer.args)
    passed = [next(given), next(given)]
    for spec, kind in zip(specs, unit.arg_types, strict=True):
        words = [next(given) for _ in range(word_count(spec))]
        passed += [_laid_out(builder, words)] if isinstance(kind, TupleAt) else words
    builder.ret(builder.call(inner, passed))
    entry.add_ir_module(module)
    return entry


def _laid_out(builder: Any, words: list[Any]) -> Any:
    memory = builder.alloca(INT, len(words))
    for place, word in enumerate(words):
        builder.store(word, builder.bitcast(builder.gep(memory, [INT(place)], inbounds=True), word.type.as_pointer()))
    return builder.bitcast(memory, cgutils.voidptr_t)
