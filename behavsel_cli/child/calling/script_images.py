"""Compresses large masks and label images, whose pixels cost more to send than to compute."""

from __future__ import annotations

import zlib
from binascii import b2a_base64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFLATED = "<deflated image>"
ITEM_CODES = tuple("bBhHiIlLqQfd")
LARGEST_IMAGE = 48 << 20  # Bytes; as much as fits in a report without compression.
_SMALLEST_IMAGE = 1 << 16
_SAMPLES, _SAMPLE_BYTES = 8, 4096
_WORTHWHILE_RATIO = 8  # Photographs and noise shrink less, and take longer to compress than to send.


def deflated(image: Any) -> Any:
    """A description of the array, or None if it is better sent as it is."""
    code = "B" if image.dtype.char == "?" else image.dtype.char
    is_plain = type(image).__name__ == "ndarray" and image.dtype.isnative and code in ITEM_CODES
    if not is_plain or not _SMALLEST_IMAGE <= image.nbytes <= LARGEST_IMAGE:
        return None
    data = memoryview(image.ravel().view("B"))
    sample = b"".join(data[at : at + _SAMPLE_BYTES] for at in range(0, len(data), len(data) // _SAMPLES))
    if len(zlib.compress(sample, 1)) * _WORTHWHILE_RATIO > len(sample):
        return None
    text = b2a_base64(zlib.compress(data, 1), newline=False).decode()
    return {"record": [DEFLATED, [list(image.shape), image.dtype.name, code, text], ""]}
