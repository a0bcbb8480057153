"""An agent's own behaviors, run in Python on a made-up past, once for each way that its coins can fall."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from playchain.base.files import short_path
from playchain.chain.blueprint import Blueprint, Entrant
from playchain.chain.kind import BEYOND_MOVES
from playchain.chain.records import AGENT, NO_MOVE, START, TURN
from playchain.exact.ceiling.outside import Outside
from playchain.exact.ceiling.reads import OTHER, OWN, Mind, NoCeiling, Past, Reads, new_tuple
from playchain.exact.ceiling.watched import SEE_THROUGH_STAND_INS, WatchedContext
from playchain.exact.chances import MAX_BRANCHES, Coins, Dice, Refusal, Unlistable, every_way
from playchain.games.stage import StageGame
from playchain.learning.freezing import frozen, has_stopped_learning
from playchain.learning.q_table import MET
from playchain.learning.rows import ROW_INDEX

_TOO_MANY_BRANCHES = f"has more than {MAX_BRANCHES:,} chance outcomes in one turn"
_NOT_COMPARED = "uses me.random() in a way whose results cannot be listed. Only scale it, and compare or round it"
_NO_STEP = 0
# Looking outside the agent is slow, so after the first passes only a sample is checked.
_ALWAYS_CHECKED, _THEN_EVERY = 200, 37


def as_it_stands(entrant: Entrant, me: Any) -> Entrant:
    """A frozen copy of a living agent."""
    kind = entrant.kind
    names = [name for name in (*kind.globals, *kind.lasting_fields) if name in kind.layout.members]
    copied = {name: np.array(value) if np.ndim(value := getattr(me, name)) else value for name in names}
    return frozen(replace(entrant, born_with=copied))


def check_fixed(entrant: Entrant) -> None:
    kind = entrant.kind
    if kind.is_worldly:
        raise NoCeiling(BEYOND_MOVES)
    if (lasting := [*kind.lasting_fields, *kind.rates]) and not has_stopped_learning(entrant):
        raise NoCeiling(f'learns (it keeps "{lasting[0]}" from one match to the next)')
    if kind.resources:
        raise NoCeiling(f'keeps its state in a Python object, "{next(iter(kind.resources))}"')


class Opponent:
    def __init__(self, entrant: Entrant, game: StageGame, side: int, reads: Reads, *, endless: bool = False) -> None:
        """`side` is its own."""
        self.kind, self.passes_run, self._outside = entrant.kind, 0, Outside(entrant.kind)
        self._actions = len(game.actions[side])
        self._blueprint = blueprint = Blueprint(entrant, game, _NO_STEP)
        start, size = blueprint.record.episode_at, blueprint.record.episode_size
        self._fields = blueprint.image.data.cast("B")[start : start + size]
        self._newborn = Mind(bytes(self._fields), self.kind.packed_chain)
        self._ctx, self._mind = WatchedContext(game, side, reads, endless=endless), self._newborn
        self._ctx._true_arrays = any(SEE_THROUGH_STAND_INS & item.names_used for item in self.kind.behaviors)
        self._coins: Dice = Coins()
        self._agent = AGENT.at(blueprint.newborn._address)
        vars(self._agent)[self.kind.layout] = self._watched_me(reads)  # type: ignore[index]
        blueprint.view(self._agent)
        self._lasting = {name: np.array(self.field(name)) for name in (*self.kind.lasting_fields, *self.kind.rates)}

    def start(self) -> dict[Mind, float]:
        """How likely it is to begin a match in each state of mind."""
        return self._outcomes(self._newborn, Past(), START) if self.kind.passes & START else {self._newborn: 1.0}

    def turn(self, mind: Mind, past: Past, round: Any = None) -> dict[Mind, float]:
        """How likely each state of mind is after a turn. Its `meant` is the move chosen.

        `round` is for a past that holds only the latest rounds. Its moves may also be bytes.
        """
        if isinstance(past.mine, bytes):
            past = past._replace(mine=past.mine.decode("latin-1"), theirs=past.theirs.decode("latin-1"))
        return self._outcomes(mind, past, TURN, round)

    def field(self, name: str) -> Any:
        return getattr(self._blueprint.newborn, name)

    def mind_of(self, me: Any) -> Mind:
        """That of a living agent of its kind."""
        fields = ctypes.string_at(me._address + self._blueprint.record.episode_at, len(self._fields))
        return Mind(fields, me._chain, me.meant)

    def past_after(self, past: Past, moves: Sequence[int]) -> Past:
        """With one more round of all seats' moves, and no scores."""
        side = self._ctx.side
        others = self._ctx._code_of((*moves[:side], *moves[side + 1 :]))
        return Past(past.mine + chr(moves[side]), past.theirs + chr(others))

    def check_unchanged(self) -> None:
        """A frozen learner still marks the states that it meets, which matters only to a behavior that reads them."""
        read = {name for item in self.kind.behaviors if not item.is_bundled for name in item.names_used}
        for name, first in self._lasting.items():
            matters = name not in (MET, ROW_INDEX) or name in read
            if matters and np.asarray(self.field(name)).tobytes() != first.tobytes():
                raise NoCeiling(f'learns (it changes "{name}" though it is frozen)')

    def _outcomes(self, mind: Mind, past: Past, phase: int, round: Any = None) -> dict[Mind, float]:
        ctx = self._ctx
        ctx.round, ctx._past, ctx._phase, self._mind = len(past.mine) if round is None else round, past, phase, mind
        outcomes: dict[Mind, float] = {}
        try:
            for after, chance in every_way(self._run, Coins):
                outcomes[after] = outcomes.get(after, 0.0) + chance
        except Unlistable:
            raise NoCeiling(_NOT_COMPARED if self._coins.drew_a_real else _TOO_MANY_BRANCHES) from None
        except Refusal as refusal:
            raise NoCeiling(str(refusal)) from None
        except NoCeiling:
            if ctx._true_arrays:
                raise
            ctx._true_arrays = True  # the stand-in for a history may be what failed
            return self._outcomes(mind, past, phase, round)
        return outcomes

    def _run(self, coins: Dice) -> Mind:
        agent, phase, self._coins = self._agent, self._ctx._phase, coins
        self._fields[:], agent._chain, agent.move = self._mind.fields, self._mind.chain, NO_MOVE
        self.passes_run += 1
        try:
            self.kind.step(agent, self._ctx, phase)
            if phase == TURN and not 0 <= agent.move < self._actions:
                raise ValueError("no legal move was set")
        except Exception as error:
            coins.refuse_if_at_fault(error)
            failed = self.kind.behaviors[max(self._ctx._running, 1) - 1]
            when = f"in round {self._ctx.round} " * isinstance(self._ctx.round, int)
            raise NoCeiling(
                f'can be made to fail {when}({short_path(failed.file)}, "{failed.name}": '
                f"{type(error).__name__}: {error})"
            ) from error
        if self.passes_run < _ALWAYS_CHECKED or not self.passes_run % _THEN_EVERY:
            self._outside.check()
        after: Mind = new_tuple(Mind, (self._fields.tobytes(), agent._chain, agent.move if phase == TURN else NO_MOVE))
        return after

    def _watched_me(self, reads: Reads) -> Any:
        ctx = self._ctx

        def last_move(side: int) -> property:
            return property(partial(ctx._last, side))

        def meant(_: Any) -> int:
            reads.note("meant")
            return self._mind.meant

        def toss(name: str) -> property:
            return property(lambda _: getattr(self._coins, name))

        members = {"my_last": last_move(OWN), "their_last": last_move(OTHER), "meant": property(meant)}
        tosses = {name: toss(name) for name in ("chance", "pick", "random")}
        watched: Any = type("me", (type(self._blueprint.newborn),), members | tosses)
        return watched.from_address(self._agent._address)
