"""Small PNG images, encoded here from decoded pixels, so that no bytes of a script's reach a browser."""

import math
import struct
import zlib
from array import array
from base64 import b64encode
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from behavsel_cli.model.values import Array

_MOST_IMAGES, _PIXELS_PER_PAGE, _LONGEST_SIDE = 1000, 4_000_000, 640
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # PNG's, by channels: grey, with alpha, RGB, with alpha.
_REAL, _LARGEST_LEVEL, _WHITE = (bool, int, float), 1e300, 255


@dataclass(frozen=True)
class Thumbnail:
    number: int  # Its own on the page.
    width: int
    height: int
    address: str
    note: str  # How it departs from the array.


def thumbnails(images: Mapping[Hashable, Array]) -> dict[Hashable, Thumbnail]:
    """The more images, the smaller each. One that has no numbers to show gets none."""
    kept = list(islice(images.items(), _MOST_IMAGES))
    side = min(math.isqrt(_PIXELS_PER_PAGE // max(len(kept), 1)), _LONGEST_SIDE)
    made = ((key, _thumbnail(number, image, side)) for number, (key, image) in enumerate(kept))
    return {key: thumbnail for key, thumbnail in made if thumbnail}


def _thumbnail(number: int, image: Array, side: int) -> Thumbnail | None:
    if not image.items:
        return None
    notes, start = [], 0
    height, width, channels = (*image.shape, 1)[:3]
    if channels not in _COLOUR_TYPES:
        planes, height, width, channels = height, width, channels, 1
        start = planes // 2 * height * width
        notes.append(f"plane {planes // 2} of {planes}")
    step = math.ceil(max(height, width) / side)
    line = width * channels
    row_starts = range(start, start + height * line, step * line)
    across = len(range(0, width, step))
    samples: list[Any] = [0] * (len(row_starts) * across * channels)
    for channel in range(channels):
        rows = (image.items[at + channel : at + line : step * channels] for at in row_starts)
        samples[channel::channels] = [sample for row in rows for sample in row]
    if channels > 1 and isinstance(image.items, array) and image.items.typecode == "B":
        pixels = bytes(samples)
    else:
        levels = [float(it) if type(it) in _REAL and abs(it) < _LARGEST_LEVEL else None for it in samples]
        known = [level for level in levels if level is not None]
        if not known:
            return None
        black, white = _range(min(known), max(known), channels)
        pixels = bytes(0 if it is None else round((it - black) / (white - black) * _WHITE) for it in levels)
        notes.append(f"black is {black:.4g}, white is {white:.4g}")
    address = f"data:image/png;base64,{b64encode(_png(pixels, across, channels)).decode()}"
    return Thumbnail(number, across, len(row_starts), address, "; ".join(notes))


def _range(low: float, high: float, channels: int) -> tuple[float, float]:
    """Greys are stretched, so that masks and labels show. Colours keep a usual range if they fit one."""
    if channels == 1 and low < high:
        return low, high
    usual = next((top for top in (1, _WHITE) if low >= 0 and high <= top), None)
    return (0, usual) if usual else (min(low, 0), max(high, 0))


def _png(pixels: bytes, width: int, channels: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    line = width * channels
    rows = [b"\0" + pixels[at : at + line] for at in range(0, len(pixels), line)]
    header = struct.pack(">IIBBBBB", width, len(rows), 8, _COLOUR_TYPES[channels], 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks
