"""The main line of an SGF file, as nodes of properties.

General parsers refuse Little Golem's files, which leave a "]" in a name unescaped.
"""

import re
from typing import NamedTuple

from playchain.errors import InputError

MAX_VALUES = 10_000
"""On the main line. A full board of the largest size has 361 moves."""

_TOKEN = re.compile(r"\s*(?:([();])|([A-Za-z]+)\s*(?=\[))")
_VALUE = re.compile(r"\s*\[((?:\\.|[^\\\]])*+)\]", re.DOTALL)
# In these properties, a "]" ends the value only if something that may follow a value comes next.
_NAMES = ("PB", "PW", "EV", "GC", "GN")
_NAME_VALUE = re.compile(
    r"\s*\[((?:\\.|[^\\])*?)\](?=\s*(?:[A-Z]{1,4}\s*\[|;\s*[A-Z;()]|\(\s*;|\)\s*(?:$|[()])))", re.DOTALL
)


class Node(NamedTuple):
    line: int
    properties: dict[str, list[str]]


def main_line(text: str, name: str) -> list[Node]:
    """The first game, following the first variation at each fork. The syntax of the others is checked too."""
    start = re.search(r"\(\s*;", text)
    if not start:
        raise InputError(f'{name}: this is not an SGF file: it has no "(;"')
    nodes: list[Node] = []
    at, depth, on_main_line, in_node = start.start(), 0, True, False
    line, counted, kept = 1, 0, 0
    while True:
        token = _TOKEN.match(text, at)
        here = token.start(token.lastindex or 0) if token else len(text) - len(text[at:].lstrip())
        line, counted = line + text.count("\n", counted, here), here
        if not token or (token[2] and not in_node):
            found = (
                f"unexpected {text[here : here + 12]!r}" if here < len(text) else 'the file ends before its last ")"'
            )
            raise InputError(f"{name}:{line}: {found}")
        at = token.end()
        if token[2]:
            # Old files may spell a property out: AddBlack is AB.
            key = "".join(filter(str.isupper, token[2]))
            values, at = _values(text, at, key)
            if not values or not key:
                cause = 'has no closing "]"' if key else "must be in capitals"
                raise InputError(f"{name}:{line}: the property {token[2][:20]} {cause}")
            if on_main_line:
                nodes[-1].properties.setdefault(key, []).extend(values)
                if (kept := kept + len(values)) > MAX_VALUES:
                    raise InputError(f"{name}:{line}: the game has more than the limit of {MAX_VALUES:,} values")
            continue
        in_node = token[1] == ";"
        depth += {"(": 1, ")": -1, ";": 0}[token[1]]
        on_main_line &= token[1] != ")"
        if in_node and on_main_line:
            if len(nodes) > 1 and not nodes[-1].properties:
                nodes.pop()  # or a file of semicolons would fill the memory
            nodes.append(Node(line, {}))
        if depth == 0:
            return nodes


def _values(text: str, at: int, key: str) -> tuple[list[str], int]:
    values: list[str] = []
    while found := (key in _NAMES and not values and _NAME_VALUE.match(text, at, at + 500)) or _VALUE.match(text, at):
        values.append(re.sub(r"\\(\n|(.))", r"\2", found[1]))
        at = found.end()
    return values, at
