"""The strategies of the Axelrod library, entered as axelrod:Name. It is imported only once one is named."""

from typing import Any

from playchain import Context, Global, Me, behavior
from playchain.settings import shown

SEEDS = 2**32


def _strategy_name(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be the name of an Axelrod strategy, not {shown(value)}")
    if not value:
        return value
    from playchain.interop.axelrod_guest import strategy_class

    return str(strategy_class(value).__name__)


def _guest(me: Any, game: Any) -> Any:
    if not me.axelrod_strategy:
        raise ValueError("name a strategy, as in axelrod:TitForTat")
    from playchain.interop.axelrod_guest import Guest

    return Guest(me.axelrod_strategy)


@behavior(
    game="two_actions",
    on=("start", "turn"),
    globals={"axelrod_strategy": Global("", "The Axelrod strategy that axelrod_guest plays", parse=_strategy_name)},
    resources={"guest": _guest},
)
def axelrod_guest(me: Me, ctx: Context) -> None:
    """Play as a strategy of the Axelrod library does."""
    if ctx.starting:
        me.guest.start(ctx, seed=me.pick(SEEDS))
    else:
        me.move = me.guest.move(me.my_last, me.their_last)
