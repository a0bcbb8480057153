"""What type an operation gives. numba asks each of its many overloads every time, so the answers are kept."""

from functools import cache
from typing import Any

from numba.core import types, typing

_PLAIN = (types.Number, types.Boolean, types.Array, types.RangeType, types.RangeIteratorType)
_NUMBERS = (types.Integer, types.Float)
_answers: dict[Any, Any] = {}


class _Remembering(typing.Context):
    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        key = getattr(function, "typing_key", function)
        if not kws and is_written_out(key, args):
            given = [types.unliteral(arg) for arg in args]
            whole = given[0] if isinstance(given[0], types.Integer) else types.int64
            return typing.signature(whole if key is int else self.unify_types(*given), *given)
        is_operator = not isinstance(function, types.Type) or key in (bool, len, range)
        if kws or not (is_operator and all(map(_is_plain, args))):
            return super().resolve_function_type(function, args, kws)
        if all(isinstance(arg, _NUMBERS) for arg in args):
            args = tuple(map(types.unliteral, args))
        question = function, *args
        if question not in _answers:
            _answers[question] = super().resolve_function_type(function, args, kws)
        return _answers[question]


@cache
def remembering(context: Any) -> Any:
    """The same context, with its registries as they grow. A program's own use of numba is not affected."""
    view = object.__new__(_Remembering)
    view.__dict__ = vars(context)
    return view


def is_written_out(function: Any, args: Any) -> bool:
    """Is it `int`, `min` or `max` of numbers? numba would compile a function of its own for each list of types."""
    if function is int:
        return len(args) == 1 and isinstance(args[0], (*_NUMBERS, types.Boolean))
    return function in (min, max) and len(args) > 1 and all(isinstance(arg, _NUMBERS) for arg in args)


def _is_plain(kind: Any) -> bool:
    if isinstance(kind, types.BaseAnonymousTuple):
        return all(map(_is_plain, kind))
    return isinstance(kind, _PLAIN) and kind.is_precise()
