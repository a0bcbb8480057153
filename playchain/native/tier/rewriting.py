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
