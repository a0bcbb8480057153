"""`playchain play`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from playchain.cli import options
from playchain.cli.play_hex import play_hex
from playchain.cli.prompts import PEOPLE
from playchain.cli.terminal import progress_shown, stoppable, try_compiler_ahead
from playchain.errors import InputError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Play against any agent, or a second person.")

Opponent = Annotated[
    str | None,
    typer.Option("--opponent", "--agent", metavar="AGENT", help='Any agent, or "human" for a second person.'),
]
Side = Annotated[str, typer.Option(help="Your side: first, second, a player's name such as O, or alternate.")]
Games = Annotated[int, typer.Option(min=1, help="How many to play in a row.")]
Table = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A saved Q-table for the opponent, by default q_learner.")
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the opponent's Q-table here after each game.")]


@app.command()
def ipd(
    opponent: Opponent = None,
    game: Annotated[str, typer.Option(help="Any other matrix game.")] = "ipd",
    rounds: options.Rounds = None,
    noise: options.Noise = None,
    side: Side = "first",
    games: Games = 1,
    table: Table = None,
    save: Save = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    workspace: options.WorkspaceFolder = None,
) -> None:
    """The prisoner's dilemma, round by round. The opponent is by default that of globals.yaml."""
    given = options.overrides(assignments, seed=seed, rounds=rounds, noise=noise)
    play_at_terminal(game, opponent, given, side, games, table, save, engine, workspace)


@app.command()
def tictactoe(
    opponent: Opponent = None,
    side: Side = "X",
    games: Games = 1,
    table: Table = None,
    save: Save = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    workspace: options.WorkspaceFolder = None,
) -> None:
    """Tic-tac-toe, by default against minimax."""
    given = options.overrides(assignments, seed=seed)
    play_at_terminal("tictactoe", opponent, given, side, games, table, save, engine, workspace)


@app.command("game")
def any_game(
    name: Annotated[str, typer.Argument(help="`playchain list games` shows the choice.")],
    opponent: Opponent = None,
    side: Side = "first",
    games: Games = 1,
    table: Table = None,
    save: Save = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    workspace: options.WorkspaceFolder = None,
) -> None:
    """Any game by name, your own included. On a board the opponent is by default minimax."""
    given = options.overrides(assignments, seed=seed)
    play_at_terminal(name, opponent, given, side, games, table, save, engine, workspace)


def play_at_terminal(
    game: str,
    opponent: str | None,
    given: dict[str, Any],
    side: str,
    games: int,
    table: Path | None,
    save: Path | None,
    engine: str,
    workspace: Path | None,
) -> None:
    with stoppable():
        try_compiler_ahead(engine)
        from contextlib import closing

        from playchain.api import with_rounds
        from playchain.cli.sitting import Sitting
        from playchain.hosting.host import Host
        from playchain.workspace.workspace import Workspace

        opened, given = Workspace(workspace), with_rounds(given)
        named = given.pop("opponent", None)
        learner = "q_learner" if table or save or "q_table" in given else None
        agent = opponent or named or learner or _usual_opponent(game, opened)
        if not isinstance(agent, str) or agent == "self":
            raise InputError('name one agent to play against, or "human", with --opponent.')
        with progress_shown(game):
            host = Host(
                game,
                None if agent.lower() in PEOPLE else agent,
                given | ({"q_table": table} if table else {}),
                engine=engine,
                workspace=opened,
                origin=options.ORIGIN,
            )
        with closing(host):
            if (table or save) and host.driver.q_table(0) is None:
                raise InputError(f'--table and --save are for a learner, and "{agent}" has no Q-table.')
            Sitting(host, save).play(side, games)


app.command("hex")(play_hex)


def _usual_opponent(game: str, workspace: Any) -> Any:
    from playchain.games.matrix import MatrixGame
    from playchain.workspace.plan import make_plan

    if workspace.game(game).family != MatrixGame.family:
        return "minimax"
    try:
        return make_plan({"game": game, "agents": ["random"]}, workspace=workspace).settings["opponent"]
    except InputError:  # such as tit_for_tat in a game with three actions
        return "random"
