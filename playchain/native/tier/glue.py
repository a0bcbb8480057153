"""The few kinds of instruction that the code between kernels is made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from llvmlite import ir

from playchain.native.modules import alias_tag
from playchain.native.tier.recipe import Constant, Path, Word

BIT, BYTE, STATUS, INT, POINTER = ir.IntType(1), ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.PointerType()


def kernel_type(*arguments: Any) -> Any:
    """As numba calls a function: with places for its result and its error first."""
    return ir.FunctionType(STATUS, [POINTER, POINTER, *arguments])


class Glue(ir.IRBuilder):
    """Writes one new function, which is inlined wherever it is called unless `inline` is False."""

    def __init__(self, module: Any, name: str, kind: Any, *, inline: bool = True) -> None:
        function = ir.Function(module, kind, module.get_unique_name(name))
        function.attributes.add("alwaysinline" if inline else "noinline")
        super().__init__(function.append_basic_block())

    def declared(self, name: str, kind: Any) -> Any:
        return self.module.globals.get(name) or ir.Function(self.module, kind, name)

    def after(self, record: Any, offset: Any) -> Any:
        return self.gep(record, [INT(offset) if isinstance(offset, int) else offset], source_etype=BYTE)

    def read(self, record: Any, word: Word) -> Any:
        load = self.load(self.after(record, word["offset"]), typ=INT)
        load.set_metadata("tbaa", alias_tag(self.module, word["region"]))
        return load

    def write(self, record: Any, word: Word, value: Any) -> None:
        store = self.store(value, self.after(record, word["offset"]))
        store.set_metadata("tbaa", alias_tag(self.module, word["region"]))

    def follow(self, record: Any, path: Path, kind: Any = INT) -> Any:
        for offset in path[:-1]:
            record = self.inttoptr(self.load(self.after(record, offset), typ=INT), POINTER)
        return self.zext(self.load(self.after(record, path[-1]), typ=kind), INT)

    def equal(self, first: Any, second: Any) -> Any:
        return self.icmp_unsigned("==", first, INT(second) if isinstance(second, int) else second)

    def hold(self, constants: Sequence[Constant], record: Any) -> Any:
        """Do they all have their values? Short paths go first, as a longer one may be followed only if they do."""
        guard = Glue(self.module, "guard", ir.FunctionType(BIT, [POINTER]))
        words = sorted(((path, item) for item in constants for path in item["paths"]), key=_length)
        for _, stage in groupby(words, _length):
            differences = INT(0)
            for path, item in stage:
                found = guard.follow(guard.function.args[0], path, BYTE if item.get("is_flag") else INT)
                differences = guard.or_(differences, guard.xor(found, guard._number(item["value"])))
            with guard.if_then(guard.not_(guard.equal(differences, 0)), likely=False):
                guard.ret(BIT(0))
        guard.ret(BIT(1))
        return self.call(guard.function, [record])

    def cases(self, number: Any, count: int) -> Iterator[int]:
        """Each case must return. What is written afterwards is for any other number."""
        switch = self.switch(number, otherwise := self.append_basic_block())
        for case in range(count):
            self.position_at_end(block := self.append_basic_block())
            switch.add_case(INT(case), block)
            yield case
        self.position_at_end(otherwise)

    @contextmanager
    def each(self, offsets: range) -> Iterator[Any]:
        """A loop over at least one number."""
        before, body, after = self.block, self.append_basic_block(), self.append_basic_block()
        self.branch(body)
        self.position_at_end(body)
        yield (offset := self.phi(INT))
        offset.add_incoming(INT(offsets.start), before)
        offset.add_incoming(self.add(offset, INT(offsets.step)), self.block)
        self.cbranch(self.equal(offset, offsets[-1]), after, body)
        self.position_at_end(after)

    def _number(self, value: int | str) -> Any:
        return self.ptrtoint(self.declared(value, kernel_type()), INT) if isinstance(value, str) else INT(value)


def _length(word: tuple[Path, Any]) -> int:
    return len(word[0])
