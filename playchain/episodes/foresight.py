"""The kernels that a simulation is about to need, as chores for the second process."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from playchain.chain.blueprint import Entrant
from playchain.chain.kind import STEP_ARGUMENTS, Kind
from playchain.episodes.arena import player_for
from playchain.episodes.batches import BATCH_ARGUMENTS, play_batch
from playchain.episodes.passes import PLAY_ARGUMENTS
from playchain.games.game import Game
from playchain.native.ahead import Chore, second_process
from playchain.native.fingerprint import BUNDLED


def foresee(entrants: Sequence[Entrant], game: Game) -> None:
    second_process.foresee(
        partial(_chores, {entrant.kind: entrant.name for entrant in entrants}, game.family, game.seats)
    )


def compile_loop(family: str, seats: int) -> None:
    player_for(family, seats).compile_for(PLAY_ARGUMENTS)


def compile_batch() -> None:
    play_batch.compile_for(BATCH_ARGUMENTS)


def _chores(kinds: Mapping[Kind, str], family: str, seats: int) -> Iterator[Chore]:
    for kind in filter(_is_shipped, kinds):
        behaviors = {name: kind.behaviors[code - 1] for name, code in kind.codes.items()}
        named = {
            kind.use.get(name, name): (item.name, item.game, Path(item.file).stem) for name, item in behaviors.items()
        }
        description = named, kind.chain, kind.use, kind.space
        yield kind.kernel(kinds[kind]).chore(STEP_ARGUMENTS, "playchain.workspace.bundled:compile_step", *description)
    yield player_for(family, seats).chore(PLAY_ARGUMENTS, f"{__name__}:compile_loop", family, seats)
    yield play_batch.chore(BATCH_ARGUMENTS, f"{__name__}:compile_batch")


def _is_shipped(kind: Kind) -> bool:
    """Has it a step to compile, which the bundled files alone can make?"""
    shipped = all(BUNDLED in item.function.__globals__ for item in kind.behaviors)
    return shipped and bool(kind.behaviors) and not kind.resources
