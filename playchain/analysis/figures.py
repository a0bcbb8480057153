"""The look that all plots share. They are made without pyplot, so they need no screen and leak no windows."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from playchain.analysis import png
from playchain.analysis.curves import Curves
from playchain.analysis.palette import COLOURS as COLOURS
from playchain.analysis.palette import colour as colour
from playchain.base.files import replacing

INK = "#333333"
DOTS_PER_INCH = 150
_SAVED_AS_DRAWN: dict[Any, Any] = {
    "savefig.bbox": None,
    "savefig.transparent": False,
    "savefig.facecolor": "auto",
    "savefig.edgecolor": "auto",
}


class Plot(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        if options.get("format") == "png":
            options.setdefault("pil_kwargs", dict(png.PACKING))
        # Journals refuse the Type 3 fonts that matplotlib puts into a PDF by default.
        with _without_font_warnings(), rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)

    def is_saved_as_drawn(self) -> bool:
        """Is it opaque, and does the user's style ask for nothing more when it is saved?"""
        is_opaque = isinstance(self.canvas, FigureCanvasAgg) and self.frameon and to_rgba(self.get_facecolor())[3] == 1
        return is_opaque and all(rcParams[name] == value for name, value in _SAVED_AS_DRAWN.items())

    def pixels(self, dots_per_inch: int) -> png.Pixels:
        """It is drawn once. `savefig` would go through it a second time for the layout."""
        canvas, earlier = cast(FigureCanvasAgg, self.canvas), self.dpi
        try:
            self.dpi = dots_per_inch
            with _without_font_warnings():
                canvas.draw()
            rgba = np.asarray(canvas.buffer_rgba())
            return png.Pixels((rgba.shape[1], rgba.shape[0]), rgba.tobytes(), dots_per_inch)
        finally:
            self.dpi = earlier

    def _repr_png_(self) -> bytes:
        """Lets a notebook show it."""
        return as_png(self, 100)


@contextmanager
def _without_font_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def literal(text: str) -> str:
    """A user's text, safe from being read as mathematics or as a hidden legend entry."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def new_figure(width: float = 8, height: float = 4.5) -> Plot:
    figure = Plot(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def new_axes(figure: Figure, title: str, x: str, y: str, *position: int) -> Any:
    axes = figure.add_subplot(*position)
    axes.set_title(literal(title), loc="left", fontweight="bold", color=INK)
    axes.set(xlabel=literal(x), ylabel=literal(y), axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#E5E5E5", linewidth=0.8)
    return axes


def count_along_x(axes: Any) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 2.5, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:z,.0f}"))


def draw_curve(
    axes: Any,
    curves: Curves,
    measure: str,
    agent: int,
    label: str,
    place: int,
    scale: float = 1.0,
    *,
    share: bool = False,
) -> None:
    """A rolling mean, over the confidence band if there are repetitions, and over the raw points if not."""
    mean, shade = scale * curves.along[measure].mean[agent], colour(place)
    (smooth, low, high), present = np.multiply(scale, curves.rolling(measure, agent, share=share)), ~np.isnan(mean)
    if not np.isnan(low).all():
        axes.fill_between(curves.x, low, high, color=shade, alpha=0.2, linewidth=0)
    elif curves.window > 1:
        axes.plot(curves.x[present], mean[present], color=shade, alpha=0.22, linewidth=0.7)
    marker = "o" if present.sum() < 3 else None
    # Scores often coincide, so the first colour, of the agent whom a run is about, is drawn last and widest.
    style = {"color": shade, "marker": marker, "linewidth": 1.6 if place else 2.2, "zorder": 3 if place else 4}
    axes.plot(curves.x[present], smooth[present], label=literal(label), **style)


def smoothing_note(curves: Curves, repetitions: int) -> str:
    steps = curves.window * curves.width
    parts = [f"rolling mean of {steps:,}"] * (steps > 1) + [f"95% band over {repetitions:,} repetitions"] * (
        repetitions > 1
    )
    return f" ({'; '.join(parts)})" if parts else ""


def curves_axes(curves: Curves, repetitions: int, title: str, x: str, y: str) -> Any:
    """On a figure of their own, for `draw_curve`."""
    return new_axes(new_figure(), title, x + smoothing_note(curves, repetitions), y)


def finished(axes: Any, columns: int = 3) -> Any:
    """The figure of axes that count steps, with its legend."""
    count_along_x(axes)
    add_legend(axes.figure, columns=columns)
    return axes.figure


def draw_exploration(axes: Any, curves: Curves, rates: Sequence[str]) -> None:
    """The first agent's, on axes that run from 0 to 1. A rate that passes 1 is divided by its highest value."""
    for name, dashes in zip(rates, cycle((":", "-."))):
        mean = curves.along[name].mean[0]
        scale = np.nanmax(mean, initial=1.0)
        label = name if scale == 1 else f"{name} / {scale:,.4g}"
        axes.plot(curves.x, mean / scale, dashes, color=INK, label=literal(label))
    axes.set_ylim(-0.02, 1.02)


def draw_limit(axes: Any, value: float, label: str, dashes: str = "--") -> None:
    axes.axhline(value, color=INK, linestyle=dashes, linewidth=1.2, label=literal(label))


def add_legend(figure: Figure, axes: Any = None, columns: int = 3) -> None:
    handles, labels = (axes or figure.axes[0]).get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), columns) or 1, frameon=False)


def save_figure(figure: Figure, path: Path, formats: Sequence[str] = ("png",)) -> list[Path]:
    """`path` has no ending yet."""
    written = [path.with_name(f"{path.name}.{ending}") for ending in formats]
    for target, ending in zip(written, formats, strict=True):
        with replacing(target) as scratch:
            scratch.write_bytes(file_content(figure, ending))
    return written


def file_content(figure: Figure, ending: str) -> bytes:
    """The same for a saved plot and a downloaded one."""
    if ending == "png":
        return as_png(figure, DOTS_PER_INCH)
    image = io.BytesIO()
    figure.savefig(image, format=ending, dpi=DOTS_PER_INCH)
    return image.getvalue()


def picture_of(figure: Figure, dots_per_inch: int) -> png.Pixels | bytes:
    """For `png.packed`."""
    if isinstance(figure, Plot) and figure.is_saved_as_drawn():
        return figure.pixels(dots_per_inch)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=dots_per_inch)
    return image.getvalue()


def as_png(figure: Figure, dots_per_inch: int) -> bytes:
    return png.packed(picture_of(figure, dots_per_inch))
