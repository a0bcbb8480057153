"""Matches of hex_mcts at equal processor time, each opening played from both sides.

    python benchmarks/hex_strength.py openspiel | uct | plain | with[out]:PART [--games N] [--seconds S] [--size N]
    python benchmarks/hex_strength.py htp --command "mohex" --setup "param_mohex max_games 4000" [--sgf FOLDER]

`plain` is hex_mcts without any of its knowledge. Searches end early and an outside program keeps its own time, so
after each game our seconds are corrected to bring the two sides' total times together. Times count only until
hex_mcts has proved who wins: from there its moves are free, which would otherwise earn it time for the next game.
"""

import argparse
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import psutil
from scipy.stats import binomtest

from playchain.hex.engine.mcts import NO_KNOWLEDGE, Knowledge, Mcts
from playchain.hex.game import RESIGN, HexGame, Position
from playchain.hex.htp.client import HtpProgram
from playchain.hex.rules import hex_rules
from playchain.hex.sgf import save_sgf
from playchain.search.budget import Budget, Meter
from playchain.search.uct import Uct

# On 11x11 no two are the same under the half turn, and none is near the centre, where the first move decides the game.
OPENINGS = "a2 a3 a4 a5 a6 a7 a8 a9 a10 a11 b1 c1 e1 g1 i1 b2 c2 d2 e2 f2 g2 h2 i2 b4 f3".split()  # noqa: SIM905
PROGRAMS: list[psutil.Process] = []


class Choice(NamedTuple):
    move: int
    proved: bool = False


Chooser = Callable[[Position, float], Choice]


@dataclass
class Side:
    name: str
    choose: Chooser
    seconds: float
    new_game: Callable[[], None] = lambda: None
    spent: float = 0.0
    moves: int = 0

    def move(self, position: Position, timed: bool) -> Choice:
        started = processor_seconds()
        choice = self.choose(position, self.seconds)
        if timed:
            self.spent, self.moves = self.spent + processor_seconds() - started, self.moves + 1
        return choice


def processor_seconds() -> float:
    """Ours and an outside program's together. Other work on the machine then favours neither side."""
    return time.process_time() + sum(sum(program.cpu_times()[:2]) for program in PROGRAMS)


def mcts(size: int, knowledge: Knowledge, seed: int) -> Chooser:
    engine = Mcts(size, knowledge=knowledge, seed=seed)

    def choose(position: Position, seconds: float) -> Choice:
        report = engine.search(position, Budget(seconds=seconds))
        return Choice(RESIGN if report.proved and report.win_estimate == 0 else report.move, report.proved)

    return choose


def uct(size: int, seed: int) -> Chooser:
    engine = Uct(hex_rules(size, "free"), seed=seed)
    return lambda position, seconds: Choice(
        engine.search(position.board(), position.player, Budget(seconds=seconds)).move
    )


def openspiel(size: int, seed: int) -> Chooser:
    """Its bot takes simulations, so they are set from its speed on the last move."""
    import pyspiel

    game, speed = pyspiel.load_game("hex", {"board_size": size}), [10_000.0]

    def choose(position: Position, seconds: float) -> Choice:
        state, stones = game.new_initial_state(), (position.stones(0), position.stones(1))
        for turn in range(len(stones[0]) + len(stones[1])):
            state.apply_action(stones[turn % 2][turn // 2])
        simulations, started = max(int(speed[0] * seconds), 2), time.process_time()
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, simulations, 1000, True, seed, False)
        move = bot.step(state)
        speed[0] = min(simulations / (time.process_time() - started), 2 * speed[0])
        return Choice(int(move))

    return choose


def opponent(options: argparse.Namespace) -> Side:
    name, size, seed = options.opponent, options.size, options.seed + 1000
    if name == "htp":
        others = set(psutil.Process().children())
        program = HtpProgram(options.command, setup=options.setup)
        program.prepare(size)
        PROGRAMS.extend(set(psutil.Process().children()) - others)
        return Side(name, lambda position, _: Choice(program.choose(position)), 0, lambda: program.prepare(size))
    switch, _, part = name.partition(":")
    if switch in ("with", "without"):
        return Side(name, mcts(size, replace(Knowledge(), **{part: switch == "with"}), seed), options.seconds)
    players = {"openspiel": openspiel, "uct": uct, "plain": lambda size, seed: mcts(size, NO_KNOWLEDGE, seed)}
    return Side(name, players[name](size, seed), options.seconds)


def play(first: Side, second: Side, opening: str, size: int = 11) -> HexGame:
    game = HexGame(size, "free", first_colour="black")
    game.names = first.name, second.name
    game.play(opening)
    first.new_game()
    second.new_game()
    decided = False
    while game.winner is None:
        choice = (first, second)[game.to_move].move(game.position, timed=not decided)
        decided |= choice.proved
        game.play(choice.move)
    return game


def elo(share: float) -> str:
    return f"{400 * math.log10(share / (1 - share)):+.0f}" if 0 < share < 1 - 1e-9 else "+inf" if share else "-inf"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opponent")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.02)
    parser.add_argument("--size", type=int, default=11)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--command", default="")
    parser.add_argument("--setup", action="append", default=[])
    parser.add_argument("--sgf", type=Path)
    options = parser.parse_args()
    Meter.clock = staticmethod(time.process_time)
    ours, theirs = Side("hex_mcts", mcts(options.size, Knowledge(), options.seed), options.seconds), opponent(options)
    openings = [name for name in OPENINGS if max(ord(name[0]) - ord("a") + 1, int(name[1:])) <= options.size]
    wins = allowed = 0
    for number in range(options.games):
        side = number % 2
        game = play(*(ours, theirs)[:: 1 - 2 * side], openings[number // 2 % len(openings)], options.size)
        wins += game.winner == side
        if options.sgf:
            options.sgf.mkdir(parents=True, exist_ok=True)
            save_sgf(game, options.sgf / f"{number + 1:03}.sgf")
        allowed += ours.seconds
        ours.seconds = allowed / (number + 1) * (theirs.spent / ours.spent) ** 2
        if number % 10 == 9 or number == options.games - 1:
            low, high = binomtest(wins, number + 1).proportion_ci(method="wilson")
            print(
                f"hex_mcts v {theirs.name}: {wins} of {number + 1} ({low:.0%} to {high:.0%}), "
                f"Elo {elo(wins / (number + 1))} ({elo(low)} to {elo(high)}); "
                f"seconds a move {ours.spent / ours.moves:#.3g} v {theirs.spent / theirs.moves:#.3g}",
                flush=True,
            )


if __name__ == "__main__":
    main()
