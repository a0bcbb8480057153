"""A recipe's object code. It is made in a process of its own, which needs neither numba nor a user's files."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import llvmlite.binding as llvm

from playchain.native import cache
from playchain.native.modules import imports_of, keep_only
from playchain.native.tier.joining import Joiner
from playchain.native.tier.recipe import symbol_of
from playchain.native.tier.registers import hold_in_registers

_INLINING = ("always_inliner", "global_dead_code_eliminate", "sroa", "sccp", "instruction_combine", "simplify_cfg")
"""It goes first, or LLVM would merge the calls that are to be optimised apart."""


def build(recipe: Any, texts: Mapping[str, str], *, portable: bool) -> cache.ObjectCode:
    symbol, joiner, machine = symbol_of(recipe), Joiner(texts), _machine()
    (joiner.loop if "seating" in recipe else joiner.lone_step)(symbol, recipe)
    module = _linked([*(copy.text for copy in joiner.copies), str(joiner.module)])
    keep_only(module, symbol)
    _optimise(module, machine, _INLINING * 2)  # the first round shows which addresses are called
    if joiner.loops_of_pairs:
        text = str(module)
        for function, records in joiner.loops_of_pairs.items():
            text = hold_in_registers(text, function, records)
        module = _linked([text])
        _optimise(module, machine, ("always_inliner", "sroa"))
    _optimise(module, machine)
    data = machine.emit_object(module)
    return cache.ObjectCode(
        symbol, "int", [name for name in imports_of(module, data) if name not in texts], data, portable
    )


def serve() -> None:
    """Take one order on standard input. The cache gets the code even if whoever asked for it has ended by then."""
    order = json.load(sys.stdin)
    code = build(order["recipe"], order["texts"], portable=order["portable"])
    if cache.cache_folder().is_dir():
        cache.write(code)
    sys.stdout.buffer.write(json.dumps(code.imports).encode() + b"\n" + code.data)


def _linked(texts: Sequence[str]) -> Any:
    module, *others = map(llvm.parse_assembly, texts)
    for other in others:
        other.triple, other.data_layout = module.triple, module.data_layout
        module.link_in(other)
    module.verify()
    return module


def _optimise(module: Any, machine: Any, passes: Sequence[str] = ()) -> None:
    """With these passes, or else with all."""
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    manager = llvm.create_new_module_pass_manager() if passes else builder.getModulePassManager()
    for name in passes:
        getattr(manager, f"add_{name}_pass")()
    manager.run(module, builder)


def _machine() -> Any:
    """As numba sets it up, so that both tiers' code can be linked together."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=3,
        reloc="static" if target.name.startswith("x86") else "default",
        codemodel="jitdefault",
        jit=True,
    )
