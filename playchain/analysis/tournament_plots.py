"""A ranking with intervals, and a heat map of pairs. Both grow with the number of entrants."""

import textwrap
import warnings
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import PercentFormatter

from playchain.analysis import figures
from playchain.analysis.lettering import LetteringCanvas
from playchain.analysis.name_ticks import set_many_names

MAX_NAMED = 80
"""Past this many entrants, the plots show the best."""
MAX_WITH_NUMBERS = 14
MAX_ROOMY = 25
"""Past this many entrants, a ranking is set smaller."""
MAX_LABEL = 36
PAGE_WIDTH = 6.5
"""In inches, between a printed page's margins."""
_NOTE_LETTERS = 54


def label(name: str) -> str:
    half = MAX_LABEL // 2
    return figures.literal(name if len(name) <= MAX_LABEL else f"{name[:half]}…{name[1 - half :]}")


def ranking_plot(
    table: Any, column: str, axis: str, *, ceilings: Sequence[float] = (), own: Collection[str] = (), note: str = ""
) -> figures.Plot:
    """`table` has the columns agent, COLUMN, COLUMN_low and COLUMN_high, best first. The `own` agents stand out."""
    # The table may rank by another column, and the points would then zigzag.
    order = np.argsort(-np.asarray(table[column])[:MAX_NAMED], kind="stable")
    names, rows = [table["agent"][place] for place in order], np.arange(len(order))
    mean, low, high = (np.asarray(table[column + ending])[order] for ending in ("", "_low", "_high"))
    limits = np.asarray(ceilings)[order] if len(ceilings) else np.full(len(rows), np.nan)
    has_intervals, has_ceilings, crowded = not np.isnan(low).all(), not np.isnan(limits).all(), len(rows) > MAX_ROOMY
    caption = [axis + ", with 95% intervals" * has_intervals, *textwrap.wrap(note, _NOTE_LETTERS)]
    labels, points = [label(name) for name in names], 7.5 if crowded else 9

    below, above = 0.35 + 0.17 * len(caption) + 0.3 * has_ceilings, 0.5
    figure = figures.new_figure(PAGE_WIDTH, max(below + above + len(rows) * (0.135 if crowded else 0.22), 3))
    if crowded:
        LetteringCanvas(figure)
        inches, widest = _widest(figure, labels, points, bold=bool(own))
        _set_margins(figure, inches + 0.2, below, 0.2, above)
    axes = figures.new_axes(figure, _title("Ranking", len(table["agent"])), "\n".join(caption), "")
    if crowded and not own:
        set_many_names(axes.yaxis, labels, widest, fontsize=points)
    else:
        axes.set_yticks(rows, labels, fontsize=points)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="x", labeltop=crowded, labelsize=9)

    spans, is_own = np.nan_to_num(np.maximum([mean - low, high - mean], 0)), np.isin(names, list(own))
    for kept, shade in ((~is_own, figures.colour(0)), (is_own, figures.colour(1))):
        errors = spans[:, kept] if has_intervals else None
        axes.errorbar(mean[kept], rows[kept], xerr=errors, fmt="o", color=shade, markersize=3.5, capsize=2, lw=1.2)
    for row in rows[is_own]:
        axes.get_yticklabels()[row].set(color=figures.colour(1), fontweight="bold")
    if has_ceilings:
        style = {"color": figures.INK, "markersize": 9, "markeredgewidth": 2}
        axes.plot(limits, rows, "|", label="the most that any player could expect in its place", **style)
        figure.legend(loc="lower center" if crowded else "outside lower center", frameon=False)
    return figure


def heat_map(values: np.ndarray, names: Sequence[str], title: str, scale: str, *, share: bool = False) -> figures.Plot:
    """`values[agent, opponent]`, in the order of `names`. A pair that never met is NaN."""
    labels, shown = [label(name) for name in names[:MAX_NAMED]], values[:MAX_NAMED, :MAX_NAMED]
    numbered, places = len(labels) <= MAX_WITH_NUMBERS, np.arange(len(labels))
    side = max(len(labels) * (0.48 if numbered else 0.17), 3.2) + 0.07 * max(map(len, labels))
    figure = figures.new_figure(side + 1.9, side + 0.9)
    if not numbered:
        LetteringCanvas(figure)
        inches, widest = _widest(figure, labels, 8)
        _set_margins(figure, inches + 0.55, inches + 0.55, 0.1, 0.4)
    with rc_context({"axes.titley": 1}):  # to find the title's height, every name would be measured
        axes = figures.new_axes(figure, _title(title, len(names)), "Opponent", "Agent")
    axes.grid(visible=False)
    edges, limits = np.arange(len(labels) + 1) - 0.5, {"vmin": 0, "vmax": 1} if share else {}
    image = axes.pcolormesh(edges, edges, shown, cmap="viridis", **limits)  # far quicker than resampling an image
    axes.set(aspect="equal", ylim=(edges[-1], edges[0]))
    if numbered:
        axes.set_xticks(places, labels, fontsize=9, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(places, labels, fontsize=9)
    else:
        upright = {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        set_many_names(axes.xaxis, labels, widest, fontsize=8, **upright)
        set_many_names(axes.yaxis, labels, widest, fontsize=8)
    ticks = PercentFormatter(1) if share else None
    figure.colorbar(image, ax=axes, label=scale, format=ticks, shrink=0.7, aspect=25, fraction=0.1, pad=0.03)
    for row, column in np.argwhere(~np.isnan(shown)) if numbered else ():
        value = shown[row, column]
        text = f"{value:.0%}" if share else f"{value:.2f}" if abs(value) < 100 else f"{value:.3g}"
        ink = "white" if image.norm(value) < 0.55 else "black"
        axes.text(column, row, text, ha="center", va="center", fontsize=8, color=ink)
    return figure


def _widest(figure: Any, labels: Sequence[str], points: float, *, bold: bool = False) -> tuple[float, int]:
    """Its width in inches, and its place. Measuring the longest few is enough."""
    renderer, font = figure.canvas.get_renderer(), FontProperties(size=points, weight="bold" if bold else "normal")
    longest = sorted(range(len(labels)), key=lambda place: len(labels[place]))[-8:]
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        widths = [(renderer.get_text_width_height_descent(labels[place], font, False)[0], place) for place in longest]
    pixels, place = max(widths)
    return float(pixels / figure.dpi), place


def _set_margins(figure: Any, left: float, bottom: float, right: float, top: float) -> None:
    """In inches. The automatic layout measures every label several times, which takes most of a large plot's time."""
    width, height = figure.get_size_inches()
    figure.set_layout_engine(None)
    figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)


def _title(title: str, entrants: int) -> str:
    return title + (f" (the best {MAX_NAMED} of {entrants:,})" if entrants > MAX_NAMED else "")
