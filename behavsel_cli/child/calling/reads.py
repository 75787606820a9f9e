"""Runs a whole program, and reports where in its code it takes each line of its input."""

from __future__ import annotations

import builtins
import io
import sys

from ..encoding.encode import to_json
from ..protocol import PROGRAM_FILE
from .caller import line_of
from .stdin import StdinCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

    from .caller import Write

_sites: dict[tuple[Any, ...], int] = {}  # Each stack of the program's calls, numbered.
_taken: dict[int, int] = {}  # For each line, the site that first took it or a part of it.
_columns: dict[CodeType, list[Any]] = {}
_converted: set[str] = set()  # Tokens that were made into numbers.


def _place(frame: FrameType) -> object:
    """From Python 3.11, a call's instruction changes once its code is warm, but its columns stay."""
    code = frame.f_code
    if code not in _columns:
        _columns[code] = list(code.co_positions()) if hasattr(code, "co_positions") else []
    return _columns[code][frame.f_lasti // 2] if _columns[code] else (code, frame.f_lasti)


def _note(piece: Any) -> Any:
    if isinstance(piece, Piece) and piece.line not in _taken:
        stack, frame = [], sys._getframe()
        while frame.f_back:
            if frame.f_code.co_filename == PROGRAM_FILE:
                stack.append(_place(frame))
            frame = frame.f_back
        _taken[piece.line] = _sites.setdefault(tuple(stack), len(_sites))
    return piece


def _piece(content: str | bytes, line: int) -> Any:
    piece = TextPiece(content) if isinstance(content, str) else BytesPiece(content)
    piece.line = line
    return piece


def _following(name: str) -> Any:
    """The method of `str` or `bytes`, with results that still know their lines."""

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = getattr(super(Piece, self), name)(*args, **kwargs)
        if not isinstance(result, list):
            return _piece(result, self.line)
        newline = "\n" if isinstance(self, str) else b"\n"
        pieces, line, at = Pieces(), self.line, 0
        for part in result:
            start = self.find(part, at)
            line += self.count(newline, at, start)
            pieces.append(_piece(part, line))
            at = start + len(part)
            line += part.count(newline)
        return pieces

    return method


class Piece:
    """A part of the input."""

    line: int
    split, splitlines, strip, rstrip, decode = map(_following, "split splitlines strip rstrip decode".split())  # noqa: SIM905

    def __int__(self: Any) -> int:
        number = int(self[:])
        _converted.add(str(number))
        return number


class TextPiece(Piece, str):
    pass


class BytesPiece(Piece, bytes):
    pass


class Pieces(list):  # type: ignore[type-arg]
    """For programs that read everything at once, and then take it apart."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if not isinstance(index, slice):
            return _note(found)
        return Pieces(found if index.stop is None else map(_note, found))

    def __iter__(self) -> Iterator[Any]:
        return map(_note, super().__iter__())

    def pop(self, index: Any = -1) -> Any:
        return _note(super().pop(index))


class Source:
    """Stands for standard input, as text or as bytes."""

    def __init__(self, raw: io.BytesIO, binary: bool, lines_read: list[int]) -> None:
        self._raw, self._binary, self._lines_read = raw, binary, lines_read
        self.buffer = self if binary else Source(raw, True, lines_read)

    def _taken(self, data: bytes, lines: int) -> Any:
        self._lines_read[0] += lines
        return _piece(data if self._binary else data.decode(), self._lines_read[0] - lines)

    def readline(self) -> Any:
        return _note(self._taken(self._raw.readline(), 1))

    def read(self, size: int = -1) -> Any:
        data = self._raw.read(size)
        return self._taken(data, data.count(b"\n"))

    def readlines(self) -> Any:
        return self.read().splitlines(True)

    def __next__(self) -> Any:
        if data := self._raw.readline():
            return _note(self._taken(data, 1))
        raise StopIteration

    def __iter__(self) -> Source:
        return self

    __enter__ = __iter__

    def __exit__(self, *_: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.__stdin__, name)


class ReadsCaller(StdinCaller):
    def make_ready(self, code: CodeType | str, start: int, pipe: int) -> None:
        super().make_ready(code, start, pipe)
        source, real_open = Source(io.BytesIO(self.calls[start]), False, [0]), builtins.open

        def read_line(prompt: object = "") -> Any:
            if line := source.readline():
                return line.rstrip("\n")
            raise EOFError

        def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            if file in (0, "/dev/stdin"):
                return source.buffer if "b" in mode else source
            return real_open(file, mode, *args, **kwargs)

        sys.stdin = source
        vars(builtins).update(input=read_line, open=open_file)

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        failures: list[bytes] = []
        super().run(code, start, stop, failures.append, steps, pipe)
        sites = [_taken.get(line, -1) for line in range(max(_taken, default=-1) + 1)]
        write(failures[0] if failures else line_of(to_json([sites, sorted(_converted)])))


CALLER = ReadsCaller
