"""The list of commands."""

from typing import Annotated

import typer

from playchain.cli import (
    board_games,
    check,
    dashboard,
    evolve,
    htp,
    init,
    listing,
    match,
    options,
    play,
    puzzles,
    report,
    run,
    solve,
    sweep,
)
from playchain.version import __version__

app = options.new_app(no_args_is_help=True)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"playchain {__version__}")
        raise typer.Exit


@app.callback()
def playchain(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Agents as chains of plain Python behaviors, at compiled speed, beside the exact optimum."""


app.command()(run.run)
app.command()(match.match)
app.command()(run.tournament)
app.command()(run.fingerprint)
app.command()(sweep.sweep)
app.command()(evolve.evolve)
app.command()(report.report)
app.command()(dashboard.dashboard)
app.add_typer(play.app, name="play")
app.command()(htp.htp)
app.command()(solve.solve)
app.add_typer(puzzles.app, name="puzzles")
app.command()(init.init)
app.command("list")(listing.list_everything)
app.command()(check.check)
app.command()(board_games.check_game)
app.command()(board_games.prove)


def outline() -> typer.Typer:
    """For `playchain --help`, which would spend a sixth of its time on options that it does not show."""
    listed = options.new_app(no_args_is_help=True)
    listed.callback()(playchain)
    for command in app.registered_commands:
        assert command.callback
        name = command.name or command.callback.__name__.replace("_", "-")
        listed.command(name, help=command.callback.__doc__)(lambda: None)
    listed.registered_groups = app.registered_groups
    return listed
