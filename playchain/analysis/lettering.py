"""A canvas for plots with many names on their axes. Most of such a plot's time would go to setting the same letters."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg, get_hinting_flag
from matplotlib.font_manager import FontProperties, findfont, get_font

_PARTS_OF_A_PIXEL = 64


class _Lettering(NamedTuple):
    """A line of text. All lengths are in pixels."""

    ink: np.ndarray
    left: float
    width: float
    height: float
    descent: float


class LetteringCanvas(FigureCanvasAgg):
    def get_renderer(self) -> RendererAgg:
        size = *self.get_width_height(physical=True), self.figure.dpi
        earlier = getattr(self, "renderer", None)
        if earlier is None or (earlier.width, earlier.height, earlier.dpi) != size:
            self.renderer = _Renderer(*size)
        return self.renderer


class _Renderer(RendererAgg):
    """It sets a plain line once, and then measures it and stamps it, level or upright, as often as it is asked to."""

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if not (line := self._set(s, prop, ismath)):
            return super().get_text_width_height_descent(s, prop, ismath)
        return line.width, line.height, line.descent

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = False, mtext: Any = None
    ) -> None:
        """The baseline begins at `x` and `y`, from the top left."""
        if angle not in (0, 90) or not gc.get_antialiased() or not (line := self._set(s, prop, ismath)):
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        above = line.height - line.descent + 1  # the ink has a margin of a pixel
        if angle:
            ink, left, bottom = np.rot90(line.ink), x - above, y - line.left
        else:
            ink, left, bottom = line.ink, x + line.left, y - above + len(line.ink)
        red, green, blue, opacity = gc.get_rgb()
        stamp = np.empty((*ink.shape, 4), np.uint8)
        stamp[..., :3] = round(255 * red), round(255 * green), round(255 * blue)
        stamp[..., 3] = ink[::-1] * (1 if gc.get_forced_alpha() else opacity)
        self.draw_image(gc, round(left), int(self.height) - round(bottom), stamp)

    def _set(self, text: str, font: FontProperties, is_mathematics: Any) -> _Lettering | None:
        """None for what may need more than one font."""
        if is_mathematics or not (text.isascii() and text.isprintable() and text.strip()):
            return None
        return _lettering(text, findfont(font), font.get_size_in_points(), self.dpi, get_hinting_flag())


@lru_cache(maxsize=512)
def _lettering(text: str, font_file: str, points: float, dots_per_inch: float, hinting: Any) -> _Lettering:
    font = get_font(font_file)
    font.clear()
    font.set_size(points, dots_per_inch)
    font.set_text(text, 0, flags=hinting)
    font.draw_glyphs_to_bitmap(antialiased=True)
    lengths = font.get_bitmap_offset()[0], *font.get_width_height(), font.get_descent()
    return _Lettering(np.array(font.get_image()), *(length / _PARTS_OF_A_PIXEL for length in lengths))
