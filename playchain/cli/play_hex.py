"""`playchain play hex`: people and agents in any pairing, at the terminal."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playchain.cli.hex_records import GameNumber, ListGames, list_games, open_game
from playchain.cli.options import ORIGIN, Seed, Set, WorkspaceFolder, overrides
from playchain.cli.prompts import PEOPLE, read_command
from playchain.cli.terminal import compiling_shown, try_compiler_ahead
from playchain.errors import InputError

if TYPE_CHECKING:
    from playchain.hex.game import HexGame
    from playchain.hex.player import AgentPlayer

COMMANDS = "Type a cell such as b2, or undo, hint, why, swap, resign, save FILE or quit."
EDGES = ("top and bottom", "left and right")


def play_hex(
    white: Annotated[str, typer.Option("--white", "--first", metavar="human|AGENT", help="Moves first.")] = "human",
    black: Annotated[
        str | None,
        typer.Option(
            "--black",
            "--second",
            "--opponent",
            metavar="human|AGENT",
            help="By default hex_mcts, or human against an agent.",
        ),
    ] = None,
    size: Annotated[int | None, typer.Option(help="From 2 to 19.")] = None,
    level: Annotated[
        str | None, typer.Option(metavar="beginner|casual|club|strong|expert", help="For hex_mcts.")
    ] = None,
    load: Annotated[
        str | None, typer.Option(metavar="FILE.sgf|LINK|MOVES", help="Go on with a saved game, a link or moves.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE.sgf", help="Keep the game here as it goes.")] = None,
    assignments: Set = None,
    seed: Seed = None,
    workspace: WorkspaceFolder = None,
    number: GameNumber = None,
    listing: ListGames = False,
) -> None:
    """Play Hex against the computer or another person, or watch two computers."""
    try_compiler_ahead()
    import secrets

    from playchain.hex.game import HexGame
    from playchain.hex.player import AgentPlayer

    if listing:
        return list_games(load)
    if number is not None and not load:
        raise InputError("--game picks from the file of --load, and none was given.")
    names = white, black or ("hex_mcts" if white.lower() in PEOPLE else "human")
    settings = {"seed": secrets.randbits(32), **overrides(assignments, size=size, seed=seed)}
    game = _loaded(str(load), number, settings) if load else None
    if game:
        settings |= {"size": game.size, "opening_rule": game.opening_rule}
    with ExitStack() as stack:
        stack.enter_context(compiling_shown())

        def player_for(name: str) -> "AgentPlayer":
            return stack.enter_context(closing(AgentPlayer(name, settings, workspace=workspace, origin=ORIGIN)))

        if level and "hex_mcts" not in names:
            raise InputError("--level is for hex_mcts, which is not playing.")
        named = [f"{name}:{level}" if level and name == "hex_mcts" else name for name in names]
        players = [None if name.lower() in PEOPLE else player_for(name) for name in named]
        agreed = next(filter(None, players), None) or player_for("hex_mcts")
        game = game or HexGame(agreed.plan.settings["size"], agreed.plan.settings["opening_rule"])
        game.names = game.names if game.source else (named[0], named[1])
        if save:
            _save(game, save)  # A refusal is better now than after the first move.
        for player in filter(None, players):
            # While a person thinks of the first move, the engine is compiled on another core.
            if not (players[game.to_move] is None and player.compile_ahead()):
                player.prepare(game.size, game.opening_rule)
        _HexSitting(game, players, save).run()


def _loaded(given: str, number: int | None, settings: dict[str, Any]) -> "HexGame":
    size, rule = settings.get("size"), settings.get("opening_rule")
    game = open_game(given, number, int(str(size)) if str(size).isdecimal() else None, rule and str(rule))
    if size is not None and str(size) != str(game.size):
        logging.getLogger("playchain").warning(f"the loaded game has size {game.size}, so size {size} is not used.")
    return game


def _save(game: "HexGame", path: Path | str) -> None:
    from playchain.hex.sgf import save_sgf

    save_sgf(game, path, replace_ours=False)


class _HexSitting:
    def __init__(self, game: "HexGame", players: "list[AgentPlayer | None]", save: Path | None) -> None:
        self.game, self.players, self.save = game, players, save

    def run(self) -> None:
        game = self.game
        print(", and ".join(f"{self._colour(side)} joins {EDGES[side]}" for side in range(2)) + ".")
        if None in self.players:
            print(COMMANDS)
        while True:
            print(f"\n{game.show()}\n")
            if game.winner is not None:
                chain = " ".join(map(game.name, game.winning_chain()))
                print(f"{self._colour(game.winner)} wins" + (f": {chain}" if chain else f" {game.ending}") + ".")
                return
            if player := self.players[game.to_move]:
                self._computer_moves(player)
            elif not self._person_moves():
                return
            self._keep()

    def _keep(self) -> None:
        """A file that can no longer be saved to must not end the game: it can still be saved elsewhere."""
        try:
            if self.save:
                _save(self.game, self.save)
        except InputError as error:
            if self.game.winner is not None or None not in self.players:
                raise
            print(f"{error} Type: save FILE")

    def _colour(self, side: int) -> str:
        return self.game.colours[side].capitalize()

    def _computer_moves(self, player: "AgentPlayer") -> None:
        game = self.game
        report = player.search(game.position)
        chances = f" ({report.win_estimate:.0%} to win, {report.seconds:.1f} s)" if report.visits else ""
        print(f"{self._colour(game.to_move)} plays {game.name(report.move)}{chances}.")
        game.play(report.move)

    def _person_moves(self) -> bool:
        """Take commands until one changes the game. Returns False to quit."""
        game = self.game
        while True:
            text = read_command(f"{self._colour(game.to_move)} to move")
            word, _, rest = text.partition(" ")
            try:
                match word.lower():
                    case "quit":
                        return False
                    case "hint":
                        print(self._hint())
                    case "why":
                        print(explain(game))
                    case "help" | "?":
                        print(COMMANDS)
                    case "save":
                        _save(game, path := rest.strip().strip('"') or "hex.sgf")
                        print(f"Saved as {path}.")
                    case "undo":
                        self._undo()
                        return True
                    case _:
                        game.play(text)
                        return True
            except InputError as error:
                way_out = " Start with --set opening_rule=swap to allow it." * ("without the swap rule" in str(error))
                print(f"No: {str(error).rstrip('.')}.{way_out}")

    def _undo(self) -> None:
        """Back to before a person's last move."""
        history = self.game.history
        if all(self.players[turn.player] for turn in history):
            raise InputError("there is no move of yours to undo")
        while self.players[history[-1].player]:
            self.game.undo()
        self.game.undo()

    def _hint(self) -> str:
        from playchain.hex.engine.mcts import Mcts
        from playchain.search.budget import Budget

        report = Mcts(self.game.size, memory_mb=64).search(self.game.position, Budget(seconds=0.5))
        return f"Try {self.game.name(report.move)} ({report.win_estimate:.0%} to win)."


def explain(game: "HexGame") -> str:
    from playchain.hex.engine.explanation import winning_connection

    connection = winning_connection(game.position)
    if connection is None:
        return "Connections alone do not decide this position."
    edges = dict(zip(("near", "far"), EDGES[connection.player].split(" and "), strict=True))
    key = "" if connection.key is None else f" by playing {game.name(connection.key)}"
    lines = [f"{game.colours[connection.player].capitalize()} wins{key}."]
    for link in connection.links:
        ends = [
            f"the {edges[edge]}" if edge else game.name(stones[0])
            for stones, edge in zip(link.ends, link.edges, strict=True)
        ]
        lines.append(f"  {ends[0]} reaches {ends[1]} through {' '.join(map(game.name, sorted(link.cells)))}")
    return "\n".join(lines)
