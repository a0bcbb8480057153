"""Records in raw memory, read and written alike by Python and by compiled code."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from playchain.errors import suggest
from playchain.native.arrays import array_at

WORD = 8
OVERFLOW = "a whole number went past 64 bits"


@dataclass(frozen=True)
class Choice:
    """One of a few words. It is stored as a number, and compares with its word."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class ArrayOf:
    """An array, stored as its distance from the record and then its shape.

    A shape is thus data that never recompiles, and a record followed by its arrays can be moved as bytes.
    """

    dtype: str
    ndim: int = 1


MemberType = type | Choice | ArrayOf


@dataclass(frozen=True)
class Member:
    type: MemberType
    writable: bool = True

    @property
    def size(self) -> int:
        return WORD * (1 + self.type.ndim) if isinstance(self.type, ArrayOf) else WORD


class Layout:
    """The members, methods and properties of one type of record. Methods and properties are compiled on use."""

    def __init__(
        self,
        name: str,
        members: Mapping[str, Member | MemberType],
        *,
        base: "Layout | None" = None,
        methods: Mapping[str, Callable[..., Any]] | None = None,
        properties: Mapping[str, Callable[..., Any]] | None = None,
        words: Mapping[str, int] | None = None,
        guarded: bool = False,
    ) -> None:
        """`words` are numbers that stand for text passed to a method. A `guarded` record checks each write."""
        self.name, self.base, self.guarded = name, base, guarded
        self.methods, self.properties, self.words = dict(methods or {}), dict(properties or {}), dict(words or {})
        self.members: dict[str, Member] = dict(base.members) if base else {}
        self.members |= {key: item if isinstance(item, Member) else Member(item) for key, item in members.items()}
        self.offsets: dict[str, int] = {}
        self.size = 0
        for key, member in self.members.items():
            self.offsets[key] = self.size
            self.size += member.size

    def at(self, address: int) -> "Struct":
        return self._python_class.from_address(address)

    def new(self, **values: Any) -> "Struct":
        """A zeroed record that owns its memory."""
        struct = self._python_class()
        for key, value in values.items():
            struct._put(key, value)
        return struct

    def region(self, offset: int) -> str:
        """What compiled code calls one word, in all records of this layout's family. No two regions overlap."""
        return self.base.region(offset) if self.base else f"{self.name} {offset}"

    def owner_of(self, attribute: str) -> "Layout | None":
        """The layout, this one or a base, that defines a method or property."""
        if attribute in self.methods or attribute in self.properties:
            return self
        return self.base.owner_of(attribute) if self.base else None

    def public_names(self) -> list[str]:
        inherited = self.base.public_names() if self.base else []
        return [key for key in (*inherited, *self.members, *self.methods, *self.properties) if key[0] != "_"]

    def no_such(self, attribute: str) -> str:
        return f'{self.name} has no "{attribute}": declare it first.{suggest(attribute, set(self.public_names()))}'

    def not_writable(self, attribute: str) -> str:
        if attribute not in self.members and not self.owner_of(attribute):
            return self.no_such(attribute)
        if attribute in self.members and self.members[attribute].writable:
            return f"{self.name}.{attribute} is an array: set its items, as in {self.name}.{attribute}[:] = 0"
        return f"{self.name}.{attribute} is read-only"

    @cached_property
    def _python_class(self) -> "type[Struct]":
        namespace: dict[str, Any] = {"_layout": self, "_fields_": [], "_stores": {}}
        lineage = [self]
        while lineage[0].base:
            lineage.insert(0, lineage[0].base)
        for layout in lineage:
            namespace |= {key: _taking_words(method, self) for key, method in layout.methods.items()}
            namespace |= {key: property(getter) for key, getter in layout.properties.items()}
        for key, member in self.members.items():
            namespace["_fields_"] += _c_fields(key, member)
            if isinstance(member.type, ArrayOf):
                namespace[key] = _array_view(key, member.type, member.writable)
            elif isinstance(member.type, Choice):
                namespace[key] = _word_view(key, member.type)
        cls: Any = type(self.name, (Struct,), namespace)
        for key, member in self.members.items():
            if not isinstance(member.type, ArrayOf):
                cls._stores[key] = _store(cls, key, member)
        if self.guarded:
            cls.__setattr__ = _guard(cls, self)
        return cls


class Struct(ctypes.Structure):
    """A record as Python sees it. Its own helpers begin with an underscore, to leave all other names free."""

    _layout: Layout
    _stores: dict[str, Callable[[Any, Any], None]]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    @property
    def _address(self) -> int:
        return ctypes.addressof(self)

    def _put(self, name: str, value: Any) -> None:
        """Set any member, read-only ones too. An array member is pointed at `value`, not given a copy."""
        if name in self._stores:
            self._stores[name](self, value)
        else:
            self._point(name, value.ctypes.data, value.shape)
            vars(self)[f"_owner_of_{name}"] = value

    def _point(self, name: str, address: int, shape: tuple[int, ...]) -> None:
        getattr(self, f"_raw_{name}")[:] = (address - self._address, *shape)
        vars(self).pop(name, None)


def _guard(cls: Any, layout: Layout) -> Callable[[Any, str, Any], None]:
    """The `__setattr__` of a guarded record. It runs on every write by a behavior, so the usual case comes first."""
    stores = {name: store for name, store in cls._stores.items() if layout.members[name].writable}
    # For a small whole number, which needs no check.
    whole = [name for name in stores if layout.members[name].type is int]
    direct = stores | {name: getattr(cls, name).__set__ for name in whole}
    arrays = {name for name, member in layout.members.items() if member.writable and name not in stores}

    def set_member(struct: Any, name: str, value: Any) -> None:
        try:
            put = (direct if type(value) is int and -0x3FFFFFFF < value < 0x3FFFFFFF else stores)[name]
        except KeyError:
            if name in arrays and _is_same_view(getattr(struct, name), value):  # as after `me.weights *= 0.9`
                return
            raise AttributeError(layout.not_writable(name)) from None
        put(struct, value)

    return set_member


def _is_same_view(array: np.ndarray, value: Any) -> bool:
    return isinstance(value, np.ndarray) and array.__array_interface__ == value.__array_interface__


def not_whole(name: str) -> str:
    return f'"{name}" holds whole numbers, and was given a fraction. Declare it with a float, such as 0.0'


def _c_fields(name: str, member: Member) -> list[tuple[str, Any]]:
    if isinstance(member.type, ArrayOf):
        return [(f"_raw_{name}", ctypes.c_int64 * (1 + member.type.ndim))]
    if isinstance(member.type, Choice):
        return [(f"_raw_{name}", ctypes.c_int64)]
    if member.type is bool:
        return [(name, ctypes.c_bool), (f"_padding_{name}", ctypes.c_char * (WORD - 1))]
    return [(name, ctypes.c_double if member.type is float else ctypes.c_int64)]


def _array_view(name: str, array: ArrayOf, writable: bool) -> Any:
    def view(struct: Struct) -> np.ndarray:
        distance, *shape = getattr(struct, f"_raw_{name}")
        return array_at(struct._address + distance, array.dtype, tuple(shape), writable)

    return cached_property(view)


def _word_view(name: str, choice: Choice) -> property:
    words, raw = choice.words, f"_raw_{name}"
    return property(lambda struct: words[getattr(struct, raw)])


def _store(cls: type, name: str, member: Member) -> Callable[[Any, Any], None]:
    if isinstance(member.type, Choice):
        words, put_number = member.type.words, getattr(cls, f"_raw_{name}").__set__
        return lambda struct, word: put_number(struct, words.index(word))
    put: Callable[[Any, Any], None] = getattr(cls, name).__set__
    if member.type is not int:
        return put

    def put_whole(struct: Struct, value: Any) -> None:
        if type(value) is not int:
            value = _whole(name, value)
        if not -0x8000000000000000 <= value <= 0x7FFFFFFFFFFFFFFF:
            raise OverflowError(OVERFLOW)
        put(struct, value)

    return put_whole


def _whole(name: str, value: Any) -> int:
    if isinstance(value, float | np.floating):
        if not float(value).is_integer():
            raise TypeError(not_whole(name))
    elif not isinstance(value, int | np.integer | np.bool_):
        raise TypeError(f'"{name}" holds whole numbers, and was given {value!r}')
    return int(value)


def unknown_word(word: str) -> str:
    return f'"{word}" is neither in this agent\'s chain nor listed in attaches='


def _taking_words(method: Callable[..., Any], layout: Layout) -> Callable[..., Any]:
    if not getattr(method, "takes_words", False):
        return method

    def number(word: str | None) -> int:
        if word is not None and word not in layout.words:
            raise ValueError(unknown_word(word))
        return layout.words[word] if word else 0

    def with_numbers(struct: Struct, *words: str, **named: str | None) -> Any:
        return method(struct, *map(number, words), **{key: number(word) for key, word in named.items()})

    return with_numbers


def takes_words(method: Any) -> Any:
    """Mark a method that is called with text, and receives the number of each word (0 for None)."""
    method.takes_words = True
    return method
