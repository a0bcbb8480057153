"""The kernels of `hex_mcts`, as chores for the second process. They are the same for every size and setting."""

from collections.abc import Iterator
from functools import cache

from playchain.hex.engine.advice import new_adviser
from playchain.hex.engine.analysis import new_analyst
from playchain.hex.engine.grid import new_grid
from playchain.hex.engine.network import shipped_network
from playchain.hex.engine.patterns import shipped_patterns
from playchain.hex.engine.proof_numbers import new_prover, prove
from playchain.hex.engine.simulation import Tuning, new_walk, open_or_simulate
from playchain.hex.engine.tree import keep_subtree, new_tree
from playchain.hex.game import Position
from playchain.hex.rules import MIN_SIZE
from playchain.native import Kernel
from playchain.native.ahead import Chore
from playchain.native.calls import Spec, spec_of


def chores() -> Iterator[Chore]:
    for number, (kernel, specs) in enumerate(_kernels()):
        yield kernel.chore(specs, f"{__name__}:compile_kernel", number)


def compile_kernel(number: int) -> None:
    kernel, specs = _kernels()[number]
    kernel.compile_for(specs)


@cache
def _kernels() -> list[tuple[Kernel, tuple[Spec, ...]]]:
    grid, tree, walk = new_grid(Position.of(MIN_SIZE)), new_tree(1), new_walk(0)
    analyst = new_analyst(grid, templates=False)
    adviser = new_adviser(analyst, shipped_patterns(), shipped_network(), True, True, 0.0, 0.0)
    calls = [
        (open_or_simulate, (tree, adviser, walk, Tuning(), grid, 0, walk.line, 0)),
        (prove, (new_prover(analyst, 0), grid, 0, 0, 0)),
        (keep_subtree, (tree, tree, 0)),
    ]
    return [(kernel, tuple(map(spec_of, args))) for kernel, args in calls]
