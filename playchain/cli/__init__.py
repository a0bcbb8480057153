"""Thin commands over the Python API. Each imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import os
import sys

from playchain.errors import PlaychainError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    # Importing the scientific libraries makes a million objects and no garbage. At Python's pace of
    # collection, looking through them again and again takes a quarter of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from playchain.cli.app import app
    from playchain.cli.terminal import prepare_terminal

    prepare_terminal()
    try:
        app(prog_name="playchain")
    except PlaychainError as error:
        if os.environ.get("PLAYCHAIN_TRACEBACK"):
            raise
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"{error.filename or 'playchain'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(1)
