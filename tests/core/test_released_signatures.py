"""Every call that fitted a function, class or method of the first release still fits it.

samples/signatures.txt lists them by module. A parameter that ends in "=" had a default.
"""

import ast
import inspect
import re
from importlib import import_module
from importlib.util import find_spec
from inspect import Parameter
from pathlib import Path

import pytest
from pydantic import BaseModel

LISTING = (Path(__file__).parent.parent / "samples" / "signatures.txt").read_text()
RELEASED = {
    module: members for module, *members in (part.split("\n  ") for part in re.split(r"\n(?! )", LISTING.strip()))
}
NEED_AN_EXTRA = {"playchain.interop.pettingzoo": "pettingzoo"}


def misfit(function, released):
    """Why a call that fitted the released parameters may fail today, or None."""
    was, signature = (
        ast.parse(f"lambda {released.replace('=', '=0')}: 0").body[0].value.args,
        inspect.signature(function),
    )
    kinds = {item.name: item.kind for item in signature.parameters.values()}
    for open_ended, kind in ((was.vararg, Parameter.VAR_POSITIONAL), (was.kwarg, Parameter.VAR_KEYWORD)):
        if open_ended and kind not in kinds.values():
            return f"it has nothing in place of {open_ended.arg}"
    by_place, by_name = [item.arg for item in was.args], [item.arg for item in was.kwonlyargs]
    if [name for name, kind in kinds.items() if kind <= Parameter.POSITIONAL_OR_KEYWORD][: len(by_place)] != by_place:
        return f"it is now {signature}"
    needed = [name for name, default in zip(by_name, was.kw_defaults, strict=True) if not default]
    try:
        signature.bind(*by_place, **dict.fromkeys(by_name))
        signature.bind(*by_place[: len(by_place) - len(was.defaults)], **dict.fromkeys(needed))
    except TypeError as error:
        return str(error)
    return None


def broken(module, member):
    path, has_parameters, parameters = member.partition("(")
    name, _, attribute = path.partition(".")
    try:
        found = getattr(module, name)
        found = inspect.getattr_static(found, attribute) if attribute else found
    except AttributeError:
        return "it is gone"
    if inspect.isclass(found) and issubclass(found, BaseModel):
        found.model_rebuild()  # until it is built, it seems to take anything
    if not inspect.isclass(found):
        found = getattr(found, "py_func", None) or getattr(found, "__func__", found)
    return misfit(found, parameters.removesuffix(")")) if has_parameters else None


def test_every_released_call_still_fits():
    assert sum(map(len, RELEASED.values())) > 2000
    faults = {}
    for name, members in RELEASED.items():
        if name not in NEED_AN_EXTRA or find_spec(NEED_AN_EXTRA[name]):
            module = import_module(name)
            faults |= {f"{name}.{member}": why for member in members if (why := broken(module, member))}
    assert faults == {}


@pytest.mark.parametrize(
    ("today", "fits"),
    [
        (lambda a, b=1, *rest, c, d=1, **more: None, True),
        (lambda a, b=1, *others, c=1, d=1, e=1, **named: None, True),
        (lambda a, z=1, *rest, c, d=1, **more: None, False),
        (lambda a, b, *rest, c, d=1, **more: None, False),
        (lambda a, b=1, *, c, d=1, **more: None, False),
        (lambda a, b=1, *rest, c, d, **more: None, False),
        (lambda a, b=1, *rest, c, d=1, e, **more: None, False),
        (lambda a, b=1, *rest, c, d=1: None, False),
    ],
)
def test_the_check_finds_each_kind_of_break(today, fits):
    assert (misfit(today, "a, b=, *rest, c, d=, **more") is None) == fits
