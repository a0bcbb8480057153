"""numba's compiler, with our own handling of globals before typing and our own lowering after it."""

import enum
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import compiler, funcdesc, ir, typed_passes
from numba.core.compiler_machinery import FunctionPass, LoweringPass, PassManager, register_pass
from numba.core.untyped_passes import InlineClosureLikes

from playchain.native.attempts import attempt, risk
from playchain.native.backend.attempts import Attempt
from playchain.native.backend.callees import Helper
from playchain.native.backend.checks import CheckedLowering
from playchain.native.backend.lowering import Lowering
from playchain.native.backend.passes import SHORTER, is_plain
from playchain.native.backend.primitives import Primitive
from playchain.native.backend.resolving import remembering
from playchain.native.backend.types import Constant, LayoutType, Refusal, StructType
from playchain.native.backend.units import Job, Unit, contexts
from playchain.native.fingerprint import is_own_module, plain_function
from playchain.native.structs import Layout

_CONSTANTS = (type(None), bool, int, float, complex, str, tuple, enum.Enum, np.generic, np.dtype, np.ndarray)
_KNOWN_LIBRARIES = ("builtins", "math", "numpy", "operator", "_operator")
_CONTAINERS = {"build_map": "a dict", "build_set": "a set"}


def compile_unit(unit: Unit, job: Job) -> None:
    flags = compiler.Flags()
    flags.nrt = job.allocates
    flags.boundscheck = job.checked and not getattr(unit.function, "unchecked", False)
    flags.error_model = "python" if flags.boundscheck else "numpy"
    typing_context, target_context = contexts()
    target_context = target_context.subtarget(enable_nrt=job.allocates)
    pipeline = _Compiler(remembering(typing_context), target_context, unit, unit.arg_types, None, flags, {})
    pipeline.compile_extra(unit.function)


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        is_short = not self.state.flags.nrt and is_plain(self.state.func_id.code)
        manager = (_ShortPasses if is_short else PassManager)("playchain")
        manager.passes += compiler.DefaultPassBuilder.define_untyped_pipeline(self.state).passes
        manager.add_pass_after(_ResolveGlobals, InlineClosureLikes)
        manager.add_pass(_InferTypes)
        manager.passes += compiler.DefaultPassBuilder.define_typed_pipeline(self.state).passes[1:]
        for last in (typed_passes.NoPythonSupportedFeatureValidation, typed_passes.IRLegalization, _LowerUnit):
            manager.add_pass(last)
        manager.finalize()
        return [manager]


class _ShortPasses(PassManager):
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        step.analysis = self._analysis
        SHORTER.get(type(step), step.run_pass)(state)


@register_pass(mutates_CFG=False, analysis_only=False)
class _ResolveGlobals(FunctionPass):
    """Make plain functions callable, and refuse what numba would run differently from Python."""

    _name = "playchain_resolve_globals"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        modules: dict[str, ModuleType] = {}
        blocks = state.func_ir.blocks
        for assignment in (inst for label in sorted(blocks) for inst in blocks[label].find_insts(ir.Assign)):
            source, loc = assignment.value, assignment.loc
            if isinstance(source, ir.Global | ir.FreeVar):
                name, value = source.name, source.value
            elif isinstance(source, ir.Expr) and source.op == "getattr" and source.value.name in modules:
                name, value = source.attr, getattr(modules[source.value.name], source.attr, ir.UNDEFINED)
            else:
                _check_expression(source, state.flags.boundscheck)
                continue
            if isinstance(value, ModuleType):
                modules[assignment.target.name] = value
            assignment.value = ir.Global(name, _resolved(name, value, loc), loc)
            _check_expression(assignment.value, state.flags.boundscheck)
            definitions = state.func_ir._definitions[assignment.target.name]
            definitions[:] = [assignment.value if known is source else known for known in definitions]
        return True


def _resolved(name: str, value: Any, loc: Any) -> Any:
    if function := plain_function(value):
        if not getattr(function, "primitive", False):
            return Constant(Helper(function))
        return Constant((Attempt if function in (attempt, risk) else Primitive)(function.__name__))
    if isinstance(value, Layout):
        return Constant(LayoutType(value))
    if value is ir.UNDEFINED:
        raise Refusal(f'"{name}" is not defined', loc=loc)
    if isinstance(value, _CONSTANTS) or is_own_module(value):
        return value
    if isinstance(value, type) and issubclass(value, BaseException | tuple | enum.Enum):
        return value
    if value in (print, dict, set):
        raise Refusal(f"it uses {name}()", loc=loc)
    if not (callable(value) or isinstance(value, ModuleType)):
        raise Refusal(f'"{name}" is a {type(value).__name__}; a tuple or an array would compile', loc=loc)
    owner = value.__self__ if hasattr(value, "__self__") and not getattr(value, "__module__", None) else value
    home = value.__name__ if isinstance(value, ModuleType) else getattr(owner, "__module__", None) or "numpy"
    if "random" in home.split("."):
        raise Refusal(f"it draws from {home}, which the seed does not reach: use me.random()", loc=loc)
    if home.partition(".")[0] not in _KNOWN_LIBRARIES and not home.startswith("numba."):
        raise Refusal(f'it uses "{name}"' + ("" if name == home else f" from {home}"), loc=loc)
    return value


def _check_expression(source: Any, checked: bool) -> None:
    if isinstance(source, ir.Expr) and source.op in _CONTAINERS:
        raise Refusal(f"it uses {_CONTAINERS[source.op]}", loc=source.loc)
    if checked and isinstance(source, ir.Const | ir.Global):
        values = source.value if isinstance(source.value, tuple) else (source.value,)
        if any(isinstance(value, int) and not -(1 << 63) <= value < 1 << 63 for value in values):
            raise Refusal("it uses a whole number past 64 bits", loc=source.loc)


@register_pass(mutates_CFG=True, analysis_only=False)
class _InferTypes(typed_passes.NopythonTypeInference):
    """numba returns no array without reference counts. That is safe here, where code without them allocates nothing."""

    _name = "playchain_infer_types"

    def run_pass(self, state: Any) -> Any:
        counting, state.targetctx.enable_nrt = state.targetctx.enable_nrt, True
        try:
            return super().run_pass(state)
        finally:
            state.targetctx.enable_nrt = counting


@register_pass(mutates_CFG=True, analysis_only=False)
class _LowerUnit(LoweringPass):
    _name = "playchain_lower_unit"

    def __init__(self) -> None:
        LoweringPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        unit: Unit = state.library
        if unit.return_type is None:
            unit.return_type = state.return_type
        takes_record = any(isinstance(kind, StructType) for kind in unit.arg_types)
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            unit.return_type,
            state.calltypes,
            mangler=lambda name, *args, **kwargs: unit.symbol + ("_environment" if "NumbaEnv" in name else ""),
            inline=takes_record and not unit.recursive,
            noalias=False,
            abi_tags=[],
        )
        lowering = CheckedLowering if state.flags.boundscheck else Lowering
        with state.targetctx.push_code_library(unit):
            lowering(state.targetctx, unit, descriptor, state.func_ir, metadata=state.metadata).lower()
        state.cr = unit
        return True
