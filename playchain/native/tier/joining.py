"""Copies of a recipe's kernels, with constants folded in, joined by guards and by the choice of a step.

Every value that was folded into a copy is checked before the copy runs. So a changed setting or chain needs no notice:
the guard fails, and the first tier plays.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

from llvmlite import ir

from playchain.native.tier.glue import BIT, BYTE, INT, POINTER, STATUS, Glue, kernel_type
from playchain.native.tier.recipe import Constant, Loop, Seating, Step
from playchain.native.tier.registers import Records
from playchain.native.tier.rewriting import Copy

_STEP = kernel_type(POINTER, POINTER, INT)
_CHOOSER = kernel_type(POINTER, POINTER, INT, POINTER, POINTER)
_LOOP, _OFFER = kernel_type(POINTER, INT, INT, INT), kernel_type(POINTER, INT, INT)
_NO_ROLE = -1
_SIGN_BIT = -(1 << 63)


class _Folded(NamedTuple):
    function: Any
    checks: list[Constant]


class Joiner:
    def __init__(self, texts: Mapping[str, str]) -> None:
        """`texts` has each kernel's module, by its symbol."""
        self.module, self._texts = ir.Module(), texts
        self.copies: list[Copy] = []
        self.loops_of_pairs: dict[str, Records] = {}
        self._shared: dict[str, int | str] = {}
        self._shared_used: set[str] = set()

    def lone_step(self, name: str, step: Step) -> None:
        """It takes the first-tier step's place, and checks its agent at each call."""
        code = Glue(self.module, name, _STEP, inline=False)
        general, arguments = code.declared(step["symbol"], _STEP), code.function.args
        quick, checks = self._step(step, general=general)
        with code.if_then(code.hold(checks, arguments[2]), likely=True):
            code.ret(code.call(quick, arguments))
        code.ret(code.call(general, arguments))

    def loop(self, name: str, loop: Loop) -> None:
        """It takes an arena whose agents are seated, how the loop is to begin, and a key. It gives 1 if it played."""
        seating = loop["seating"]
        self._share([*loop["constants"], *loop["of_every_seat"]])
        for copy, (array, length) in product(self.copies, loop["short_arrays"].items()):
            copy.spread_writes(array, length)
        line_ups = [[self._step(step, seating=seating) for step in steps] for steps in loop["line_ups"]]
        cast = [self._step(step, seating=seating) for step in loop["cast"]]
        choosers = [self._by_side(steps, seating) for steps in line_ups] or [self._by_role(cast, seating)]
        versions = [self._version(loop, *each) for each in zip(choosers, loop["line_ups"] or [[]], strict=True)]

        code = Glue(self.module, name, _OFFER, inline=False)
        result, failure, arena, begin, key = code.function.args
        code.store(INT(0), result)
        _leave_unless(code, code.hold([*self._used(loop["constants"]), *loop["of_one_seat"]], arena))
        flags: Constant = {
            "region": "",
            "value": 0,
            "paths": [[w["offset"]] for w in loop["false_at_first"]],
            "is_flag": True,
        }
        with code.each(_seats(seating)) as offset:
            seat = code.after(arena, offset)
            _leave_unless(code, code.hold([*self._used(loop["of_every_seat"]), flags], seat))
            if cast:
                code.write(seat, seating["role"], code.call(self._role_finder(cast, seating), [seat]))
        if seating["count"] == 2:
            seats = [code.after(arena, offset) for offset in _seats(seating)]
            _leave_unless(code, code.not_(code.equal(*(code.read(seat, seating["agent"]) for seat in seats))))
        for version, steps in zip(versions, line_ups or [[]], strict=True):
            fits = (
                code.hold(step.checks, code.after(arena, at)) for step, at in zip(steps, _seats(seating), strict=False)
            )
            with code.if_then(reduce(code.and_, fits, BIT(1))):
                status = code.call(version, [result, failure, arena, begin, key])
                code.store(INT(1), result)
                code.ret(status)
        code.ret(STATUS(0))

    def _share(self, constants: Sequence[Constant]) -> None:
        """These hold for every copy. A kernel whose address is among them is copied too, and so inlined."""
        values = {item["region"]: item["value"] for item in constants}
        names = {region: f"called_{place}" for place, region in enumerate(values) if isinstance(values[region], str)}
        self._shared = values | names
        for region, name in names.items():
            self._copy(str(values[region]), name)

    def _copy(self, symbol: str, name: str = "") -> Copy:
        self.copies.append(copy := Copy(self._texts[symbol], symbol, name or f"copy_{len(self.copies)}"))
        self._shared_used |= copy.fold({region: value for region, value in self._shared.items() if value != name})
        return copy

    def _used(self, constants: Iterable[Constant]) -> list[Constant]:
        """Addresses are always checked, since longer paths rely on them."""
        return [item for item in constants if item["region"] in self._shared_used or isinstance(item["value"], str)]

    def _step(self, step: Step, *, seating: Seating | None = None, general: Any = None) -> _Folded:
        """A store of the value that a word already has lets LLVM carry that value through the copy."""
        copy = self._copy(step["symbol"])
        used = copy.fold({item["region"]: item["value"] for item in step["constants"]})
        checks = [item for item in step["constants"] if item["region"] in used]
        copy.rename(step["renamed"])
        for region, items in step["arrays"].items():
            copy.fill(region, items)
        code = Glue(self.module, "step", _STEP)
        folded, arguments, usual = code.declared(copy.name, _STEP), code.function.args, INT(step["usual_chain"])
        agent, seat, phase = arguments[2:]
        if seating:
            checks.append({"region": "", "value": step["symbol"], "paths": [[seating["step"]["offset"]]]})
            code.write(seat, seating["phase"], phase)
            usual = code.select(code.equal(phase, seating["start"]), INT(step["first_chain"]), usual)
        chains = [word | {"region": step["renamed"].get(word["region"], word["region"])} for word in step["chains"]]
        is_usual = reduce(code.and_, (code.equal(code.read(agent, word), usual) for word in chains))
        with code.if_then(is_usual, likely=True):
            for word in chains:
                code.write(agent, word, usual)
            code.ret(code.call(folded, arguments))
        code.ret(code.call(general or folded, arguments))
        return _Folded(code.function, checks)

    def _by_side(self, steps: Sequence[_Folded], seating: Seating) -> Any:
        code = Glue(self.module, "by_side", _CHOOSER)
        *arguments, _, arena = code.function.args
        by_number = code.equal(code.read(arguments[3], seating["side"]), 0)
        by_place = code.equal(arguments[3], code.after(arena, seating["first"]))
        with code.if_then(code.select(code.equal(arena, POINTER(None)), by_number, by_place)):
            code.ret(code.call(steps[0].function, arguments))
        code.ret(code.call(steps[1].function, arguments))
        return code.function

    def _by_role(self, cast: Sequence[_Folded], seating: Seating) -> Any:
        """Only turns are inlined. The other phases are few, and would triple the code."""
        code = Glue(self.module, "by_role", _CHOOSER)
        *arguments, address, _ = code.function.args
        with code.if_then(code.equal(arguments[4], seating["turn"])):
            for role in code.cases(code.read(arguments[3], seating["role"]), len(cast)):
                code.ret(code.call(cast[role].function, arguments))
        code.ret(code.call(code.inttoptr(code.ptrtoint(address, INT), _STEP.as_pointer()), arguments))
        return code.function

    def _role_finder(self, cast: Sequence[_Folded], seating: Seating) -> Any:
        code = Glue(self.module, "role", ir.FunctionType(INT, [POINTER]))
        (seat,) = code.function.args
        for role in code.cases(code.follow(seat, seating["expected_role"]), len(cast)):
            code.ret(code.select(code.hold(cast[role].checks, seat), INT(role), INT(_NO_ROLE)))
        code.ret(INT(_NO_ROLE))
        return code.function

    def _version(self, loop: Loop, chooser: Any, line_up: Sequence[Step]) -> Any:
        copy, seating = self._copy(loop["symbol"]), loop["seating"]
        copy.redirect_steps(chooser.name)
        code = Glue(self.module, f"{copy.name}_loop", _OFFER, inline=False)
        result, failure, arena, begin, key = code.function.args
        arena.add_attribute("nonnull")
        if seating["count"] == 2:
            self.loops_of_pairs[code.function.name] = _records_of(loop, line_up)
            for offset in _seats(seating):
                for word in loop["false_at_first"]:
                    code.write(code.after(arena, offset), word, BYTE(0))
        begin = code.or_(begin, INT(_SIGN_BIT))  # it is negative, and so the copy need not be able to seat anyone
        code.ret(code.call(code.declared(copy.name, _LOOP), [result, failure, arena, begin, begin, key]))
        return code.function


def _seats(seating: Seating) -> range:
    return range(seating["first"], seating["first"] + seating["count"] * seating["size"], seating["size"])


def _leave_unless(code: Glue, condition: Any) -> None:
    with code.if_then(code.not_(condition), likely=False):
        code.ret(STATUS(0))


def _records_of(loop: Loop, line_up: Sequence[Step]) -> Records:
    seating = loop["seating"]
    return Records(
        sizes=[_seats(seating).stop, *([step["size"] for step in line_up] or [seating["agent_size"]] * 2)],
        addresses_at=[offset + seating["agent"]["offset"] for offset in _seats(seating)],
        constants={item["paths"][0][0]: int(item["value"]) for item in loop["of_one_seat"]},
        worth_holding=loop["has_many_rounds"],
    )
