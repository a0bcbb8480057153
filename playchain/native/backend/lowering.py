"""From numba's typed IR to LLVM, for records and for calls between plain functions."""

from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import cgutils, ir, types
from numba.core.typing.templates import signature

from playchain.native.backend.brief import BriefLower
from playchain.native.backend.callees import getter_of
from playchain.native.backend.frames import PYTHON_ERROR, Frame
from playchain.native.backend.memory import ITEMS, Memory
from playchain.native.backend.tuples import TupleAt, load_member
from playchain.native.backend.types import INT, Callee, Constant, Refusal, StructType, member_type
from playchain.native.backend.units import Unit, current_job
from playchain.native.structs import WORD, ArrayOf, Choice

LINE_MEMBER = "_line"
_PYTHONS_DEPTH = 1000


class Lowering(Memory, BriefLower):
    def init(self) -> None:
        super().init()
        self.context.make_constant_array = self._make_constant_array

    @property
    def frame(self) -> Frame:
        return Frame(self, self.function.args[1])

    def setup_function(self, descriptor: Any) -> None:
        super().setup_function(descriptor)
        place = 2
        for kind in descriptor.argtypes:
            if isinstance(kind, TupleAt):  # so that its members may be loaded ahead of a loop
                self.function.args[place].attributes.dereferenceable = kind.size
                self.function.args[place].attributes.align = WORD
            place += len(self.context.get_arg_packer([kind]).argument_types)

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
        if self.library.watched and isinstance(inst, ir.Jump | ir.Branch):
            here = next(label for label, block in self.blocks.items() if block is self._cur_ir_block)
            if min(inst.get_targets()) <= here:
                self.frame.count_turn(self._stop_if)
        self.emit(inst)
        if not isinstance(inst, ir.Return):
            self._note_line_on_failure([first_block, *self.function.blocks[blocks_before:]])

    def emit(self, inst: Any) -> Any:
        if isinstance(inst, ir.SetAttr) and isinstance(self.typeof(inst.target.name), StructType):
            return self._set_member(inst)
        if isinstance(inst, ir.SetItem | ir.StaticSetItem) and self._is_number(inst.value):
            index = inst.index if isinstance(inst, ir.SetItem) else inst.index_var
            if (pointer := self._item_pointer(inst.target, index)) is not None:
                item_type = self.typeof(inst.target.name).dtype
                return self.store(self._as(inst.value, item_type), item_type, pointer, ITEMS)
        return super().lower_inst(inst)

    def lower_expr(self, result_type: Any, expr: Any) -> Any:
        if expr.op == "getattr" and isinstance(self.typeof(expr.value.name), StructType):
            return self._get_attribute(result_type, expr)
        if expr.op == "getattr" and isinstance(held := self.typeof(expr.value.name), TupleAt):
            member = load_member(self, held, expr.attr, self.loadvar(expr.value.name))
            return self.context.cast(self.builder, member, held.types[expr.attr], result_type)
        if expr.op in ("getitem", "static_getitem"):
            index = expr.index if expr.op == "getitem" else expr.index_var
            if (pointer := self._item_pointer(expr.value, index)) is not None:
                item_type = self.typeof(expr.value.name).dtype
                return self.context.cast(self.builder, self.load(item_type, pointer, ITEMS), item_type, result_type)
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
        if unit.watched:
            return self._call_within_frame(unit, args)
        function_type = self.call_conv.get_function_type(unit.return_type, unit.arg_types)
        function = cgutils.get_or_insert_function(self.module, function_type, unit.symbol)
        return self.call_function(function, unit.return_type, unit.arg_types, args)

    def call_function(self, function: Any, return_type: Any, arg_types: Any, args: list[Any]) -> Any:
        status, result = self.call_conv.call_function(self.builder, function, return_type, arg_types, args)
        with cgutils.if_unlikely(self.builder, status.is_error):
            self.call_conv.return_status_propagate(self.builder, status)
        return result

    def _call_within_frame(self, unit: Unit, args: list[Any]) -> Any:
        builder = self.builder
        if unit.recursive:
            self.frame.count_turn(self._stop_if)
            with cgutils.if_unlikely(builder, builder.icmp_signed(">", self.frame.add_depth(1), INT(_PYTHONS_DEPTH))):
                self.call_conv.return_user_exc(builder, RecursionError, ("maximum recursion depth exceeded",))
        status, result = self.frame.call(unit, args)
        if unit.recursive:
            self.frame.add_depth(-1)
        self.frame.pass_on(status)
        return result

    def _stop_if(self, condition: Any) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.builder.ret(PYTHON_ERROR)

    def _make_constant_array(self, builder: Any, kind: Any, array: Any) -> Any:
        if builder is self.builder and array.ndim:
            return self.constant_array(kind, array)
        return type(self.context).make_constant_array(self.context, builder, kind, array)

    def fit_member(self, name: str, value: Any, given: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, value, given, wanted)

    def place_in(self, index: Any, length: Any) -> Any:
        if isinstance(index, llvm_ir.Constant) and isinstance(index.constant, int):
            return self.builder.add(index, length) if index.constant < 0 else index
        if not current_job().from_the_end:
            return index
        from_the_end = self.builder.add(index, length)
        return self.builder.select(self.builder.icmp_signed("<", index, INT(0)), from_the_end, index)

    def _item_pointer(self, array: Any, index: Any) -> Any:
        """Where one number of an array is, or None for other indexing."""
        array_type, index_type = self.typeof(array.name), index and self.typeof(index.name)
        parts = list(index_type) if isinstance(index_type, types.BaseTuple) else [index_type]
        if not (isinstance(array_type, types.Array) and isinstance(array_type.dtype, types.Number | types.Boolean)):
            return None
        if len(parts) != array_type.ndim or not all(isinstance(part, types.Integer) and part.signed for part in parts):
            return None
        builder, given = self.builder, self.loadvar(index.name)
        values = cgutils.unpack_tuple(builder, given) if isinstance(index_type, types.BaseTuple) else [given]
        whole, position = self.loadvar(array.name), self.context.data_model_manager[array_type].get_field_position
        shape = [builder.extract_value(whole, [position("shape"), axis]) for axis in range(array_type.ndim)]
        places = [
            self.place_in(self.context.cast(builder, value, part, types.int64), length)
            for value, part, length in zip(values, parts, shape, strict=True)
        ]
        data, layout = builder.extract_value(whole, position("data")), array_type.layout
        if layout in "CF" and len(places) == 1:
            return builder.gep(data, places)
        strides = (
            () if layout in "CF" else cgutils.unpack_tuple(builder, builder.extract_value(whole, position("strides")))
        )
        return cgutils.get_item_pointer2(self.context, builder, data, shape, strides, layout, places)

    def _is_number(self, variable: Any) -> bool:
        return isinstance(self.typeof(variable.name), types.Integer | types.Float | types.Boolean)

    def _as(self, variable: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), wanted)

    def _get_attribute(self, result_type: Any, expr: Any) -> Any:
        layout, struct = self.typeof(expr.value.name).layout, self.loadvar(expr.value.name)
        if expr.attr not in layout.members:
            owner = layout.owner_of(expr.attr)
            if expr.attr in owner.methods:
                return struct
            return getter_of(owner, expr.attr).lower(self, signature(result_type), struct, [])
        stored = member_type(layout.members[expr.attr])
        return self.context.cast(self.builder, self.load_member(layout, expr.attr, struct), stored, result_type)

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
        pointer = self.pointer(struct, layout.offsets[inst.attr], self.context.get_data_type(stored))
        self.store(value, stored, pointer, layout.region(layout.offsets[inst.attr]))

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
                self.builder.store(line, self.pointer(self.fnargs[0], offset, INT))
        self.builder.position_at_end(current)
