"""A kernel's optimised LLVM module as text, with the edits that the second tier makes to it."""

import re
from collections.abc import Mapping, Sequence

_REGION = re.compile(r'^!(\d+) = !\{!"region ([^"]+)"', re.MULTILINE)
_TAG = re.compile(r"^!(\d+) = !\{!(\d+), !\2, i64 0\}", re.MULTILINE)
NAME = r'%(?:"[^"]+"|[-\w.$]+)'
_LOAD = re.compile(rf"^  ({NAME}) = load (i64|i8|double), ptr [^\n]*?!tbaa !(\d+)\b[^\n]*", re.MULTILINE)
_POINTER = rf"ptr (?:\w+(?:\([^)]*\))? )*({NAME})"
_STEP_CALL = re.compile(
    rf"^  ({NAME}) = (?:tail )?call i32 ({NAME})\({', '.join([_POINTER] * 4)}, i64 (?:\w+ )?(\d+)\)[^\n]*",
    re.MULTILINE,
)
_ARRAY = re.compile(rf"= getelementptr i8, ptr {NAME}, i64 ({NAME})$", re.MULTILINE)
_FUNCTION = re.compile(r"^define [^\n]*\{$.*?^\}$", re.MULTILINE | re.DOTALL)
_BYTE_STORE = re.compile(rf"^  store i8 (\S+), ptr ({NAME}), [^\n]*?(!tbaa !\d+)[^\n]*", re.MULTILINE)
_SPREAD = """
define internal void @spread(ptr %data, i64 %count, i64 %place, i8 %value) alwaysinline {{
  %is_short = icmp eq i64 %count, {length}
  br i1 %is_short, label %all, label %one
all:{items}
  ret void
one:
  %item = getelementptr i8, ptr %data, i64 %place
  store i8 %value, ptr %item, {tag}
  ret void
}}
"""
_SPREAD_ITEM = """
  %item.{place} = getelementptr i8, ptr %data, i64 {place}
  %old.{place} = load i8, ptr %item.{place}, {tag}
  %is.{place} = icmp eq i64 %place, {place}
  %new.{place} = select i1 %is.{place}, i8 %value, i8 %old.{place}, !unpredictable !{{}}
  store i8 %new.{place}, ptr %item.{place}, {tag}"""
_SUBSTITUTE = "declare i32 @{}(ptr, ptr, ptr, ptr, i64, ptr, ptr)\n"


class Copy:
    """Each load and store of a record carries the tag of its region, which is how they are found."""

    def __init__(self, text: str, symbol: str, name: str) -> None:
        inlined = re.sub(
            rf"^(define .*@{symbol}\(.*?\)(?: \w*unnamed_addr)?)((?: #\d+)? \{{)$",
            r"\1 alwaysinline\2",
            text,
            flags=re.MULTILINE,
        )
        self.name, self.text = name, inlined.replace(f"@{symbol}(", f"@{name}(")
        regions = dict(_REGION.findall(text))
        self._regions = {tag: regions[kind] for tag, kind in _TAG.findall(text) if kind in regions}

    def fold(self, values: Mapping[str, int | str]) -> set[str]:
        """Put values in place of loads; text is a function's name. Returns the regions that this was done for."""
        used: set[str] = set()

        def folded(load: re.Match[str]) -> str:
            result, kind, region = load[1], load[2], self._regions.get(load[3])
            if region is None or region not in values:
                return load[0]
            used.add(region)
            if isinstance(value := values[region], str):
                return f"  {result} = ptrtoint ptr @{value} to {kind}"
            return f"  {result} = {'trunc' if kind == 'i8' else 'bitcast'} i64 {value} to {kind}"

        self.text = _LOAD.sub(folded, self.text)
        called = {values[region] for region in used if isinstance(values[region], str)}
        self.text += "".join(f"declare i32 @{name}(...)\n" for name in sorted(called))
        return used

    def fill(self, region: str, items: Sequence[int]) -> None:
        """Put a constant array in place of the one whose distance is in this region."""
        array = f"@{self.name}.{region.replace(' ', '.')}"

        def within(function: re.Match[str]) -> str:
            distances = {load[1] for load in _LOAD.finditer(function[0]) if self._regions.get(load[3]) == region}
            return _ARRAY.sub(lambda at: f"= bitcast ptr {array} to ptr" if at[1] in distances else at[0], function[0])

        listed = ", ".join(f"i64 {item}" for item in items)
        self.text = _FUNCTION.sub(within, self.text) + f"{array} = private constant [{len(items)} x i64] [{listed}]\n"

    def spread_writes(self, array: str, length: int) -> None:
        """Have each write to a short array of bytes, which is an argument, rewrite all its items.

        Reads then need not wait to learn which item it was, and LLVM hands them their values in registers.
        """
        data, count = f"%arg.{array}.4", f"%arg.{array}.5.0"

        def within(function: re.Match[str]) -> str:
            places = dict(
                re.findall(
                    rf"({NAME}) = getelementptr i8, ptr {re.escape(data)}, i64 ({NAME})$", function[0], re.MULTILINE
                )
            )

            def spread(store: re.Match[str]) -> str:
                if store[2] not in places or count not in function[0]:
                    return store[0]
                tags.append(store[3])
                return f"  call void @spread(ptr {data}, i64 {count}, i64 {places[store[2]]}, i8 {store[1]})"

            return _BYTE_STORE.sub(spread, function[0])

        tags: list[str] = []
        self.text = _FUNCTION.sub(within, self.text)
        if tags:
            items = "".join(_SPREAD_ITEM.format(place=place, tag=tags[0]) for place in range(length))
            self.text += _SPREAD.format(length=length, items=items, tag=tags[0])

    def rename(self, regions: Mapping[str, str]) -> None:
        self.text = _REGION.sub(lambda kind: f'!{kind[1]} = !{{!"region {regions.get(kind[2], kind[2])}"', self.text)

    def redirect_steps(self, substitute: str) -> None:
        """Have each call of a step by address go to a function that also gets that address, and the arena or null."""

        def within(function: re.Match[str]) -> str:
            is_entry = f"@{self.name}(" in function[0].partition("\n")[0]
            arena = "%arg.arena" if is_entry else "null"
            call = rf"  \1 = call i32 @{substitute}(ptr \3, ptr \4, ptr \5, ptr \6, i64 \7, ptr \2, ptr {arena})"
            return _STEP_CALL.sub(call, function[0])

        self.text = _FUNCTION.sub(within, self.text) + _SUBSTITUTE.format(substitute)
