"""A matrix game from its YAML file."""

from typing import Any

import numpy as np

from playchain.errors import InputError
from playchain.games.game import GameType
from playchain.games.matrix import MAX_ACTIONS, MAX_PAYOFF, matrix_game
from playchain.settings import Global, shown
from playchain.workspace.schemas import MatrixGameSchema, validated
from playchain.workspace.yaml_files import place_of

_PAYOFF = Global(0.0, min=-MAX_PAYOFF, max=MAX_PAYOFF)


def read_matrix_game(name: str, document: Any) -> GameType:
    spec = validated(MatrixGameSchema, document)
    names = tuple(spec.actions), tuple(spec.second_actions or spec.actions)
    for key, actions in zip(("actions", "second_actions"), names, strict=True):
        if not 2 <= len(actions) <= MAX_ACTIONS or len({action.lower() for action in actions}) < len(actions):
            raise InputError(f"{place_of(document, key)}: a side needs from 2 to {MAX_ACTIONS} actions, all different.")
        if not all(action.replace("_", "").isalnum() for action in actions):
            raise InputError(f"{place_of(document, key)}: an action's name has only letters, digits and underscores.")
    if spec.payoffs is None:
        if (len(names[0]), len(names[1])) != (2, 2):
            raise InputError(
                f'{place_of(document)}: "payoffs" is missing. Only a 2 by 2 game can take them from the globals.'
            )
        return matrix_game(name, names, None, spec.description)
    return matrix_game(name, names, _payoff_table(document, len(names[0]), len(names[1])), spec.description)


def _payoff_table(document: Any, height: int, width: int) -> np.ndarray:
    """Cells are all pairs, or all single numbers for a symmetric game."""
    rows = document["payoffs"]
    if len(rows) != height:
        raise InputError(
            f"{place_of(document, 'payoffs')}: payoffs needs {height} rows, one for each action, not {len(rows)}."
        )
    table, paired = np.zeros((height, width, 2)), None
    for row_number, row in enumerate(rows):
        place = place_of(document, "payoffs", row_number)
        if not isinstance(row, list) or len(row) != width:
            raise InputError(f"{place}: row {row_number + 1} of payoffs needs {width} entries, and is {shown(row)}.")
        for column, cell in enumerate(row):
            paired = isinstance(cell, list) if paired is None else paired
            if paired != isinstance(cell, list) or (paired and len(cell) != 2):
                raise InputError(f"{place}: payoffs are all single numbers or all pairs, and one is {shown(cell)}.")
            try:
                table[row_number, column] = [_PAYOFF.check(number) for number in (cell if paired else [cell])]
            except ValueError as error:
                raise InputError(f"{place}: a payoff {error}.") from None
    if not paired:
        if height != width:
            raise InputError(
                f"{place_of(document, 'payoffs')}: the sides have different actions, so give pairs of payoffs."
            )
        table[:, :, 1] = table[:, :, 0].T
    return table
