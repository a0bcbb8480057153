"""Arithmetic that gives Python's answer or fails, where numba alone would silently give another."""

import math
import operator
from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import cgutils, ir, types

from playchain.native.backend.callees import Helper
from playchain.native.backend.lowering import Lowering
from playchain.native.backend.types import INT
from playchain.native.structs import OVERFLOW, not_whole

_FLOAT = llvm_ir.DoubleType()
_WITH_OVERFLOW = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_ROUNDINGS = (int, round, math.floor, math.ceil, math.trunc)
_SMALLEST = -(1 << 63)


def _whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("a whole number to a negative power does not compile: write the base as a float")
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


class CheckedLowering(Lowering):
    def emit(self, inst: Any) -> Any:
        if isinstance(inst, ir.SetItem | ir.StaticSetItem):
            self._check_item(self.typeof(inst.target.name), inst.value)
        return super().emit(inst)

    def lower_expr(self, result_type: Any, expr: Any) -> Any:
        if expr.op == "unary" and expr.fn is operator.neg:
            self._check_negation(expr.value)
        if expr.op in ("binop", "inplace_binop"):
            operation = expr.fn if expr.op == "binop" else expr.immutable_fn
            natural = self.fndesc.calltypes[expr].return_type
            if natural in (types.int64, types.float64):
                result = self._arithmetic(operation, natural, expr.lhs, expr.rhs)
                if result is not None:
                    return self.context.cast(self.builder, result, natural, result_type)
        return super().lower_expr(result_type, expr)

    def lower_call(self, result_type: Any, expr: Any) -> Any:
        function = getattr(self.typeof(expr.func.name), "typing_key", None)
        if len(expr.args) == 2 and function in (pow, math.pow):
            natural = self.fndesc.calltypes[expr].return_type
            if (result := self._arithmetic(operator.pow, natural, *expr.args)) is not None:
                return self.context.cast(self.builder, result, natural, result_type)
        if len(expr.args) != 1 or not self._is_number(expr.args[0]):
            return super().lower_call(result_type, expr)
        if function is abs:
            self._check_negation(expr.args[0])
        if function in _ROUNDINGS and isinstance(self.typeof(expr.args[0].name), types.Float):
            self._check_range(self._as(expr.args[0], types.float64))
        result = super().lower_call(result_type, expr)
        if getattr(function, "__module__", None) == "math" and result_type == types.float64:
            self._check_finite(result, [self._as(expr.args[0], types.float64)])
        return result

    def fit_member(self, name: str, value: Any, given: Any, wanted: Any) -> Any:
        if wanted == types.int64 and isinstance(given, types.Float):
            number = self.context.cast(self.builder, value, given, types.float64)
            remainder = self.builder.frem(number, _FLOAT(1))
            self._fail_if(self.builder.fcmp_unordered("!=", remainder, _FLOAT(0)), TypeError, not_whole(name))
            self._check_range(number)
        return super().fit_member(name, value, given, wanted)

    def _arithmetic(self, operation: Any, natural: Any, left: Any, right: Any) -> Any:
        """The checked result, or None to leave the operation to numba."""
        if not (self._is_number(left) and self._is_number(right)):
            return None
        first, second = self._as(left, natural), self._as(right, natural)
        if natural == types.float64:
            return self._float_power(first, second) if operation is operator.pow else None
        builder = self.builder
        if operation in _WITH_OVERFLOW:
            pair = getattr(builder, f"{_WITH_OVERFLOW[operation]}_with_overflow")(first, second)
            self._fail_if(builder.extract_value(pair, 1), OverflowError, OVERFLOW)
            return builder.extract_value(pair, 0)
        if operation is operator.pow:
            power = Helper(_whole_power)
            return power.lower(self, power.get_call_type(None, (natural, natural), {}), None, [first, second])
        if operation in (operator.lshift, operator.rshift):
            return self._shift(operation, first, second)
        if operation is operator.mod:
            return self._remainder(first, second)
        if operation is operator.floordiv:
            extreme = builder.icmp_signed("==", first, INT(_SMALLEST))
            self._fail_if(builder.and_(extreme, builder.icmp_signed("==", second, INT(-1))), OverflowError, OVERFLOW)
        return None

    def _remainder(self, value: Any, divisor: Any) -> Any:
        """Division is slow, and the number of states or of moves is often a power of two."""
        builder, straight = self.builder, self.builder.block
        mask = builder.sub(divisor, INT(1))
        masked = builder.and_(value, mask)
        spare_bits = builder.or_(builder.and_(divisor, mask), builder.ashr(builder.or_(divisor, mask), INT(63)))
        with builder.if_then(builder.icmp_signed("!=", spare_bits, INT(0))):
            divide = self.context.get_function(operator.mod, types.int64(types.int64, types.int64))
            divided, after_dividing = divide(builder, [value, divisor]), builder.block
        result = builder.phi(INT)
        result.add_incoming(masked, straight)
        result.add_incoming(divided, after_dividing)
        return result

    def _shift(self, operation: Any, value: Any, places: Any) -> Any:
        builder = self.builder
        self._fail_if(builder.icmp_signed("<", places, INT(0)), ValueError, "negative shift count")
        too_far = builder.icmp_signed(">", places, INT(63))
        places = builder.select(too_far, INT(63), places)
        if operation is operator.rshift:
            return builder.ashr(value, places)
        shifted = builder.select(too_far, INT(0), builder.shl(value, places))
        self._fail_if(builder.icmp_signed("!=", builder.ashr(shifted, places), value), OverflowError, OVERFLOW)
        return shifted

    def _float_power(self, base: Any, exponent: Any) -> Any:
        # Python calls the C library's pow. numba multiplies and LLVM simplifies, and both round differently.
        power = cgutils.get_or_insert_function(self.module, llvm_ir.FunctionType(_FLOAT, [_FLOAT, _FLOAT]), "pow")
        power.attributes.add("nobuiltin")
        result = self.builder.call(power, [base, exponent])
        self._check_finite(result, [base, exponent])
        return result

    def place_in(self, index: Any, length: Any) -> Any:
        """One comparison an index, where numba takes seven."""
        builder, straight = self.builder, self.builder.block
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
            from_the_end = builder.add(index, length)
            self._fail_if(builder.icmp_unsigned(">=", from_the_end, length), IndexError, "index is out of bounds")
            wrapped = builder.block
        place = builder.phi(INT)
        place.add_incoming(index, straight)
        place.add_incoming(from_the_end, wrapped)
        return place

    def _check_item(self, array: Any, value: Any) -> None:
        if isinstance(array, types.Array) and isinstance(array.dtype, types.Integer) and self._is_number(value):
            if isinstance(self.typeof(value.name), types.Float):
                self._check_range(self._as(value, types.float64))
            if array.dtype.bitwidth < 64:
                whole = self._as(value, types.int64)
                stored = self.context.cast(self.builder, whole, types.int64, array.dtype)
                restored = self.context.cast(self.builder, stored, array.dtype, types.int64)
                self._fail_if(
                    self.builder.icmp_signed("!=", whole, restored), OverflowError, f"too large for {array.dtype}"
                )

    def _check_negation(self, value: Any) -> None:
        if self.typeof(value.name) == types.int64:
            extreme = self.builder.icmp_signed("==", self.loadvar(value.name), INT(_SMALLEST))
            self._fail_if(extreme, OverflowError, OVERFLOW)

    def _check_range(self, number: Any) -> None:
        self._fail_if(self.builder.fcmp_unordered("uno", number, number), ValueError, "cannot convert NaN to integer")
        too_small = self.builder.fcmp_ordered("<", number, _FLOAT(_SMALLEST))
        too_large = self.builder.fcmp_ordered(">=", number, _FLOAT(-_SMALLEST))
        self._fail_if(self.builder.or_(too_small, too_large), OverflowError, OVERFLOW)

    def _check_finite(self, result: Any, args: list[Any]) -> None:
        failed = self.builder.not_(self._is_finite(result))
        for arg in args:
            failed = self.builder.and_(failed, self._is_finite(arg))
        self._fail_if(failed, ValueError, "math domain or range error")

    def _is_finite(self, number: Any) -> Any:
        return self.builder.fcmp_ordered("==", self.builder.fsub(number, number), _FLOAT(0))

    def _fail_if(self, condition: Any, error: type[Exception], message: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.call_conv.return_user_exc(self.builder, error, (message,))
