"""`me`, `ctx` and the other records, and the primitives that their methods are written in."""

from collections.abc import Sequence
from typing import Any

from numba.core import types

from playchain.native import primitives
from playchain.native.attempts import Cause
from playchain.native.backend.exact import flavours
from playchain.native.backend.exact.flavours import PLAIN
from playchain.native.backend.exact.kinds import (
    REAL_TYPE,
    WHOLE_TYPE,
    Anything,
    Int,
    One,
    Record,
    Unsupported,
    Vector,
    Whole,
    Word,
    described,
    is_array,
    is_number,
    loosened,
    relaxed,
)
from playchain.native.backend.exact.operations import arrays
from playchain.native.backend.exact.operations.handles import with_names
from playchain.native.backend.exact.table import Call, Default, Use, Value, choose, emits
from playchain.native.backend.memory import BYTE
from playchain.native.backend.primitives import ON_INTEGERS
from playchain.native.backend.scans import SCANS
from playchain.native.backend.types import INT, StructType, member_type
from playchain.native.calls import call
from playchain.native.fingerprint import plain_function
from playchain.native.structs import ArrayOf, Choice, unknown_word

_plain = flavours.giving(PLAIN)


def _as_base(call: Call, kinds: Sequence[Any]) -> Call:
    """A method is compiled once, for the layout that defines it."""
    return Call(call.use, call.sources, (kinds[0], *call.params[1:]), tuple(kinds))


@emits(getattr)
def member(record: Record, word: Word) -> Use:
    layout, name = record.layout, word.literal_value
    if name in layout.members:
        kind = loosened(member_type(layout.members[name]))
        return Use(kind, lambda code, struct, _: code.load_member(layout, name, struct.llvm), _plain)
    owner = layout.owner_of(name)
    if owner is None:
        raise Unsupported(layout.no_such(name))
    if name in owner.methods:
        raise Unsupported(f"it uses {layout.name}.{name} without calling it: write {layout.name}.{name}(...)")
    getter = _as_base(choose(owner.properties[name], [StructType(owner)]), [record])
    return Use(getter.use.result, lambda code, struct, _: code.perform(getter, [struct]).llvm, _plain)


def method_of(record: Any, name: str, kinds: Sequence[Any], keywords: tuple[str, ...]) -> Call:
    layout = record.layout
    if (owner := layout.owner_of(name)) is None or name not in owner.methods:
        raise Unsupported(
            f"{layout.name}.{name} cannot be called" if owner or name in layout.members else layout.no_such(name)
        )
    method, base = plain_function(owner.methods[name]), StructType(owner)
    if not getattr(method, "takes_words", False):
        return _as_base(with_names(method, [base, *kinds[1:]], keywords), kinds)
    numbers = [None, *(_number_of(kind, layout, name) for kind in kinds[1:])]
    found = _as_base(choose(method, [base, *[WHOLE_TYPE] * len(kinds[1:])], keywords), kinds)
    sources = (Default(numbers[source]) if isinstance(source, int) and source else source for source in found.sources)
    return Call(found.use, tuple(sources), found.params, found.given)


def _number_of(word: Any, layout: Any, method: str) -> int:
    if word == types.none:
        return 0
    if not isinstance(word, types.StringLiteral):
        raise Unsupported(f"{method}() compiles only with names written out in quotes")
    if word.literal_value not in layout.words:
        raise Unsupported(unknown_word(word.literal_value))
    return int(layout.words[word.literal_value])


@emits(setattr)
def set_member(record: Record, word: Word, given: Anything) -> Use:
    layout, name = record.layout, word.literal_value
    declared = layout.members.get(name)
    if declared and declared.writable and isinstance(declared.type, ArrayOf) and is_array(given):
        return _store_array_again(layout, name, given)
    if declared is None or not declared.writable or isinstance(declared.type, ArrayOf | Choice):
        raise Unsupported(layout.not_writable(name))
    if not is_number(number := relaxed(given)):
        raise Unsupported(f"{layout.name}.{name} holds a number, and is given {described(given)}")
    stored, offset = member_type(declared), layout.offsets[name]

    def emit(code: Any, struct: Value, _: Value, value: Value) -> None:
        if (number, stored) == (REAL_TYPE, WHOLE_TYPE):
            code.check_whole(name, value.llvm)
        pointer = code.pointer(struct.llvm, offset, code.context.get_data_type(stored))
        code.frame.note_write(pointer, layout.region(offset))
        code.store(code.context.cast(code.builder, value.llvm, number, stored), stored, pointer, layout.region(offset))

    return Use(types.none, emit, params=(record, word, number))


def _store_array_again(layout: Any, name: str, given: Any) -> Use:
    """`me.weights *= 0.9` changes the array in place, and then stores it where it already is."""
    kind = loosened(member_type(layout.members[name]))
    if (given.dtype, given.ndim) != (kind.dtype, kind.ndim):
        raise Unsupported(layout.not_writable(name))

    def emit(code: Any, struct: Value, _: Value, value: Value) -> None:
        own = arrays.Parts(code, Value(code.load_member(layout, name, struct.llvm), kind))
        other = arrays.Parts(code, value)
        for first, second in zip(
            (own.data, *own.shape, *own.strides), (other.data, *other.shape, *other.strides), strict=True
        ):
            code.stop_if(code.builder.icmp_unsigned("!=", first, second), Cause.ERROR)

    return Use(types.none, emit)


def _on_integers(name: str) -> None:
    @emits(getattr(primitives, name))
    def on_integers(*numbers: Whole) -> Use:
        return Use(
            WHOLE_TYPE,
            lambda code, *values: ON_INTEGERS[name](code.builder, *(value.llvm for value in values)),
            _plain,
            (WHOLE_TYPE,) * len(numbers),
        )


for _name in ON_INTEGERS.keys() - {"copy_bytes"}:
    _on_integers(_name)


def _scan(name: str, result: Any) -> None:
    @emits(getattr(primitives, name))
    def scan(kind: Vector) -> Use | None:
        def emit(code: Any, array: Value) -> Any:
            row = arrays.Parts(code, array)
            code.stop_if(code.builder.icmp_signed("!=", row.strides[0], row.item_size), Cause.ERROR)
            return SCANS[name](code.builder, row.pointer([INT(0)]), row.shape[0])

        return Use(result, emit, _plain) if kind.dtype == REAL_TYPE else None


_scan("highest", REAL_TYPE)
_scan("clear_best", WHOLE_TYPE)


@emits(primitives.struct_at)
def struct_at(layout: One, address: Int) -> Use:
    kind = StructType(layout.objects[0])
    return Use(kind, lambda code, _, address: code.builder.inttoptr(address.llvm, BYTE.as_pointer()), _plain)


@emits(primitives.address_of)
def address_of(record: Record) -> Use:
    return Use(WHOLE_TYPE, lambda code, struct: code.builder.ptrtoint(struct.llvm, INT), _plain)


@emits(primitives.window)
def window(kind: Vector, start: Int, stop: Int) -> Use:
    def emit(code: Any, array: Value, start: Value, stop: Value) -> Any:
        whole = arrays.Parts(code, array)
        return whole.view(kind, [start.llvm], [code.builder.sub(stop.llvm, start.llvm)], whole.strides)

    return Use(kind, emit, flavours.first)


@emits(call)
def call_by_address(address: Int, *given: Anything) -> Use | None:
    """A game's rules take contiguous arrays, and may write to them. A world's verbs keep a journal of their own."""
    kinds = [relaxed(kind) for kind in given]
    if not all(
        kind in (WHOLE_TYPE, REAL_TYPE) or isinstance(kind, StructType) or (is_array(kind) and kind.ndim == 1)
        for kind in kinds
    ):
        return None

    def emit(code: Any, address: Value, *values: Value) -> Any:
        for array in (arrays.Parts(code, value) for value in values if is_array(value.type)):
            code.stop_if(code.builder.icmp_signed("!=", array.strides[0], array.item_size), Cause.ERROR)
            with code.counting(array.shape[0] if array.type.mutable else INT(0)) as place:
                array.note_write(array.pointer([place.llvm]))
        pointer_type = code.context.call_conv.get_function_type(WHOLE_TYPE, kinds).as_pointer()
        function = code.builder.inttoptr(address.llvm, pointer_type)
        return code.call_function(function, WHOLE_TYPE, kinds, [value.llvm for value in values])

    return Use(WHOLE_TYPE, emit, _plain, (WHOLE_TYPE, *kinds))
