"""What both tiers do with LLVM modules. None of it needs numba."""

from typing import Any

from llvmlite import ir

from playchain.native.loading import C_FUNCTIONS


def alias_tag(module: Any, region: int | str) -> Any:
    """No two regions overlap, so a store to one spoils no load of another."""
    add, offset = module.add_metadata, ir.IntType(64)(0)
    kind = add([f"region {region}", add(["playchain"]), offset])
    return add([kind, kind, offset])


def keep_only(module: Any, entry: str) -> None:
    """Let LLVM drop or inline all but the entry point."""
    for definition in (*module.functions, *module.global_variables):
        if not definition.is_declaration and definition.name != entry:
            definition.linkage = "internal"


def imports_of(module: Any, object_code: bytes) -> list[str]:
    declared = (item.name for item in (*module.functions, *module.global_variables) if item.is_declaration)
    imports = [name for name in declared if not name.startswith("llvm.")]
    return imports + [name for name in C_FUNCTIONS if name not in imports and name.encode() + b"\0" in object_code]
