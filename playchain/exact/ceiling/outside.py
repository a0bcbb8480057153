"""Python lets a behavior keep state outside its agent, where no search can follow. This notices when one does."""

import inspect
import random
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from playchain.chain.kind import Kind
from playchain.exact.chances import Refusal
from playchain.native.fingerprint import plain_function

_VALUES = (bool, int, float, str, list, dict, set, bytearray, np.ndarray)
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


class Outside:
    """The module-level and enclosed variables that a kind's behaviors name, as they were at first."""

    def __init__(self, kind: Kind) -> None:
        self._variables = list(_variables([item.function for item in kind.behaviors]))
        self._at_first = [_snapshot(read()) for _, read in self._variables]

    def check(self) -> None:
        for (name, read), first in zip(self._variables, self._at_first, strict=True):
            if _snapshot(read()) == first:
                continue
            if _generator_of(read()):
                raise Refusal("draws random numbers of its own. Only those of me can be listed")
            raise Refusal(f'keeps state in the variable "{name}". Only declared fields can be followed')


def _variables(functions: list[FunctionType]) -> Iterator[tuple[str, Any]]:
    """Each name, with a way to read its present value."""
    for function in functions:
        code, module = function.__code__, function.__globals__
        names = {name for part in (code, *filter(inspect.iscode, code.co_consts)) for name in part.co_names}
        readers: dict[str, Any] = {name: (lambda name=name, module=module: module[name]) for name in names & {*module}}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            readers[name] = lambda cell=cell: cell.cell_contents
        for name, read in sorted(readers.items()):
            value = read()
            if (helper := plain_function(value)) and helper not in functions:
                functions.append(helper)
            elif value is np and "random" in names:
                yield name, lambda: np.random
            elif value is None or isinstance(value, _VALUES) or _generator_of(value):
                yield name, read


def _generator_of(value: Any) -> Any:
    """`value` may be a generator, a method of one, or a module that has a shared one."""
    owner = getattr(value.random if value is random or value is np.random else value, "__self__", value)
    return owner if isinstance(owner, _GENERATORS) else None


def _snapshot(value: Any) -> Any:
    if type(value) is int:  # as most are, such as C and D
        return value
    generator = _generator_of(value)
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return [np.asarray(part).tobytes() for part in generator.get_state()]
    if generator:
        return repr(generator.bit_generator.state)
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)
