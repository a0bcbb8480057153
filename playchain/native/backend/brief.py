"""numba's lowering, without its detours: debugging information, and looking an operator up again at each use."""

import operator
from collections import Counter
from typing import Any

from numba.core import cgutils, errors, ir, lowering, types
from numba.cpython.builtins import do_minmax

from playchain.native.backend.loops import RangeLoops
from playchain.native.backend.resolving import is_written_out

_SCALARS = (types.Integer, types.Float, types.Boolean)
_operators: dict[Any, Any] = {}


class BriefLower(RangeLoops, lowering.Lower):
    def _find_singly_assigned_variable(self) -> None:
        """These need no slot. numba finds those within a block; where no variable is deleted, most others qualify."""
        if any(isinstance(inst, ir.Del) for block in self.blocks.values() for inst in block.body):
            return super()._find_singly_assigned_variable()
        assigned: Counter[str] = Counter()
        read_early = set()
        for inst in (inst for _, block in sorted(self.blocks.items()) for inst in block.body):
            read_early |= {read.name for read in _read_by(inst) if read.name not in assigned}
            if isinstance(inst, ir.Assign):
                assigned[inst.target.name] += 1
        self._singly_assigned_vars = {name for name, times in assigned.items() if times == 1} - read_early
        self._blk_local_varmap: dict[str, Any] = {}

    def lower_block(self, block: Any) -> None:
        self.pre_block(block)
        try:
            for inst in block.body:
                self.loc = inst.loc
                self.lower_inst(inst)
        except errors.NumbaError as error:
            raise error.add_context(f"lowering at {self.loc}") from error.__cause__
        self.post_block(block)

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.Assign):
            self.storevar(self.lower_assign(self.typeof(inst.target.name), inst), inst.target.name)
        else:
            super().lower_inst(inst)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if self.context.enable_nrt or name in self._singly_assigned_vars:
            super().storevar(value, name)
        else:
            self.builder.store(value, self.getvar(name))

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        return cgutils.alloca_once(self.builder, lltype)

    def lower_expr(self, result_type: Any, expr: Any) -> Any:
        if expr.op in ("pair_first", "pair_second") and isinstance(result_type, _SCALARS):
            return self.builder.extract_value(self.loadvar(expr.value.name), int(expr.op == "pair_second"))
        if not self.is_counted(expr):
            return super().lower_expr(result_type, expr)
        if expr.op == "getiter":
            return self.start_count(expr, result_type, self.loadvar(expr.value.name))
        return self.context.cast(
            self.builder, self.count_on(expr), self.fndesc.calltypes[expr].return_type, result_type
        )

    def lower_binop(self, result_type: Any, expr: Any, operation: Any) -> Any:
        called = self.fndesc.calltypes[expr]
        if operation in (operator.pow, operator.ipow) or not all(isinstance(kind, _SCALARS) for kind in called.args):
            return super().lower_binop(result_type, expr, operation)
        question = operation, called.args, self.flags.boundscheck, self.flags.nrt
        if question not in _operators:
            function = self.context.typing_context.resolve_value_type(operation)
            chosen = function.get_call_type(self.context.typing_context, called.args, {})
            _operators[question] = function.get_impl_key(chosen), chosen
        operands = [self._cast_var(*each) for each in zip((expr.lhs, expr.rhs), called.args, strict=True)]
        result = self.context.get_function(*_operators[question])(self.builder, operands)
        return self.context.cast(self.builder, result, called.return_type, result_type)

    def lower_call(self, result_type: Any, expr: Any) -> Any:
        function, called = getattr(self.typeof(expr.func.name), "typing_key", None), self.fndesc.calltypes[expr]
        if expr.kws or not (is_written_out(function, called.args) or self.counts_in_ones(expr)):
            return super().lower_call(result_type, expr)
        args = self.fold_call_args(function, called, expr.args, expr.vararg, ())
        if function is range:
            result = self.new_range(called.return_type, args)
        elif function in (min, max):
            comparison = operator.lt if function is min else operator.gt
            result = do_minmax(self.context, self.builder, called.args, args, comparison)
        else:
            result = self.context.cast(self.builder, args[0], called.args[0], called.return_type)
        return self.context.cast(self.builder, result, called.return_type, result_type)


def _read_by(inst: Any) -> list[Any]:
    if not isinstance(inst, ir.Assign):
        return list(inst.list_vars())
    if isinstance(inst.value, ir.Expr):
        return list(inst.value.list_vars())
    return [inst.value] if isinstance(inst.value, ir.Var) else []
