"""The plotter's own side: get ready, wait for the order, and send back each plot as it is drawn."""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

_USUAL_MODULES = (
    "cloudpickle",
    "playchain.analysis.reports.matrix_duel",
    "playchain.analysis.reports.round_robin",
    "playchain.analysis.tournament_plots",
)
_OBJECTS_BETWEEN_COLLECTIONS = 300_000


def serve() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed can spoil an answer

    def send(answer: Any) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    with suppress(Exception):  # drawing meets the same error, and reports it
        _get_ready()
    gc.freeze()
    # Each of these errors says that the command has ended.
    with suppress(EOFError, OSError, pickle.UnpicklingError), ThreadPoolExecutor(1) as sender:
        order = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_the_command, daemon=True).start()
        for answer in _answers(order):
            sender.submit(send, answer)
    os._exit(0)


def _get_ready() -> None:
    # A fifth of matplotlib's import goes to tables of each artist's properties for docstrings, which nobody reads here.
    artist: Any = import_module("matplotlib.artist")
    artist.kwdoc, artist.Artist._update_set_signature_and_docstring = lambda _: "", classmethod(lambda _: None)
    for name in _USUAL_MODULES:
        import_module(name)
    from playchain.analysis import figures

    # The first figure loads the fonts.
    figures.picture_of(figures.new_axes(figures.new_figure(3, 2), "Title", "x", "y").figure, figures.DOTS_PER_INCH)


def _answers(order: bytes) -> Iterator[Any]:
    """Each plot's name and picture, and at the end what went wrong, if anything."""
    try:
        from playchain.analysis.figures import DOTS_PER_INCH, picture_of
        from playchain.analysis.name_ticks import only_drawn

        # The main plot tends to be the smallest, and so the quickest to pack once there is no more to draw.
        for name, plot in reversed(pickle.loads(order).items()):
            with only_drawn():
                figure = plot()
            yield name, picture_of(figure, DOTS_PER_INCH)
    except Exception as error:
        yield f"{type(error).__name__}: {error}"
    else:
        yield ""


def _end_with_the_command() -> NoReturn:
    """However the command ends, its end of our input closes."""
    os.read(0, 1)
    os._exit(0)
