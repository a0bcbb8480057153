"""numba's passes, less the work that a plain function which allocates nothing does not need.

Most of that is working out again, after each pass, where every variable dies. Only counting references needs to know.
"""

import dis
import inspect
from collections.abc import Callable
from types import CodeType
from typing import Any

from numba.core import ir_utils, rewrites, ssa, transforms, typed_passes, untyped_passes

_NOT_PLAIN = {dis.opmap[name] for name in ("BUILD_LIST", "MAKE_FUNCTION")}


def is_plain(code: CodeType) -> bool:
    """Has it no list, inner function, `yield`, `try` or `with`?"""
    jumps_about = code.co_exceptiontable or code.co_flags & inspect.CO_GENERATOR
    return not jumps_about and _NOT_PLAIN.isdisjoint(code.co_code[::2])


def _join_back_edges(state: Any) -> None:
    state.func_ir.blocks = transforms.canonicalize_cfg(state.func_ir.blocks)


def _rewrite_constants(state: Any) -> None:
    blocks = state.func_ir.blocks
    for rewrite in (kind(state) for kind in rewrites.rewrite_registry.rewrites["before-inference"]):
        for label in blocks:
            while rewrite.match(state.func_ir, blocks[label], state.typemap, state.calltypes):
                blocks[label] = rewrite.apply()


def _assign_once(state: Any) -> None:
    state.func_ir = ssa.reconstruct_ssa(state.func_ir)
    state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)


def _strip_phis(state: Any) -> None:
    state.func_ir = typed_passes.PreLowerStripPhis()._strip_phi_nodes(state.func_ir)
    state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)


def _skip(state: Any) -> None:
    pass


SHORTER: dict[type, Callable[[Any], None]] = {
    untyped_passes.IRProcessing: _join_back_edges,
    untyped_passes.WithLifting: _skip,
    untyped_passes.InlineClosureLikes: _skip,
    untyped_passes.GenericRewrites: _rewrite_constants,
    untyped_passes.MakeFunctionToJitFunction: _skip,
    untyped_passes.ReconstructSSA: _assign_once,
    typed_passes.PreLowerStripPhis: _strip_phis,
    typed_passes.NopythonRewrites: _skip,
    typed_passes.IRLegalization: _skip,
}
