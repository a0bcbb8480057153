"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from playchain.errors import InputError

ORIGIN = "command line"

Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a global, or one agent's with agents.NAME.KEY. Repeatable."
    ),
]


def whole_number(text: Any) -> int:
    """Also as a spreadsheet or a script writes it: 1000.0 or 1e3."""
    from playchain.settings import Global

    try:
        return int(Global(0).check(text))
    except ValueError as error:
        raise typer.BadParameter(f"it {error}.") from None


Seed = Annotated[
    int | None, typer.Option(parser=whole_number, metavar="INTEGER", help="The same seed gives the same results.")
]
Engine = Annotated[str, typer.Option(metavar="auto|compiled|python", help="auto compiles whatever compiles.")]
WorkspaceFolder = Annotated[
    Path | None, typer.Option("--workspace", metavar="DIR", help="Where your own files are. By default, here.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Game = Annotated[str, typer.Option(help="The game to play: its name, or a file of payoffs.")]
Rounds = Annotated[int | None, typer.Option(parser=whole_number, metavar="INTEGER", help="Rounds in a match.")]
Noise = Annotated[float | None, typer.Option(help="Chance that a move is changed.")]


def overrides(assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """The values of `--set`, each read as YAML, and of those options that were given."""
    from playchain.workspace.yaml_files import parse_value

    values: dict[str, Any] = {}
    for assignment in assignments or ():
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set lookback=3.")
        # Only a list or mapping is structured. Anything else may be a path or a command, full of colons and hashes.
        structured = text.startswith(("[", "{", '"', "'")) or not any(sign in text for sign in ":#&*!|>%@`,")
        values[key] = parse_value(text, f"--set {key}") if structured and text not in ("", "-", "?") else text
    return values | {name: value for name, value in options.items() if value is not None}


def new_app(*, no_args_is_help: bool = False) -> typer.Typer:
    """With plain help, because drawing it with rich would take longer than all the rest."""
    return typer.Typer(
        no_args_is_help=no_args_is_help, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
