"""A hash of all that goes into a compiled function: its code, and whatever that code refers to."""

import enum
import hashlib
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from playchain.native.structs import ArrayOf, Choice, Layout, Member

_PACKAGE = str(Path(__file__).parent.parent)
_LIBRARIES = (*{sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib")}, "<frozen")
_BY_TEXT = (type(None), bool, int, float, complex, str, bytes, enum.Enum, np.generic, np.dtype, ArrayOf, Choice, Member)


def is_own_file(file: str) -> bool:
    """Is this playchain's or the user's code, rather than a library's?"""
    return file.startswith(_PACKAGE) or not (file.startswith(_LIBRARIES) or "site-packages" in file)


def plain_function(value: Any) -> FunctionType | None:
    """The function to compile for a value that is called: ours or the user's, also from behind a decorator."""
    if callable(value) and not isinstance(value, type):
        value = getattr(value, "py_func", value)
    return value if isinstance(value, FunctionType) and is_own_file(value.__code__.co_filename) else None


def is_own_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and is_own_file(getattr(value, "__file__", None) or "<frozen")


def names_used(function: FunctionType) -> set[str]:
    """The global and attribute names in a function and in the helpers that it can call."""
    names: set[str] = set()
    reached = [function]
    for current in reached:
        own = set(_names_in(current.__code__))
        names |= own
        values = [current.__globals__.get(name) for name in own] + _enclosed(current)
        values += [vars(module).get(name) for module in values if is_own_module(module) for name in own]
        reached += [found for found in dict.fromkeys(map(plain_function, values)) if found and found not in reached]
    return names


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(repr(list(_facts(values, {}, ()))).encode()).hexdigest()[:32]


def _facts(value: Any, seen: dict[Any, int], names: tuple[str, ...]) -> Iterator[Any]:
    """`names` are those that the enclosing function uses: only these attributes of a module can matter."""
    if isinstance(value, _BY_TEXT):
        yield repr(value)
    elif isinstance(value, tuple | list):
        yield type(value).__name__, getattr(value, "_fields", None), len(value)
        for item in value:
            yield from _facts(item, seen, names)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_linetable, value.co_exceptiontable
        yield value.co_argcount, value.co_kwonlyargcount, value.co_flags
        yield from _facts(value.co_consts, seen, names)
    elif (key := (id(value), names if isinstance(value, ModuleType) else None)) in seen:
        yield "again", seen[key]
    else:
        seen[key] = len(seen)
        yield from _object_facts(value, seen, names)


def _object_facts(value: Any, seen: dict[Any, int], names: tuple[str, ...]) -> Iterator[Any]:
    if function := plain_function(value):
        yield from _function_facts(function, seen)
    elif is_own_module(value):
        yield from _facts([(name, vars(value)[name]) for name in names if name in vars(value)], seen, names)
    elif isinstance(value, Layout):
        yield _layout_fingerprint(value)
    else:
        named = value if hasattr(value, "__name__") else type(value)
        yield getattr(named, "__module__", None), named.__name__
        if isinstance(value, enum.EnumType):
            yield repr(list(value))
        elif isinstance(value, type):
            yield getattr(value, "_fields", None), repr(getattr(value, "_field_defaults", None))


@lru_cache(maxsize=256)
def _layout_fingerprint(layout: Layout) -> str:
    parts = (layout.members, layout.methods, layout.properties, layout.words)
    return fingerprint(layout.name, layout.base, [list(part.items()) for part in parts])


def _function_facts(function: FunctionType, seen: dict[Any, int]) -> Iterator[Any]:
    yield function.__name__, sorted(mark for mark, value in vars(function).items() if value is True)
    if getattr(function, "primitive", False):
        return
    names = tuple(dict.fromkeys(_names_in(function.__code__)))
    referred = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    defaults = (function.__defaults__, list((function.__kwdefaults__ or {}).items()))
    yield from _facts((function.__code__, referred, _enclosed(function), defaults), seen, names)


def _enclosed(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            values.append(cell.cell_contents)
    return values


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
