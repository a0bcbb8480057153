"""A strategy of the Axelrod library, playing in one of our episodes."""

import math
from difflib import get_close_matches
from functools import cache
from typing import Any

from playchain.chain.records import NO_MOVE, UNLIMITED
from playchain.errors import InputError


def library() -> Any:
    try:
        import axelrod
    except ImportError as error:
        raise InputError("needs the Axelrod library. Install it with: pip install axelrod") from error
    return axelrod


def strategy_class(name: str) -> Any:
    """By its class name or its title, whatever the case and spacing. An error's text follows a setting's name."""
    known = _strategies()
    if _plain(name) not in known:
        nearest = get_close_matches(_plain(name), known, n=1)
        hint = f' Did you mean "{known[nearest[0]].__name__}"?' if nearest else ""
        raise InputError(f'must name a strategy of the Axelrod library, which has no "{name}".{hint}')
    return known[_plain(name)]


class Guest:
    """The strategy sees a stand-in for its opponent, which has a history and nothing else."""

    def __init__(self, name: str) -> None:
        self._axelrod = axelrod = library()
        self._actions = axelrod.Action.C, axelrod.Action.D
        self._player, self._opponent = strategy_class(name)(), axelrod.Player()

    def start(self, ctx: Any, seed: int) -> None:
        (reward, sucker), (temptation, punishment) = ctx.payoffs.tolist()
        game = self._axelrod.Game(*map(_whole_if_possible, (reward, sucker, temptation, punishment)))
        length = math.inf if ctx.length == UNLIMITED else ctx.length
        for player in (self._player, self._opponent):
            player.reset()
            player.set_match_attributes(length=length, game=game, noise=ctx.noise)
        self._player.set_seed(seed)

    def move(self, my_last: int, their_last: int) -> int:
        if my_last != NO_MOVE:
            self._player.update_history(self._actions[my_last], self._actions[their_last])
            self._opponent.update_history(self._actions[their_last], self._actions[my_last])
        return self._actions.index(self._player.strategy(self._opponent))


@cache
def _strategies() -> dict[str, Any]:
    classes = library().all_strategies
    return {_plain(item.name): item for item in classes} | {_plain(item.__name__): item for item in classes}


def _plain(name: str) -> str:
    return "".join(letter for letter in name.lower() if letter not in " _-")


def _whole_if_possible(payoff: float) -> float:
    return int(payoff) if payoff.is_integer() else payoff
