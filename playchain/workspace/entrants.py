"""An entry made ready to play: its kind, its values, the shapes of its arrays and any saved table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playchain.chain.blueprint import Entrant, TooLarge, array_shapes, first_value
from playchain.errors import InputError, placed_at, suggest
from playchain.files import short_path
from playchain.games.game import Game
from playchain.learning.files import load_table
from playchain.learning.q_table import VALUES, first_values, space_of
from playchain.settings import shown
from playchain.workspace.entries import Entry
from playchain.workspace.layers import DEFAULT, Layer, Layers

TABLE_FILE = "q_table"


def entrant_for(entry: Entry, game: Game, layers: Layers) -> tuple[Entrant, Layer]:
    """With where each of its values came from."""
    place = entry.origin if entry.chain_origin.startswith("bundled") else entry.chain_origin
    with placed_at(place):
        kind = layers.workspace.kind(entry.chain, entry.use, game)
    if not kind.sets_a_move:
        raise InputError(f'{place}: the chain of "{entry.name}" never sets a move: no behavior in it writes me.move.')
    for layer in entry.layers:
        for name, setting in layer.items():
            if name not in kind.globals and not setting.origin.startswith("bundled"):
                raise InputError(
                    f'{setting.origin}: no behavior of "{entry.name}" reads {name}.{suggest(name, kind.globals)}'
                )
    values, sources = layers.resolve(kind.globals, entry.layers)
    try:
        shapes = array_shapes(kind, values, game)
    except TooLarge as error:
        raise _too_large(error, entry, game, values, sources) from None
    except Exception as error:
        raise InputError(f'{place}: the arrays of "{entry.name}" cannot be sized: {error}') from error
    entrant = Entrant(entry.name, kind, values, shapes, entry.count, twin=entry.twin)
    return _with_table(entrant, game, sources), sources


def _too_large(error: TooLarge, entry: Entry, game: Game, values: Mapping[str, Any], sources: Layer) -> InputError:
    numbers = [name for name in error.settings if isinstance(values[name], int)]
    if not numbers:
        return InputError(f'{entry.origin}: {game.name} has too many states for "{entry.name}": {error}')
    name = max(numbers, key=lambda name: sources[name].origin != DEFAULT)
    return InputError(f"{sources[name].origin}: with {name} {shown(values[name])}, {error}")


def _with_table(entrant: Entrant, game: Game, sources: Layer) -> Entrant:
    path = entrant.values.get(TABLE_FILE)
    if not path:
        return entrant
    space = space_of(entrant, game)
    if space is None:
        raise InputError(f'{sources[TABLE_FILE].origin}: "{entrant.name}" has no table that a file could fill.')
    table = load_table(short_path(path), game.name, space, first_value(entrant, VALUES))
    insisted = {name for name, source in sources.items() if source.direct}
    return replace(entrant, born_with=first_values(table, entrant, insisted))
