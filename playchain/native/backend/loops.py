"""`for ... in range(...)` as a counter and a comparison. numba's iterator takes sixty instructions that LLVM undoes."""

from functools import cached_property
from typing import Any

from numba.core import cgutils, ir, ir_utils, types


class RangeLoops:
    builder: Any
    context: Any
    func_ir: Any
    fndesc: Any

    @cached_property
    def _counters(self) -> dict[int, tuple[Any, Any]]:
        """For the `getiter` and the `iternext` of each loop in steps of one, by id: where its place and its end are."""
        counters = {}
        for step in (found for block in self.func_ir.blocks.values() for found in block.find_exprs("iternext")):
            start = self._source(step.value, "getiter")
            call = start and self._source(start.value, "call")
            if call and self.counts_in_ones(call):
                number = self.context.get_value_type(self.fndesc.calltypes[call].return_type.dtype)
                counters[id(start)] = counters[id(step)] = tuple(
                    cgutils.alloca_once(self.builder, number) for _ in "ab"
                )
        return counters

    def counts_in_ones(self, call: Any) -> bool:
        if getattr(self.fndesc.typemap[call.func.name], "typing_key", None) is not range:
            return False
        called = self.fndesc.calltypes[call]
        return len(called.args) < 3 and all(kind == called.return_type.dtype and kind.signed for kind in called.args)

    def new_range(self, kind: Any, bounds: list[Any]) -> Any:
        number = bounds[0].type
        return self._filled(kind, [number(0), *bounds, number(1)][-3:])

    def is_counted(self, expr: Any) -> bool:
        return expr.op in ("getiter", "iternext") and id(expr) in self._counters

    def start_count(self, expr: Any, kind: Any, whole: Any) -> Any:
        for position, slot in enumerate(self._counters[id(expr)]):
            self.builder.store(self.builder.extract_value(whole, position), slot)
        return self._filled(kind, [])

    def count_on(self, expr: Any) -> Any:
        """The next number, and whether there is one."""
        builder, (counter, end) = self.builder, self._counters[id(expr)]
        place = builder.load(counter)
        goes_on = builder.icmp_signed("<", place, builder.load(end))
        builder.store(builder.add(place, place.type(1), flags=["nsw"]), counter)
        return self._filled(self.fndesc.calltypes[expr].return_type, [place, goes_on])

    def _source(self, variable: Any, operation: str) -> Any:
        found = ir_utils.guard(ir_utils.get_definition, self.func_ir, variable)
        return found if isinstance(found, ir.Expr) and found.op == operation else None

    def _filled(self, kind: types.Type, members: list[Any]) -> Any:
        whole = self.context.get_constant_null(kind)
        for position, member in enumerate(members):
            whole = self.builder.insert_value(whole, member, position)
        return whole
