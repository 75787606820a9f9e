"""Notes what a script prints, with the place that printed it and the tables and arrays that it showed."""

from __future__ import annotations

import builtins
import io
import os
import sys
from collections import deque

from ..encoding.objects import is_a
from ..protocol import PROGRAM_FILE
from .script_results import figure_of, read_printed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .script_sign_offs import SignOffs

    Site = tuple[tuple[int, int], ...]  # The line and instruction of each of the script's frames.

_KEPT_OUTPUT = 8 << 20
_KEPT_BYTES = 256 << 20  # Of printed text and copied tables.
_ENTRY_BYTES, _CELL_BYTES = 1000, 8  # Roughly.
_CONTAINERS = (list, tuple, dict, set, frozenset)
_print = builtins.print


class _BoundedFile(io.FileIO):
    """Stands behind `sys.stdout`, and drops old output before it could fill the disk."""

    def write(self, data: Any) -> int:
        written = super().write(data[-_KEPT_OUTPUT:])
        if self.tell() > 2 * _KEPT_OUTPUT:
            kept = _end_of(self.fileno())
            self.truncate(0)
            super().write(kept)
        return len(data) if len(data) > _KEPT_OUTPUT else written


def _end_of(descriptor: int) -> bytes:
    return os.pread(descriptor, _KEPT_OUTPUT, max(os.fstat(descriptor).st_size - _KEPT_OUTPUT, 0))


class _WatchedStream(io.TextIOWrapper):
    on_write: Callable[[str], None]

    def write(self, text: str) -> int:
        written = super().write(text)
        self.on_write(text)
        return written


class Printed:
    """One call of `print`, or what one place wrote in pieces, as `pprint` and `json.dump` do."""

    def __init__(self, site: Site, text: str, objects: list[Any], is_whole: bool) -> None:
        self.site, self.pieces, self.objects, self.is_whole = site, [text], objects, is_whole
        self.handled = sys.exc_info()[1]  # The error of the `except` block that printed it.
        self.size = _ENTRY_BYTES + len(text) + _CELL_BYTES * sum(getattr(it, "size", 0) for it in objects)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def value(self, sign_offs: SignOffs) -> Any:
        """Printing rounds a table and leaves out its middle, so the object itself stands for its text."""
        rest = self.text
        shown = []
        for item in self.objects:
            for text, form in _spellings(item):
                if text in rest:  # Otherwise the script has changed it since, or printed it in its own way.
                    shown.append(form)
                    rest = rest.replace(text, "", 1)
                    break
        if not shown:
            return read_printed(self.text)
        is_label = sign_offs.is_fixed(rest, [line for line, _ in self.site])
        parts = shown if is_label else [rest.strip(), *shown]
        return parts[0] if len(parts) == 1 else parts


class Output:
    """Takes over standard output. It is a real file, so that what C libraries print is there too."""

    def __init__(self, name: str, list_files: Callable[[], dict[str, int]]) -> None:
        self._descriptor = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
        os.unlink(name)
        os.dup2(self._descriptor, 1)
        file = io.BufferedWriter(_BoundedFile(1, "a", closefd=False))
        stream = _WatchedStream(file, "utf-8", "backslashreplace")
        stream.on_write = self._on_write
        sys.stdout = sys.__stdout__ = stream  # type: ignore[misc]
        vars(builtins).update(print=self.print, display=self.display)
        self._list_files = list_files
        self.files_at: dict[Site, dict[str, int]] = {}  # When each place first printed.
        self._log: deque[Printed] = deque()
        self._dropped: dict[Site, int] = {}  # A digest of what no longer fits, so that it still counts.
        self._size = 0
        self._formatted: list[Any] = []
        self._inside_print = False

    def text(self) -> str:
        return _end_of(self._descriptor).decode(errors="replace")

    def print(self, *values: Any, file: Any = None, flush: bool = False, **layout: Any) -> None:
        formatted, self._formatted = self._formatted, []
        stream = sys.stdout if file is None else file
        if not _is_standard_output(stream):
            _print(*values, file=file, flush=flush, **layout)
            return
        buffer = io.StringIO()
        _print(*values, file=buffer, **layout)
        text = buffer.getvalue()
        self._inside_print = True
        try:
            _print(text, end="", file=stream, flush=flush)
        finally:
            self._inside_print = False
        objects = [it.copy() for it in (*formatted, *values) if _is_tabular(it)]
        if len(values) == 1 and isinstance(values[0], _CONTAINERS):
            objects = [values[0]]
        self._add(Printed(_site(), text, objects, is_whole=True))

    def display(self, *values: Any, **_: Any) -> None:
        """As in a notebook. A figure is found at the end, among those that are open."""
        for value in values:
            if value is not None and not figure_of(value):
                self.print(value)

    def formatted(self, value: Any) -> Any:
        """Sees each value that is turned into text inside a call of `print`."""
        self._formatted.append(value)
        return value

    def _on_write(self, text: str) -> None:
        if self._inside_print:
            return
        site = _site()
        last = self._log[-1] if self._log else None
        if last and last.site == site and not last.is_whole and last.size < _KEPT_OUTPUT:
            last.pieces.append(text)
            last.size += len(text)
            self._size += len(text)
        else:
            self._add(Printed(site, text, [], is_whole=False))

    def _add(self, printed: Printed) -> None:
        if printed.site not in self.files_at:
            self.files_at[printed.site] = self._list_files()
        self._log.append(printed)
        self._size += printed.size
        while self._size > _KEPT_BYTES and len(self._log) > 1:
            old = self._log.popleft()
            self._size -= old.size
            self._dropped[old.site] = hash((self._dropped.get(old.site, 0), old.text))

    def things(self) -> Iterator[list[Printed]]:
        """Last first. A place that printed several times is in a loop, whose output is one thing."""
        log = [printed for printed in self._log if printed.text.strip()]
        last = log[-1].text.strip() if log else ""
        _, found, unseen = self.text().rpartition(last) if last else ("", "all", self.text())
        if found and unseen.strip():  # Written past `sys.stdout`, as C libraries do.
            yield [Printed((), unseen, [], is_whole=True)]
        firsts = {printed.site: at for at, printed in reversed(list(enumerate(log)))}
        stop = len(log)
        while stop:
            site = log[stop - 1].site
            earlier = [Printed(site, str(self._dropped[site]), [], True)] if site in self._dropped else []
            yield earlier + log[firsts[site] : stop]
            stop = firsts[site]


def _spellings(item: Any) -> Iterator[tuple[str, Any]]:
    """The usual ways to print it, each with what it shows."""
    yield str(item), item
    if hasattr(item, "to_string"):
        yield item.to_string(), item
        yield item.to_string(index=False), item.reset_index(drop=True)


def _site() -> Site:
    places = []
    frame: Any = sys._getframe(2)
    while frame:
        if frame.f_code.co_filename == PROGRAM_FILE:
            places.append((frame.f_lineno, frame.f_lasti))
        elif frame.f_back and frame.f_back.f_code.co_filename == PROGRAM_FILE and _is_helper(frame):
            places.append((0, frame.f_lasti))
        frame = frame.f_back
    return tuple(places)


def _is_helper(frame: Any) -> bool:
    """A library's many writes make one thing, but each `print` of the user's own module is another."""
    return f"{os.sep}helpers{os.sep}" in frame.f_code.co_filename


def _is_standard_output(stream: Any) -> bool:
    try:
        return bool(stream is sys.__stdout__ or stream.fileno() == 1)
    except (AttributeError, OSError, ValueError):
        return False


def _is_tabular(value: Any) -> bool:
    kind = type(value)
    return kind is not str and (
        is_a(kind, "pandas", "DataFrame", "Series", "Index")
        or (is_a(kind, "numpy", "ndarray") and value.ndim > 0)
    )
