"""The library steps of Q-learning. They know nothing of any game."""

import math

from _learning import (
    CHOICE_FIELDS,
    EPSILON,
    LEARNING_RATE,
    MODE_GLOBALS,
    OPTIMIZED_EPSILON,
    TABLE_GLOBALS,
    UPDATE_FIELDS,
    UPDATE_GLOBALS,
    best_value,
    credit,
    decayed,
    fills_a_row,
    learns,
    take,
    trains,
)

from playchain import Context, Field, Global, Me, behavior
from playchain.native import clear_best


@behavior(on=("turn", "end"), fields=UPDATE_FIELDS, globals=UPDATE_GLOBALS)
def update_q(me: Me, ctx: Context) -> None:
    """Credit the pending action with its reward and the best value of the state that followed (Watkins 1989)."""
    if me.pending and learns(me):
        # A match ends by the clock, which the agent cannot see, so its last state still has a future.
        future = 0.0 if ctx.terminal else best_value(me, ctx, me.next_q_state)
        credit(me, ctx, me.q_state, me.action, me.reward, future)
    me.pending = False
    me.q_state = me.next_q_state


@behavior(
    fields=CHOICE_FIELDS,
    globals={
        **EPSILON,
        "play_epsilon": Global(0.1, "Chance of a random action in the mode play", min=0, max=1, when_frozen=0.0),
        **MODE_GLOBALS,
        **TABLE_GLOBALS,
    },
)
def action(me: Me, ctx: Context) -> None:
    """Pick the best legal action, or with chance epsilon any. Ties are broken at random."""
    epsilon = me.epsilon if me.mode == "training" else me.play_epsilon if me.mode == "play" else OPTIMIZED_EPSILON
    if me.chance(epsilon):
        legal = ctx.legal
        take(me, legal[me.pick(len(legal))])
    else:
        take(me, best_action(me, ctx))


def best_action(me: Me, ctx: Context) -> int:
    q, state = me.q, me.q_state
    if ctx.actions == len(ctx.legal) == 2:  # the usual case, in fewer steps
        if q[state, 0] > q[state, 1]:
            return 0
        if q[state, 1] > q[state, 0] > -math.inf:
            return 1
    chosen = clear_best(q[state]) if fills_a_row(me, ctx) else -1
    if chosen >= 0:
        return chosen
    chosen, best, ties = 0, -math.inf, 0
    for candidate in ctx.legal:
        value = q[state, candidate]
        if value == best:
            ties += 1
            if me.pick(ties) == 0:
                chosen = candidate
        elif value > best:
            chosen, best, ties = candidate, value, 1
    return chosen


@behavior(
    on=("turn", "end"),
    fields={"steps_trained": Field(0, lifetime="agent"), "episodes_trained": Field(0, lifetime="agent")},
    globals={
        **EPSILON,
        "epsilon_decay": Global(0.005, "Epsilon is multiplied by 1 minus this at each decay", min=0, max=1),
        "epsilon_min": Global(0.0, "Epsilon decays no lower than this", min=0, max=1),
        **LEARNING_RATE,
        "learning_rate_decay": Global(
            0.0, "The learning rate is multiplied by 1 minus this at each decay", min=0, max=1
        ),
        "learning_rate_min": Global(0.0, "The learning rate decays no lower than this", min=0, max=1),
        "decay_per": Global("episode", "When the rates decay", choices=("episode", "round")),
        **MODE_GLOBALS,
    },
    adjusts=("epsilon", "learning_rate"),
)
def control(me: Me, ctx: Context) -> None:
    """Count this agent's steps and episodes, and decay its rates."""
    if not learns(me):
        return
    ending = ctx.ending
    if ending:
        me.episodes_trained += 1
    else:
        me.steps_trained += 1
    if ending == (me.decay_per == "episode") and trains(me):
        me.epsilon = decayed(me.epsilon, me.epsilon_decay, me.epsilon_min)
        me.learning_rate = decayed(me.learning_rate, me.learning_rate_decay, me.learning_rate_min)
