"""Thin commands over the Python API. Each imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import os
import sys

from playchain.errors import PlaychainError

_OBJECTS_BETWEEN_COLLECTIONS = 500_000
_COMMANDS_THAT_PLOT = ("run", "tournament", "fingerprint")


def main() -> None:
    # Importing the scientific libraries makes a million objects and no garbage. At Python's pace of
    # collection, looking through them again and again takes a quarter of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # OpenBLAS's idle threads would spin on the other cores for the first tenth of a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    from playchain.cli.terminal import prepare_terminal

    prepare_terminal()
    try:
        _run_command(sys.argv[1:])
    except PlaychainError as error:
        if os.environ.get("PLAYCHAIN_TRACEBACK"):
            raise
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"{error.filename or 'playchain'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(1)


def _run_command(words: list[str]) -> None:
    if not words or words[0] not in _COMMANDS_THAT_PLOT or "--help" in words:
        from playchain.cli.app import app, outline

        (outline() if words == ["--help"] else app)(prog_name="playchain")
        return
    from playchain.analysis.plotter import standing_by

    with standing_by():
        from playchain.cli import options, run

        alone = options.new_app()  # setting up the other commands would only hold this one back
        alone.command()(getattr(run, words[0]))
        alone(words[1:], prog_name=f"playchain {words[0]}")
