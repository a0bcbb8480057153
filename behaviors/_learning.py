"""What the learning steps share. Behaviors that name the same field share it."""

import math
from collections.abc import Mapping
from typing import Any

from playchain import Context, Field, Global, Me
from playchain.learning.first_values import FirstValues
from playchain.learning.states import NumberedStates, States, StateSpace, state_space
from playchain.native import highest

OPTIMIZED_EPSILON = 0.01
MANY_ACTIONS = 6

TABLE_GLOBALS = {
    "initial_q": FirstValues(0.0, "The values in a new Q-table", min=-1e12, max=1e12),
    "q_table": Global("", "A saved Q-table to start from", file=True),
}
MODE_GLOBALS = {
    "learning": Global(
        True, "False freezes the table and the rates, for evaluation", when_frozen=False, stops="learning"
    ),
    "mode": Global(
        "training",
        "training explores by epsilon, which decays; play by play_epsilon; optimized by 0.01, and does not learn",
        choices=("training", "play", "optimized"),
        when_frozen="play",
    ),
}
EPSILON = {"epsilon": Global(1.0, "Chance of a random action, before any decay", min=0, max=1, when_frozen=0.0)}
LEARNING_RATE = {"learning_rate": Global(0.1, "How far each update moves a value to its target", min=0, max=1)}
UPDATE_GLOBALS = {
    **LEARNING_RATE,
    "discount_factor": Global(0.95, "What the next step's reward is worth against this one's", min=0, max=1),
    **MODE_GLOBALS,
    **TABLE_GLOBALS,
}

# The library steps take the table's shape from whichever game's `reward` is in the chain.
Q = {"q": Field("initial_q", lifetime="agent", shape=(None, None))}
CHOICE_FIELDS = {
    **Q,
    "states_met": Field(False, lifetime="agent", shape=None),
    "q_state": 0,
    "action": 0,
    "pending": False,
}
LAST_UPDATE_FIELDS = {
    "updates": 0,
    "updated_state": 0,
    "updated_action": 0,
    "updated_reward": 0.0,
    "updated_future": 0.0,
    "updated_from": 0.0,
    "updated_rate": 0.0,
}
UPDATE_FIELDS = {**CHOICE_FIELDS, **LAST_UPDATE_FIELDS, "reward": 0.0, "next_q_state": 0}


@States
def _states(settings: Mapping[str, Any], game: Any) -> StateSpace:
    return state_space(game, settings)


def _actions(settings: Mapping[str, Any], game: Any) -> int:
    return max(map(len, game.actions))


REWARD_FIELDS = {
    "q": Field("initial_q", lifetime="agent", shape=(_states, _actions)),
    "states_met": Field(False, lifetime="agent", shape=_states),
    "reward": 0.0,
    "next_q_state": 0,
}


def table_fields(states: Any, actions: Any) -> dict[str, Any]:
    """As REWARD_FIELDS, outside games. Each is a number, a global's name, or a function of (globals, game)."""

    @States
    def rows(settings: Mapping[str, Any], game: Any) -> StateSpace:
        sizes = (size(settings, game) if callable(size) else settings.get(size, size) for size in (states, actions))
        return NumberedStates(*sizes)

    table = Field("initial_q", lifetime="agent", shape=(rows, actions))
    return {**REWARD_FIELDS, "q": table, "states_met": Field(False, lifetime="agent", shape=rows)}


def learns(me: Me) -> bool:
    return bool(me.learning and me.mode != "optimized")


def trains(me: Me) -> bool:
    return bool(me.learning and me.mode == "training")


def fills_a_row(me: Me, ctx: Context) -> bool:
    """With many actions, all of them legal, a row of the table is quicker to scan as a whole."""
    return bool(ctx.actions >= MANY_ACTIONS and len(ctx.legal) == ctx.actions == me.q.shape[1])


def best_value(me: Me, ctx: Context, state: int) -> float:
    if fills_a_row(me, ctx):
        return highest(me.q[state])
    q, best = me.q, -math.inf
    for action in ctx.legal:
        value = q[state, action]
        if value > best:
            best = value
    return best


def credit(me: Me, ctx: Context, state: int, action: int, reward: float, future: float) -> None:
    """Move one value towards its target. The numbers are kept only where someone could look at them."""
    q = me.q
    old = q[state, action]
    q[state, action] = old + me.learning_rate * (reward + me.discount_factor * future - old)
    if ctx.traced:
        me.updates += 1
        me.updated_state, me.updated_action, me.updated_from = state, action, old
        me.updated_reward, me.updated_future, me.updated_rate = reward, future, me.learning_rate


def take(me: Me, action: int) -> None:
    me.action, me.pending = action, True
    me.states_met[me.q_state] = True


def decayed(rate: float, decay: float, floor: float) -> float:
    """A rate that starts below its floor stays where it is."""
    lower = rate * (1.0 - decay)
    # Processors are a hundred times slower on the denormal numbers that endless decay would reach.
    return max(lower if lower > 1e-300 else 0.0, min(floor, rate))
