"""An agent's own behaviors, run in Python on a made-up past, once for each way that its coins can fall."""

from typing import Any

from playchain.analysis.ceiling.outside import Outside
from playchain.analysis.ceiling.reads import OTHER, OWN, Mind, NoCeiling, Past, Reads
from playchain.analysis.ceiling.watched import WatchedContext
from playchain.chain.blueprint import Blueprint, Entrant
from playchain.chain.records import AGENT, NO_MOVE, START, TURN
from playchain.files import short_path
from playchain.games.matrix import MatrixGame

MAX_BRANCHES = 1000
_NO_STEP = 0
# Looking outside the agent is slow, so after the first passes only a sample is checked.
_ALWAYS_CHECKED, _THEN_EVERY = 200, 37


class Coins:
    """Replays one pass with every sequence of results of `me.chance` and `me.pick`, like an odometer."""

    def __init__(self) -> None:
        self.results: list[int] = []
        self.counts: list[int] = []
        self.tossed, self.probability = 0, 1.0

    def chance(self, probability: float) -> bool:
        if not 0.0 < probability < 1.0:
            return bool(probability >= 1.0)
        happens = self._toss(2) == 1
        self.probability *= probability if happens else 1.0 - probability
        return happens

    def pick(self, count: int) -> int:
        if count <= 1:
            return 0
        self.probability /= count
        return self._toss(count)

    def random(self) -> float:
        raise NoCeiling("calls me.random(), whose results cannot be listed. Those of me.chance and me.pick can")

    def advance(self) -> bool:
        """Go on to the next sequence. False after the last, when it is ready for another pass."""
        self.tossed, self.probability = 0, 1.0
        while self.results and self.results[-1] + 1 >= self.counts[-1]:
            del self.results[-1], self.counts[-1]
        if self.results:
            self.results[-1] += 1
        return bool(self.results)

    def _toss(self, count: int) -> int:
        if self.tossed == len(self.results):
            if self.tossed == MAX_BRANCHES or count > MAX_BRANCHES:
                raise _too_many_branches()
            self.results.append(0)
            self.counts.append(count)
        self.tossed += 1
        return self.results[self.tossed - 1]


class Opponent:
    def __init__(self, entrant: Entrant, game: MatrixGame, side: int, reads: Reads) -> None:
        """`side` is its own."""
        self.kind, self.passes_run, self._outside = entrant.kind, 0, Outside(entrant.kind)
        self._actions = len(game.actions[side])
        self._blueprint = blueprint = Blueprint(entrant, game, _NO_STEP)
        start, size = blueprint.record.episode_at, blueprint.record.episode_size
        self._fields = blueprint.image.data.cast("B")[start : start + size]
        self._newborn = Mind(bytes(self._fields), self.kind.packed_chain)
        self._ctx, self._coins, self._meant = WatchedContext(game, side, reads), Coins(), NO_MOVE
        self._agent = AGENT.at(blueprint.newborn._address)
        vars(self._agent)[self.kind.layout] = self._watched_me(reads)  # type: ignore[index]
        blueprint.view(self._agent)

    def start(self) -> dict[Mind, float]:
        """How likely it is to begin a match in each state of mind."""
        return self._outcomes(self._newborn, Past(), START) if self.kind.passes & START else {self._newborn: 1.0}

    def turn(self, mind: Mind, past: Past) -> dict[Mind, float]:
        """How likely each state of mind is after a turn. Its `meant` is the move chosen."""
        return self._outcomes(mind, past, TURN)

    def _outcomes(self, mind: Mind, past: Past, phase: int) -> dict[Mind, float]:
        ctx, agent, coins = self._ctx, self._agent, self._coins
        ctx.round, ctx._past, ctx._phase, self._meant = len(past.mine), past, phase, mind.meant
        outcomes: dict[Mind, float] = {}
        for _ in range(MAX_BRANCHES):
            self._fields[:], agent._chain, agent.move = mind.fields, mind.chain, NO_MOVE
            self._run(phase)
            if self.passes_run < _ALWAYS_CHECKED or not self.passes_run % _THEN_EVERY:
                self._outside.check()
            after = Mind(bytes(self._fields), agent._chain, agent.move if phase == TURN else NO_MOVE)
            outcomes[after] = outcomes.get(after, 0.0) + coins.probability
            if not coins.advance():
                return outcomes
        raise _too_many_branches()

    def _run(self, phase: int) -> None:
        self.passes_run += 1
        try:
            self.kind.step(self._agent, self._ctx, phase)
            if phase == TURN and not 0 <= self._agent.move < self._actions:
                raise ValueError("no legal move was set")
        except NoCeiling:
            raise
        except Exception as error:
            failed = self.kind.behaviors[max(self._ctx._running, 1) - 1]
            raise NoCeiling(
                f'can be made to fail in round {self._ctx.round} ({short_path(failed.file)}, "{failed.name}": '
                f"{type(error).__name__}: {error})"
            ) from error

    def _watched_me(self, reads: Reads) -> Any:
        ctx, coins = self._ctx, self._coins

        def last_move(side: int) -> property:
            def read(_: Any) -> Any:
                if not ctx.round:
                    return NO_MOVE
                reads.note_recent(side, 1)
                return ctx._past.moves(side)[-1]

            return property(read)

        def meant(_: Any) -> int:
            reads.note("meant")
            return self._meant

        members = {"my_last": last_move(OWN), "their_last": last_move(OTHER), "meant": property(meant)}
        tosses = {"chance": coins.chance, "pick": coins.pick, "random": coins.random}
        watched: Any = type("me", (type(self._blueprint.newborn),), members | tosses)
        return watched.from_address(self._agent._address)


def _too_many_branches() -> NoCeiling:
    return NoCeiling(f"has more than {MAX_BRANCHES:,} chance outcomes in one turn")
