"""Reads cases from a CSV file as spreadsheets save it, in any language's way of writing numbers."""

import csv
import io
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.text import read_bytes
from behavsel_cli.model.limits import LARGEST_TEXT
from behavsel_cli.model.values import render

SUFFIXES = (".csv", ".tsv", ".tab")
_DELIMITERS = "\t;|,"  # The comma comes last, since it may be inside the numbers.
_ROWS_TO_TELL_DELIMITER = 200
_ANSWER_HEADING = "expect"
_SUMMARY = re.compile(r"(grand |sub)?total|sum|mean|average", re.IGNORECASE)
_CURRENCY = re.compile(r"[$€£¥₹]\s*|\s+(?=[$€£¥₹%])")
_NUMBERS = {  # By decimal mark. Thousands are set apart by the other mark, a space or an apostrophe.
    mark: re.compile(
        rf"(?P<whole>[-+]?(?:[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+|\d+|(?=[{mark}]\d)))"
        rf"(?:[{mark}](?P<decimals>\d*))?(?P<power>[eE][-+]?\d{{1,3}})?(?P<percent>%)?"
    )
    for mark, other in (".,", ",.")
}


class Sheet(NamedTuple):
    headings: list[str]  # Of the columns that are read, with the answer's last. Empty if there are none.
    rows: list[tuple[str, list[float]]]  # Each row's place and numbers.


class _Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


def read_sheet(path: Path, order: Sequence[str] = ()) -> Sheet:
    """Columns that have the headings of `order` are put in that order."""
    # Only digits matter, and they are the same in the code pages that spreadsheets write.
    text = read_bytes(path, LARGEST_TEXT).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise UsageError(f"{path}: this is a workbook, or UTF-16 text. Save it as CSV (UTF-8).")
    try:
        delimiter = max(_DELIMITERS, key=lambda it: _rows_of_numbers(text, it))
        lines = _lines(text, delimiter)
    except csv.Error as error:
        raise UsageError(f"{path}: this is not a CSV file: {error}.") from None
    # Titles above the table and notes below it fill one cell. A row of totals is no case.
    lines = [line for line in lines if sum(map(bool, line.cells)) > 1 or _holds_number(line)]
    start = next((at for at, line in enumerate(lines) if _holds_number(line)), len(lines))
    header = lines[start - 1] if start else _Line(0, [])
    lines = [
        line
        for line in lines[start:]
        if line.cells != header.cells and not any(map(_SUMMARY.fullmatch, line.cells))
    ]
    columns = _columns(header, lines, order)
    if len(columns) < 2:
        raise UsageError(f"{path}: too few columns of numbers. Give the input, and then the answer.")
    cells = [(f"{path}:{line.number}", line.cell(at)) for line in lines for at in columns]
    numbers = _numbers(cells, usual_mark="," if delimiter == ";" else ".")
    rows = [(cells[at][0], numbers[at : at + len(columns)]) for at in range(0, len(cells), len(columns))]
    return Sheet([header.cell(at) for at in columns] if start else [], rows)


def _lines(text: str, delimiter: str) -> list[_Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    return [_Line(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]


def _rows_of_numbers(text: str, delimiter: str) -> int:
    start = "".join(islice(io.StringIO(text, newline=None), _ROWS_TO_TELL_DELIMITER))
    return sum(sum(map(_is_number, line.cells)) > 1 for line in _lines(start, delimiter))


def _columns(header: _Line, lines: list[_Line], order: Sequence[str]) -> list[int]:
    """Without those that hold only text, and the row numbers that pandas and R write under no heading."""
    width = max((len(line.cells) for line in lines), default=0)
    columns = [at for at in range(width) if any(_is_number(line.cell(at)) for line in lines)]
    if len(columns) > 2 and header.cells[:1] == [""] and columns[0] == 0:
        del columns[0]
    by_heading = {header.cell(at): at for at in columns}
    if order and sorted(order) == sorted(by_heading):
        return [by_heading[heading] for heading in order]
    answers = (_ANSWER_HEADING, "y") if len(columns) == 2 else (_ANSWER_HEADING,)
    return sorted(columns, key=lambda at: header.cell(at).lower() in answers)


def _numbers(cells: list[tuple[str, str]], usual_mark: str) -> list[float]:
    """A file has one decimal mark. Where both would do, the delimiter's usual one must need no thousands."""
    usual, other = (
        [_number(text, mark) for _, text in cells] for mark in (usual_mark, "," if usual_mark == "." else ".")
    )
    numbers = min(usual, other, key=lambda read: read.count(None))
    for (place, text), number, rival in zip(cells, numbers, other, strict=True):
        if number is None:
            what = f"{render(text, 40)} is not a number like the others" if text else "a cell is empty"
            raise UsageError(f"{place}: {what}. Mend the cell, or remove its row.")
        if rival is not None and abs(rival) < abs(number) and None not in other:
            raise UsageError(
                f"{place}: {text} could be {number:g} or {rival:g}. Save the numbers without thousands "
                "separators, and with decimal points unless semicolons part the columns."
            )
    return [number for number in numbers if number is not None]


def _number(text: str, mark: str) -> float | None:
    text = _CURRENCY.sub("", text).replace("\N{MINUS SIGN}", "-")
    if text.startswith("(") and text.endswith(")"):  # How accountants write a minus.
        text = f"-{text[1:-1]}"
    if not (parts := _NUMBERS[mark].fullmatch(text)):
        return None
    whole = re.sub(r"[^-+\d]", "", parts["whole"])
    exact = Decimal(f"{whole}.{parts['decimals'] or 0}{parts['power'] or ''}")
    return float(exact / 100 if parts["percent"] else exact)


def _is_number(text: str) -> bool:
    return any(_number(text, mark) is not None for mark in _NUMBERS)


def _holds_number(line: _Line) -> bool:
    return any(map(_is_number, line.cells))
