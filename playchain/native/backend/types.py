"""Our values in numba's type system."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import errors, types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import models, register_model

from playchain.native.calls import Spec, TupleOf
from playchain.native.fingerprint import fingerprint
from playchain.native.structs import ArrayOf, Choice, Layout, Member

INT = ir.IntType(64)
SCALARS: dict[Any, Any] = {int: types.int64, float: types.float64, bool: types.boolean}


class Refusal(errors.NumbaError):
    """Our own reason not to compile. numba passes it on, where it would retry after a TypingError."""


class StructType(types.Type):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(f"{layout.name}#{fingerprint(layout)[:12]}")


class LayoutType(types.Dummy):
    def __init__(self, layout: Layout) -> None:
        self.struct = StructType(layout)
        super().__init__(f"layout of {self.struct}")


class ChoiceType(types.Type):
    def __init__(self, choice: Choice) -> None:
        self.words = choice.words
        super().__init__(f"choice of {choice.words}")


class Callee(types.Callable):
    """Something called that we lower ourselves. At run time it is a pointer: a method's record, or nothing."""

    def lower(self, lowering: Any, call_signature: Any, receiver: Any, args: list[Any]) -> Any:
        raise NotImplementedError

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, sig: Any) -> Any:
        return self


class Constant:
    """Stands in numba's IR for a global that we give the type of."""

    def __init__(self, numba_type: Any) -> None:
        self._numba_type_ = numba_type


for opaque in (StructType, LayoutType, Callee):
    register_model(opaque)(models.OpaqueModel)


@register_model(ChoiceType)
class ChoiceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, choice_type: Any) -> None:
        super().__init__(manager, choice_type, INT)


def numba_type(spec: Spec | Choice, writable: bool = True) -> Any:
    if isinstance(spec, ArrayOf):
        return types.Array(from_dtype(np.dtype(spec.dtype)), spec.ndim, "C", readonly=not writable)
    if isinstance(spec, TupleOf):
        return types.BaseTuple.from_types([numba_type(item) for item in spec.items], spec.type)
    if isinstance(spec, Choice):
        return ChoiceType(spec)
    return StructType(spec) if isinstance(spec, Layout) else SCALARS[spec]


def member_type(member: Member) -> Any:
    return numba_type(member.type, member.writable)


@infer_getattr
class StructAttributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        from playchain.native.backend.callees import Helper, getter_of

        layout = struct.layout
        if name in layout.members:
            return member_type(layout.members[name])
        owner = layout.owner_of(name)
        if owner is None:
            raise Refusal(layout.no_such(name))
        if name in owner.methods:
            return Helper(owner.methods[name], StructType(owner), layout.words)
        return getter_of(owner, name).get_call_type(self.context, (), {}).return_type


@infer_global(float)
class FloatOfTruth(AbstractTemplate):
    """numba lacks `float(a == b)`."""

    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.float64, types.boolean) if args == (types.boolean,) else None


@lower_builtin(float, types.Boolean)
def _float_of_truth(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return context.cast(builder, args[0], types.boolean, types.float64)


def _compare_choices_with(comparison: Any, predicate: str) -> None:
    @infer_global(comparison)
    class CompareChoice(AbstractTemplate):
        prefer_literal = True

        def generic(self, args: Any, kws: Any) -> Any:
            if isinstance(args[0], ChoiceType) and isinstance(args[1], types.StringLiteral):
                return signature(types.boolean, *args)
            return None

    @lower_builtin(comparison, ChoiceType, types.StringLiteral)
    def compare(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        words, word = sig.args[0].words, sig.args[1].literal_value
        return builder.icmp_signed(predicate, args[0], INT(words.index(word) if word in words else -1))


_compare_choices_with(operator.eq, "==")
_compare_choices_with(operator.ne, "!=")
