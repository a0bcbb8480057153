"""Holding a loop's records in registers. LLVM would not, since an error could leave the loop before any given store.

Each word that the loop writes gets a local variable. They are written back before anything that might look at the
records, such as a return or a call by address, and read again after anything that might have changed them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from playchain.native.loading import C_FUNCTIONS
from playchain.native.structs import WORD
from playchain.native.tier.rewriting import NAME

_VALUE = rf"(?:{NAME}|@(?:\"[^\"]+\"|[-\w.$]+)|-?\d+|null|undef|poison)"
_RESULT = re.compile(rf"  ({NAME}) = (\w+) (.*)")
_OFFSET = re.compile(rf"(?:\w+ )*i8, ptr {_VALUE}, i64 ({_VALUE})$")
_BASE = re.compile(rf", ptr ({_VALUE})")
_ACCESS = re.compile(rf"  (?:{NAME} = load|store) (?P<kind>[^ ,]+).*?, ptr (?P<pointer>{_VALUE})(?:,|$)")
_ANY_ACCESS = re.compile(rf"  (?:{NAME} = )?(?:load|store|atomicrmw|cmpxchg) ")
_CALL = re.compile(rf"  (?:{NAME} = )?(?:tail )?call [^@%]*({_VALUE})\((.*)")
_POINTER_ARGUMENT = re.compile(rf"\bptr (?:\w+(?:\([^)]*\)| \d+)? )*({_VALUE})")
_TAG = re.compile(r"!tbaa !\d+")
_ONLY_ARGUMENTS = re.compile(
    r"^; Function Attrs:.*memory\((?:none|argmem: \w+)\).*\n(?:define|declare) [^@]*(@[^(]+)\(", re.MULTILINE
)
_SCALARS = ("i64", "double", "i8")
_MOST_PLACES = 8


class Place(NamedTuple):
    record: int
    offset: int = 0


LOCAL, UNKNOWN = Place(-1), Place(-2)
"""Memory that is no record, and a pointer that could not be followed."""
_NUMBER = -3
"""In place of a record, where the offset is all that there is."""
Places = frozenset[Place]


class Records(NamedTuple):
    """The first is the function's third argument. It holds the addresses of the others, which never overlap."""

    sizes: Sequence[int]
    addresses_at: Sequence[int]
    constants: Mapping[int, int]
    """Whole numbers in the first, by their offsets."""
    worth_holding: bool


class _Word(NamedTuple):
    kind: str
    tag: str


def hold_in_registers(module: str, function: str, records: Records) -> str:
    found = re.search(
        rf"^(define [^\n]*@{function}\([^\n]*\n(?:\S[^\n]*\n)?)(.*?)^\}}$", module, re.MULTILINE | re.DOTALL
    )
    assert found
    arguments, lines = re.findall(NAME, found[1].partition("\n")[0]), found[2].splitlines()
    places = _follow_pointers(lines, arguments, records)
    words = _words_to_hold(lines, places, records) if records.worth_holding else {}
    variables = {place: f"%held.{number}" for number, place in enumerate(words)}
    harmless = set(_ONLY_ARGUMENTS.findall(module))
    moved = f"(ptr %held, ptr {arguments[2]})"
    save, restore = (f"  call void @{function}.{verb}{moved}" for verb in ("save", "restore"))
    body = [f"  %held = alloca [{len(words)} x i64]"]
    body += [f"  {name} = getelementptr i64, ptr %held, i64 {number}" for number, name in enumerate(variables.values())]
    body.append(restore)
    for line in lines:
        access = _ACCESS.match(line)
        target, *others = _places_of(access["pointer"], places) if access else [UNKNOWN]
        if (
            access
            and not others
            and target.record == 0
            and target.offset in records.constants
            and access["kind"] == "i64"
        ):
            line = f"{line.partition(' = load ')[0]} = bitcast i64 {records.constants[target.offset]} to i64"
        elif access and (name := variables.get(target)):
            line = f"{line[: access.start('pointer')]}{name}"
        elif line.startswith("  ret ") or _may_touch_records(line, places, harmless):
            is_read = line.startswith("  ret ") or " = load " in line
            line = "\n".join([save, line] if is_read else [save, line, restore])
        body.append(line.replace(" tail call ", " call "))
    movers = "".join(_mover(function, verb, words, records) for verb in ("save", "restore"))
    return module[: found.start(2)] + "\n".join(body) + "\n" + module[found.end(2) :] + movers


def _follow_pointers(lines: Sequence[str], arguments: Sequence[str], records: Records) -> dict[str, Places]:
    """Where each pointer, or each number that is a record's address, may point."""
    places = {arguments[0]: frozenset([LOCAL]), arguments[1]: frozenset([LOCAL]), arguments[2]: frozenset([Place(0)])}
    results = [found.groups() for found in map(_RESULT.match, lines) if found]
    places |= {name: frozenset() for name, _, _ in results}
    changed = True
    while changed:
        changed = False
        for name, operation, rest in results:
            found = places[name] | _result_of(operation, rest, places, records)
            found = frozenset([UNKNOWN]) if UNKNOWN in found or len(found) > _MOST_PLACES else found
            changed |= found != places[name]
            places[name] = found
    return places


def _result_of(operation: str, rest: str, places: Mapping[str, Places], records: Records) -> Places:
    def of(value: str) -> Places:
        if value.lstrip("-").isdigit():
            return frozenset([Place(_NUMBER, int(value))])
        return places.get(value, frozenset([LOCAL if value.startswith("@") else UNKNOWN]))

    if operation == "alloca":
        return frozenset([LOCAL])
    if operation == "getelementptr" and (base := _BASE.search(rest)):
        steps = of(found[1]) if (found := _OFFSET.match(rest)) else [UNKNOWN]
        inbounds = rest.startswith("inbounds")
        return frozenset(_moved(place, step, records, inbounds=inbounds) for place in of(base[1]) for step in steps)
    if operation in ("inttoptr", "freeze"):
        return of(rest.split()[1])
    if operation == "phi":
        return frozenset().union(*map(of, re.findall(r"\[ (.*?), %", rest)))
    if operation == "select" and (sides := re.search(rf"(?:ptr|i64) ({_VALUE}), (?:ptr|i64) ({_VALUE})(?:,|$)", rest)):
        return of(sides[1]) | of(sides[2])
    if operation == "load" and rest.startswith("i64, ") and (base := _BASE.search(rest)):
        holders = {Place(0, offset): Place(number) for number, offset in enumerate(records.addresses_at, 1)}
        return frozenset(holders.get(place, UNKNOWN) for place in of(base[1]))
    return frozenset([UNKNOWN])


def _moved(place: Place, step: Place, records: Records, *, inbounds: bool) -> Place:
    """An array lies past its record, or at a distance that is read. Only the way to a member is marked `inbounds`."""
    if place.record < 0:
        return LOCAL if place == LOCAL else UNKNOWN
    if step.record == _NUMBER:
        offset = place.offset + step.offset
        return Place(place.record, offset) if 0 <= offset < records.sizes[place.record] else LOCAL
    return UNKNOWN if inbounds else LOCAL


def _places_of(pointer: str, places: Mapping[str, Places]) -> Places:
    found = places.get(pointer) or frozenset([LOCAL if pointer.startswith("@") else UNKNOWN])
    return frozenset(UNKNOWN if place.record == _NUMBER else place for place in found)


def _words_to_hold(lines: Sequence[str], places: Mapping[str, Places], records: Records) -> dict[Place, _Word]:
    """Those that are written, and that each access which could touch them is known to touch."""
    written: dict[Place, _Word] = {}
    seen: dict[Place, set[_Word]] = {}
    doubtful: set[Place | str] = set()
    for line in lines:
        if not (access := _ACCESS.match(line)):
            continue
        targets, tag = _places_of(access["pointer"], places), "".join(_TAG.findall(line))
        if {UNKNOWN, LOCAL} & targets or access["kind"] not in _SCALARS:
            doubtful.add(tag)
        if len(targets) > 1 or access["kind"] not in _SCALARS:
            doubtful |= targets
        for place in targets:
            seen.setdefault(place, set()).add(word := _Word(access["kind"], tag))
            if tag and line.startswith("  store") and (place not in written or word.kind == "double"):
                written[place] = word
    return {
        place: word
        for place, word in written.items()
        if place.record >= 0 and place.offset % WORD == 0
        if place not in doubtful and not any(other.tag and other.tag in doubtful for other in seen[place])
        if len({other.kind == "i8" for other in seen[place]}) == 1
    }


def _may_touch_records(line: str, places: Mapping[str, Places], harmless: set[str]) -> bool:
    """In a way that its tag does not account for."""
    if _ANY_ACCESS.match(line):
        access = _ACCESS.match(line)
        targets = _places_of(access["pointer"], places) if access else {UNKNOWN}
        is_plain = access and access["kind"] in _SCALARS and all(place.offset % WORD == 0 for place in targets)
        return not (_TAG.search(line) or targets == {LOCAL} or (is_plain and UNKNOWN not in targets))
    if not re.match(rf"  (?:{NAME} = )?(?:\w*tail )?call ", line):
        return False
    if not (call := _CALL.match(line)):
        return True
    if call[1][1:] in C_FUNCTIONS or (call[1].startswith("@llvm.") and not call[1].startswith("@llvm.mem")):
        return call[1].startswith("@mem")
    pointers = _POINTER_ARGUMENT.findall(call[2])
    return call[1] not in harmless or any(_places_of(pointer, places) != {LOCAL} for pointer in pointers)


def _mover(function: str, verb: str, words: Mapping[Place, _Word], records: Records) -> str:
    def lines() -> Iterator[str]:
        for number, offset in enumerate(records.addresses_at, 1):
            yield f"%at.{number} = getelementptr i8, ptr %record.0, i64 {offset}"
            yield f"%address.{number} = load i64, ptr %at.{number}, !invariant.load !{{}}"
            yield f"%record.{number} = inttoptr i64 %address.{number} to ptr"
        for number, ((record, offset), (kind, tag)) in enumerate(words.items()):
            member, held = f"%member.{number}, {tag}", f"%held.{number}"
            yield f"%member.{number} = getelementptr i8, ptr %record.{record}, i64 {offset}"
            yield f"%held.{number} = getelementptr i64, ptr %held, i64 {number}"
            yield f"%value.{number} = load {kind}, ptr {held if verb == 'save' else member}"
            yield f"store {kind} %value.{number}, ptr {member if verb == 'save' else held}"

    body = "\n".join(lines())
    return f"define internal void @{function}.{verb}(ptr %held, ptr %record.0) alwaysinline {{\n{body}\nret void\n}}\n"
