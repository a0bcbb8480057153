"""`playchain report`."""

from pathlib import Path
from typing import Annotated

import typer

from playchain.cli import options
from playchain.errors import InputError, suggest


def report(
    folder: Annotated[Path, typer.Argument(help="The folder of a run.")],
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="png|svg|pdf|csv", help="By default png. Repeatable.")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Also export every table as CSV.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. By default, into the folder.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Print a saved run's summary, and redraw its plots."""
    from playchain.cli.run import show
    from playchain.storage.run_folder import IMAGE_FORMATS, load

    wanted = [name.lower().lstrip(".") for name in formats or ["png"]]
    for name in wanted:
        if name not in (*IMAGE_FORMATS, "csv"):
            raise InputError(f'unknown format "{name}".{suggest(name, (*IMAGE_FORMATS, "csv"))}')
    results = load(folder)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    try:
        show(results, as_json)
        written = results.write_plots([name for name in wanted if name != "csv"], out)
        written += results.write_csv(out) if csv or "csv" in wanted else []
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{folder}: run.json and the tables do not fit together ({error!r}). Was one edited?"
        ) from error
    if written and not as_json:
        print("\nWrote " + "\n      ".join(map(str, written)))
