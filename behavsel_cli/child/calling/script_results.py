"""Reads a script's result, so that one image or table is the same in whatever form it comes."""

from __future__ import annotations

import ast
import csv
import json
import math
import os
import sys
from hashlib import sha256
from importlib import import_module

from ..encoding.encode import Described, encode
from ..encoding.objects import is_a, packed
from ..protocol import IMAGE_DIGEST, TABLE_DIGEST
from .script_images import deflated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_STEM = "final_result."
_PIXEL_FORMATS = ("png", "tif", "tiff", "bmp", "gif", "webp", "jpg", "jpeg")
_IMAGE_FORMATS = (*_PIXEL_FORMATS, "svg", "pdf", "eps")
_TABLE_FORMATS = ("csv", "tsv", "parquet", "xlsx")
_MISSING_CELLS = ("", "nan", "NaN")
_TRUTHS = {"True": True, "False": False}
_OPAQUE = 255
_DEEPEST_PLOT_RESULT = 3  # `hist` returns a tuple that ends in a list of containers of bars.


def read_printed(text: str) -> Any:
    """As a terminal would show it, where a carriage return starts the line anew."""
    lines = [line.rstrip().rpartition("\r")[2] for line in text.strip().split("\n")]
    text = "\n".join(lines)
    for read in (ast.literal_eval, int, float, json.loads):
        try:
            value = read(text)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            continue
        return text if value is ... else value
    return text


def written_files(scratch: str, own_folder: str) -> dict[str, int]:
    """With their sizes. Links, and so the data folders, are not followed. Hidden folders hold caches."""
    sizes = {}
    for folder, subfolders, names in os.walk(scratch):
        subfolders[:] = [name for name in subfolders if name == own_folder or not name.startswith(".")]
        for path in (os.path.join(folder, name) for name in names):
            if os.path.isfile(path):
                sizes[path] = os.path.getsize(path)
    return sizes


def named_result(files: Iterable[str]) -> str | None:
    """Of several, data goes before a picture of it."""
    ranks = {form: rank for rank, form in enumerate(_READERS)}
    return min(
        (path for path in files if os.path.basename(path).startswith(_STEM)),
        key=lambda path: (ranks.get(_format(path), len(ranks)), len(os.path.dirname(path)), path),
        default=None,
    )


def products(files: Iterable[str]) -> list[str]:
    """The files that could be a result: not logs, and not what `tempfile` named."""
    return sorted(
        path for path in files if _format(path) in _READERS and not os.path.basename(path).startswith("tmp")
    )


def is_picture(path: str) -> bool:
    return _format(path) in _IMAGE_FORMATS


def read_products(paths: list[str]) -> Any:
    data = [path for path in paths if not is_picture(path)]
    values = list(map(read_result_file, data or paths))
    return values[0] if len(values) == 1 else values


def _format(path: str) -> str:
    return path.rpartition(".")[2].lower()


def read_result_file(path: str) -> Any:
    try:
        return _READERS.get(_format(path), _read_unknown)(path)
    except ImportError:
        return _read_digest(path)  # Written without the library that reads it, so its bytes must do.


def _read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _read_text(path: str) -> Any:
    with open(path, encoding="utf-8-sig") as file:
        return read_printed(file.read())


def _read_unknown(path: str) -> Any:
    try:
        return _read_text(path)
    except UnicodeDecodeError:
        return _read_digest(path)


def _read_digest(path: str) -> Described:
    form, digest = _format(path), sha256(_read_bytes(path)).hexdigest()
    name = IMAGE_DIGEST if form in _IMAGE_FORMATS else TABLE_DIGEST if form in _TABLE_FORMATS else "file"
    return Described({"record": [name, digest, f"<{form} file {digest[:12]}>"]})


def _read_arrays(path: str) -> Any:
    loaded = import_module("numpy").load(path, allow_pickle=True)  # The script's own pickle, in its process.
    if not hasattr(loaded, "files"):
        return loaded
    return loaded[loaded.files[0]] if len(loaded.files) == 1 else dict(loaded)


def _read_pixels(path: str) -> Any:
    if _format(path) in ("tif", "tiff"):
        try:
            return import_module("tifffile").imread(path)
        except (ImportError, ValueError):
            pass  # Pillow reads the compressions that tifffile needs a further package for.
    image = import_module("PIL.Image").open(path)
    image.load()
    if getattr(image, "n_frames", 1) > 1:
        return [frame.copy() for frame in import_module("PIL.ImageSequence").Iterator(image)]
    return image


def _read_table(path: str) -> Described:
    csv.field_size_limit(1 << 30)
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t" if _format(path) == "tsv" else ",") if row]
    width = max(map(len, rows), default=0)
    names, *body = [row + [""] * (width - len(row)) for row in rows] or [[]]
    data = [_typed([row[at] for row in body]) for at in range(width)]
    if width > 1 and not names[0]:  # How pandas writes an index.
        return Described({"table": [names[1:], data[0], data[1:]]})
    return Described({"table": [names, list(range(len(body))), data]})


def _typed(cells: list[str]) -> list[Any]:
    readers: tuple[Callable[[str], Any], ...] = (int, float, _TRUTHS.__getitem__)
    if not any("_" in cell for cell in cells):  # Python would read the name 1_2 as twelve.
        for read in readers:
            try:
                return [math.nan if cell in _MISSING_CELLS else read(cell) for cell in cells]
            except (ValueError, KeyError):
                continue
    return [cell or math.nan for cell in cells]


_READERS: dict[str, Callable[[str], Any]] = {
    "json": lambda path: json.loads(_read_bytes(path)),
    "txt": _read_text,
    "csv": _read_table,
    "tsv": _read_table,
    "parquet": lambda path: import_module("pandas").read_parquet(path),
    "xlsx": lambda path: import_module("pandas").read_excel(path),
    "npy": _read_arrays,
    "npz": _read_arrays,
    "pkl": lambda path: import_module("pickle").loads(_read_bytes(path)),
    **dict.fromkeys(_IMAGE_FORMATS, _read_digest),
    **dict.fromkeys(_PIXEL_FORMATS, _read_pixels),
}


def open_figure() -> Any:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.gcf() if pyplot and pyplot.get_fignums() else None


def encode_result(value: Any) -> str:
    if figure := figure_of(value):
        canvas = import_module("matplotlib.backends.backend_agg").FigureCanvasAgg(figure)
        canvas.draw()
        value = import_module("numpy").asarray(canvas.buffer_rgba())
    kind = type(value)
    if is_a(kind, "PIL.Image", "Image"):
        return encode(_plain_picture(value), IMAGE_DIGEST)
    if is_a(kind, "numpy", "ndarray") and value.ndim in (2, 3):
        if value.shape[2:] == (4,) and value.dtype.char == "B" and (value[..., 3] == _OPAQUE).all():
            value = value[..., :3]
        if description := deflated(value):
            value = Described(description)
        return encode(value, IMAGE_DIGEST)
    if is_a(kind, "pandas", "Series") and not _has_plain_index(value):
        return encode(_plain_table(value.to_frame()), TABLE_DIGEST)
    if is_a(kind, "pandas", "DataFrame"):
        return encode(_plain_table(value), TABLE_DIGEST)
    if kind is Described and "table" in value.description:
        return encode(value, TABLE_DIGEST)
    return encode(value)


def figure_of(value: Any) -> Any:
    """The figure that a plotting call's return value is, or belongs to."""
    if is_a(type(value), "numpy", "ndarray") and value.dtype.kind == "O":
        value = value.ravel().tolist()
    for _ in range(_DEEPEST_PLOT_RESULT):
        if isinstance(value, (list, tuple)) and value:
            value = value[-1]
    if is_a(type(value), "matplotlib.artist", "Artist") or is_a(type(value), "seaborn.axisgrid", "_BaseGrid"):
        return value.figure and value.figure.figure
    return None


def _plain_picture(image: Any) -> Any:
    """Two-valued pixels as 0 and 1, as in a mask, and no alpha channel that hides nothing."""
    if image.mode == "1":
        mask = image.convert("L").point(bool)
        return Described(packed((image.height, image.width), "bool", "?", mask.tobytes()))
    if image.mode == "RGBA" and image.getextrema()[3] == (_OPAQUE, _OPAQUE):
        return image.convert("RGB")
    return image


def _has_plain_index(series: Any) -> bool:
    return bool(series.index.names == [None] and series.index.tolist() == list(range(len(series))))


def _plain_table(frame: Any) -> Any:
    """As it would read back from a CSV file: a named index is a column, and names and dates are text."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    pandas = import_module("pandas")
    columns = {at: _plain_cells(column) for at, (_, column) in enumerate(frame.items())}
    plain = pandas.DataFrame(columns, index=_plain_cells(frame.index.to_flat_index()))
    return plain.set_axis(list(map(str, frame.columns)), axis=1)


def _plain_cells(cells: Any) -> Any:
    if cells.dtype.kind in "mM":
        cells = cells.astype(str).where(cells.notna())
    return cells.to_numpy(dtype=object, na_value=math.nan)
