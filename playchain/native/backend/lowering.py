"""From numba's typed IR to LLVM, for records and for calls between plain functions."""

from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import cgutils, ir, lowering, types
from numba.core.typing.templates import signature
from numba.np.arrayobj import populate_array

from playchain.native.backend.callees import getter_of
from playchain.native.backend.types import INT, Callee, Constant, Refusal, StructType, member_type
from playchain.native.backend.units import Unit
from playchain.native.structs import WORD, ArrayOf, Choice

LINE_MEMBER = "_line"


class Lowering(lowering.Lower):
    def emit_environment_object(self) -> None:
        """Code with no Python objects reads no environment, but numba's exceptions check that there is one."""
        environment = self.context.declare_env_global(self.module, self.context.get_env_name(self.fndesc))
        environment.linkage = "internal"
        environment.initializer = INT(WORD).inttoptr(environment.type.pointee)

    def lower_dynamic_raise(self, inst: Any) -> None:
        given = [self.typeof(arg.name) for arg in inst.exc_args if isinstance(arg, ir.Var)]
        if not all(isinstance(kind, types.Number | types.Boolean | types.UnicodeType) for kind in given):
            raise Refusal("it raises an exception with something other than numbers and text", loc=inst.loc)
        super().lower_dynamic_raise(inst)

    def lower_assign(self, result_type: Any, inst: Any) -> Any:
        if isinstance(inst.value, ir.Global) and isinstance(inst.value.value, Constant):
            return self.context.get_dummy_value()
        return super().lower_assign(result_type, inst)

    def lower_inst(self, inst: Any) -> None:
        blocks_before = len(self.function.blocks)
        first_block = self.builder.block
        self.emit(inst)
        if not isinstance(inst, ir.Return):
            self._note_line_on_failure([first_block, *self.function.blocks[blocks_before:]])

    def emit(self, inst: Any) -> Any:
        if isinstance(inst, ir.SetAttr) and isinstance(self.typeof(inst.target.name), StructType):
            return self._set_member(inst)
        return super().lower_inst(inst)

    def lower_expr(self, result_type: Any, expr: Any) -> Any:
        if expr.op == "getattr" and isinstance(self.typeof(expr.value.name), StructType):
            return self._get_attribute(result_type, expr)
        return super().lower_expr(result_type, expr)

    def lower_call(self, result_type: Any, expr: Any) -> Any:
        callee = self.typeof(expr.func.name)
        if not isinstance(callee, Callee):
            return super().lower_call(result_type, expr)
        call_signature = self.fndesc.calltypes[expr]
        args = self.fold_call_args(callee, call_signature, expr.args, expr.vararg, expr.kws)
        result = callee.lower(self, call_signature, self.loadvar(expr.func.name), list(args))
        return self.context.cast(self.builder, result, call_signature.return_type, result_type)

    def call_unit(self, unit: Unit, args: list[Any]) -> Any:
        self.library.callees.append(unit)
        function_type = self.call_conv.get_function_type(unit.return_type, unit.arg_types)
        function = cgutils.get_or_insert_function(self.module, function_type, unit.symbol)
        return self.call_function(function, unit.return_type, unit.arg_types, args)

    def call_function(self, function: Any, return_type: Any, arg_types: Any, args: list[Any]) -> Any:
        status, result = self.call_conv.call_function(self.builder, function, return_type, arg_types, args)
        with cgutils.if_unlikely(self.builder, status.is_error):
            self.call_conv.return_status_propagate(self.builder, status)
        return result

    def array_over(self, array_type: Any, data: Any, shape: list[Any]) -> Any:
        """An array that owns nothing, and so needs no reference counting."""
        array = self.context.make_array(array_type)(self.context, self.builder)
        item_size = INT(self.context.get_abi_sizeof(self.context.get_data_type(array_type.dtype)))
        strides = [item_size]
        for length in reversed(shape[1:]):
            strides.insert(0, self.builder.mul(strides[0], length))
        populate_array(array, self.builder.bitcast(data, array.data.type), shape, strides, item_size, None)
        return array._getvalue()

    def fit_member(self, name: str, value: Any, given: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, value, given, wanted)

    def _pointer(self, struct: Any, offset: int, pointee: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(struct, [INT(offset)], inbounds=True), pointee.as_pointer())

    def _get_attribute(self, result_type: Any, expr: Any) -> Any:
        layout, struct = self.typeof(expr.value.name).layout, self.loadvar(expr.value.name)
        if expr.attr not in layout.members:
            owner = layout.owner_of(expr.attr)
            if expr.attr in owner.methods:
                return struct
            return getter_of(owner, expr.attr).lower(self, signature(result_type), struct, [])
        member, offset = layout.members[expr.attr], layout.offsets[expr.attr]
        stored = member_type(member)
        if isinstance(member.type, ArrayOf):
            places = range(offset, offset + member.size, WORD)
            distance, *shape = (self.builder.load(self._pointer(struct, place, INT)) for place in places)
            value = self.array_over(stored, self.builder.gep(struct, [distance]), shape)
        else:
            pointer = self._pointer(struct, offset, self.context.get_data_type(stored))
            value = self.context.unpack_value(self.builder, stored, pointer)
        return self.context.cast(self.builder, value, stored, result_type)

    def _set_member(self, inst: Any) -> None:
        layout = self.typeof(inst.target.name).layout
        member, given = layout.members.get(inst.attr), self.typeof(inst.value.name)
        if member is None or not member.writable or isinstance(member.type, ArrayOf | Choice):
            raise Refusal(layout.not_writable(inst.attr), loc=inst.loc)
        if not isinstance(given, types.Integer | types.Float | types.Boolean):
            raise Refusal(f"{layout.name}.{inst.attr} holds a number, and may be given something else", loc=inst.loc)
        stored = member_type(member)
        value = self.fit_member(inst.attr, self.loadvar(inst.value.name), given, stored)
        struct = self.loadvar(inst.target.name)
        pointer = self._pointer(struct, layout.offsets[inst.attr], self.context.get_data_type(stored))
        self.context.pack_value(self.builder, stored, value, pointer)

    def _note_line_on_failure(self, blocks: list[Any]) -> None:
        """A function marked `reports_lines` tells its record where it failed. That costs nothing until it does."""
        function = self.func_ir.func_id.func
        if not getattr(function, "reports_lines", False):
            return
        offset = self.fndesc.argtypes[0].layout.offsets[LINE_MEMBER]
        current = self.builder.block
        for block in blocks:
            if isinstance(block.terminator, llvm_ir.Ret):
                self.builder.position_before(block.terminator)
                line = INT(self.loc.line - function.__code__.co_firstlineno)
                self.builder.store(line, self._pointer(self.fnargs[0], offset, INT))
        self.builder.position_at_end(current)
