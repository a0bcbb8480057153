"""The errors that playchain raises on purpose. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class PlaychainError(Exception):
    """Something went wrong, and the message says what and where."""

    exit_status = 1


class InputError(PlaychainError, ValueError):
    """A file, setting or argument is wrong."""

    exit_status = 2


class BehaviorError(InputError):
    """A behavior or a game's rules failed during an episode."""


@contextmanager
def placed_at(place: str) -> Iterator[None]:
    """Give a place to an error that has none."""
    try:
        yield
    except InputError as error:
        if ": " in str(error).partition('"')[0] or " both define " in str(error):
            raise
        raise InputError(f"{place}: {error}") from None


def suggest(name: object, known: Iterable[str]) -> str:
    """The sentence to follow "unknown name": the nearest known one, or all of them where they are few."""
    names = sorted(known)
    if nearest := get_close_matches(str(name).lower(), names, n=1):
        return f' Did you mean "{nearest[0]}"?'
    return f" Choose from: {', '.join(names)}." if 0 < len(names) <= 12 else ""
