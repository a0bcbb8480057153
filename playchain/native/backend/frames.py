"""What the functions within one attempt share. It lies behind the slot that numba passes for an exception."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from playchain.native.attempts import ENTRIES, JOURNAL_ENTRIES, POLL, SIZE_SHIFT, WRITTEN
from playchain.native.backend.memory import Memory
from playchain.native.backend.types import INT
from playchain.native.stopping import TURNS_BETWEEN_POLLS

STATUS = ir.IntType(32)
PYTHON_ERROR = STATUS(-1)
_JOURNAL, _WRITTEN, _TURNS, _DEPTH, _WORDS = range(1, 6)
_FRAME_REGION, JOURNAL_REGION = -10, -2
_POLL_TYPE = ir.FunctionType(STATUS, [INT]).as_pointer()


def is_failure(builder: Any, status: Any) -> Any:
    """numba's 0 and -2 mean that a function returned a value, or None."""
    return builder.and_(*(builder.icmp_signed("!=", status, STATUS(success)) for success in (0, -2)))


def write_entry(code: Memory, journal: Any, written: Any, pointer: Any, region: int | str) -> None:
    """Put the value that is about to be overwritten into a journal. A full one wraps round, and is useless."""
    builder, size = code.builder, code.context.get_abi_sizeof(pointer.type.pointee)
    bits = types.Integer.from_bitwidth(8 * size)
    old = code.load(bits, builder.bitcast(pointer, ir.IntType(8 * size).as_pointer()), region)
    place = builder.add(builder.shl(builder.and_(written, INT(JOURNAL_ENTRIES - 1)), INT(1)), INT(ENTRIES))
    entry = builder.or_(builder.ptrtoint(pointer, INT), INT(size << SIZE_SHIFT)), builder.zext(old, INT)
    for offset, word in enumerate(entry):
        code.store(word, types.int64, builder.gep(journal, [builder.add(place, INT(offset))]), JOURNAL_REGION)


class Frame:
    def __init__(self, code: Memory, slot: Any) -> None:
        self.code, self.slot = code, slot

    @classmethod
    def new(cls, code: Memory, journal: Any) -> "Frame":
        words = cgutils.alloca_once(code.builder, ir.ArrayType(INT, _WORDS), zfill=True)
        frame = cls(code, code.builder.bitcast(words, code.builder.function.args[1].type))
        frame._set(_JOURNAL, journal)
        return frame

    def call(self, unit: Any, args: list[Any]) -> tuple[Any, Any]:
        """Returns the status, and the result."""
        builder, context = self.code.builder, self.code.context
        convention = context.call_conv
        function_type = convention.get_function_type(unit.return_type, unit.arg_types)
        function = cgutils.get_or_insert_function(self.code.module, function_type, unit.symbol)
        result = cgutils.alloca_once(builder, function_type.args[0].pointee, zfill=True)
        flat = context.get_arg_packer(unit.arg_types).as_arguments(builder, args)
        status = builder.call(function, [result, self.slot, *flat])
        return status, context.get_returned_value(builder, unit.return_type, builder.load(result))

    def pass_on(self, status: Any) -> None:
        """Fail as the callee did, in a function that numba lowers."""
        builder, convention = self.code.builder, self.code.context.call_conv
        with cgutils.if_unlikely(builder, is_failure(builder, status)):
            convention.return_status_propagate(
                builder, convention._get_return_status(builder, status, builder.load(self.slot))
            )

    def note_write(self, pointer: Any, region: int | str) -> None:
        builder, written = self.code.builder, self._get(_WRITTEN)
        write_entry(self.code, self._in_journal(INT(0)), written, pointer, region)
        self._set(_WRITTEN, builder.add(written, INT(1)))

    def close_journal(self) -> None:
        self._to_journal(INT(WRITTEN), self._get(_WRITTEN))

    def count_turn(self, stop: Callable[[Any], None]) -> None:
        """At each turn of a loop. `stop` is given the condition under which the function must return."""
        builder, turns = self.code.builder, self.code.builder.add(self._get(_TURNS), INT(1))
        self._set(_TURNS, turns)
        due = builder.icmp_unsigned("==", builder.and_(turns, INT(TURNS_BETWEEN_POLLS - 1)), INT(0))
        with cgutils.if_unlikely(builder, due):
            poll = builder.inttoptr(builder.load(self._in_journal(INT(POLL))), _POLL_TYPE)
            stop(builder.icmp_signed("!=", builder.call(poll, [turns]), STATUS(0)))

    def add_depth(self, change: int) -> Any:
        depth = self.code.builder.add(self._get(_DEPTH), INT(change))
        self._set(_DEPTH, depth)
        return depth

    def _word(self, word: int) -> Any:
        return self.code.builder.gep(self.code.builder.bitcast(self.slot, INT.as_pointer()), [INT(word)])

    def _get(self, word: int) -> Any:
        return self.code.load(types.int64, self._word(word), _FRAME_REGION - word)

    def _set(self, word: int, value: Any) -> None:
        self.code.store(value, types.int64, self._word(word), _FRAME_REGION - word)

    def _in_journal(self, place: Any) -> Any:
        return self.code.builder.gep(self.code.builder.inttoptr(self._get(_JOURNAL), INT.as_pointer()), [place])

    def _to_journal(self, place: Any, value: Any) -> None:
        self.code.store(value, types.int64, self._in_journal(place), JOURNAL_REGION)
