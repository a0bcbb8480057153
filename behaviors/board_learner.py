"""The learner's two steps that know about board games."""

from _learning import REWARD_FIELDS, TABLE_GLOBALS

from playchain import Context, Me, behavior
from playchain.games.board import REWARDS


@behavior(game="board", on=("turn", "end"), fields=REWARD_FIELDS, globals={**REWARDS, **TABLE_GLOBALS})
def reward(me: Me, ctx: Context) -> None:
    """Score the agent's last move together with the reply, and make the next state from the board."""
    if ctx.terminal:
        me.reward = me.win_reward if ctx.result > 0 else me.loss_reward if ctx.result < 0 else me.draw_reward
        return
    me.reward = me.move_reward if ctx.round > 0 else 0.0
    rules, board, state = ctx.rules, ctx.board, 0
    for cell in range(rules.cells):
        if not 0 <= board[cell] < rules.marks:
            raise ValueError("a cell holds a number past the game's `marks`")
        state = state * rules.marks + board[cell]
    me.next_q_state = state


@behavior(game="board", on=("start", "turn"), fields={"action": 0}, attaches=("update_q", "action", "control"))
def strategy_q(me: Me, ctx: Context) -> None:
    """Attach the library steps at the start, so that the first move is learned too, and play what they pick."""
    if ctx.starting:
        me.attach("update_q", after="reward")
        me.attach("action", after="update_q")
        me.attach("control")
    else:
        me.move = me.action
