"""Packing a drawn plot as a PNG, which needs no matplotlib."""

import io
from typing import Any, NamedTuple

from PIL import Image

PACKING: dict[str, Any] = {"compress_level": 2}  # packing it harder takes twice as long


class Pixels(NamedTuple):
    """An opaque picture, with four bytes to a pixel."""

    size: tuple[int, int]
    data: bytes
    dots_per_inch: int


def packed(picture: Pixels | bytes) -> bytes:
    """Bytes are a PNG already."""
    if isinstance(picture, bytes):
        return picture
    file, image = io.BytesIO(), Image.frombytes("RGB", picture.size, picture.data, "raw", "RGBX")
    image.save(file, "png", dpi=(picture.dots_per_inch,) * 2, **PACKING)
    return file.getvalue()
