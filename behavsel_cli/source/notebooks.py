"""Turns a Jupyter notebook into the script that its code cells make."""

import ast
import json
import re

from behavsel_cli.source.syntax import last_name, parse

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun")  # The body of any other is not Python.
_SHOWING = ("print", "display")
_TIMED = re.compile(r"(\s*)%time +(.*)")
_NOT_PYTHON = re.compile(r"(\s*)(?:(?:\w+ *= *)?[%!].*|\?.*|.*\?)\s*")  # A magic, a shell command, or help.


def notebook_source(text: str) -> str:
    """Raises ValueError if the text is not a notebook."""
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook of format 4") from None
    cells = [cell for cell in cells if cell.strip()]
    return "".join(f"{_python_of(cell, at == len(cells))}\n\n" for at, cell in enumerate(cells, 1))


def _python_of(cell: str, is_last: bool) -> str:
    lines = re.split(r"\r\n?|\n", cell.lstrip())
    if magic := re.match(r"%%(\w+)", lines[0]):
        lines = lines[1:] if magic[1] in _PYTHON_CELL_MAGICS else []
    while True:  # Only a line that Python refuses is a magic: `% 2` may continue an expression.
        try:
            return _displaying(lines, parse("\n".join(lines)), is_last)
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if timed := _TIMED.fullmatch(lines[at]):
                lines[at] = timed[1] + timed[2]
            elif other := _NOT_PYTHON.fullmatch(lines[at]):
                lines[at] = f"{other[1]}pass"
            else:
                return "\n".join(lines)  # Running it reports the error.


def _displaying(lines: list[str], statements: list[ast.stmt], is_last: bool) -> str:
    """A cell shows the value of its last expression, unless a semicolon follows. A script does at its end."""
    last = statements[-1] if statements else None
    if not isinstance(last, ast.Expr) or not last.end_lineno:
        return "\n".join(lines)
    encoded = [line.encode(errors="replace") for line in lines]  # Columns are counted in bytes.
    end = encoded[last.end_lineno - 1]
    if end[last.end_col_offset :].lstrip().startswith(b";"):
        encoded.append(b"pass")
    elif not is_last and not (isinstance(last.value, ast.Call) and last_name(last.value.func) in _SHOWING):
        encoded[last.end_lineno - 1] = end[: last.end_col_offset] + b")" + end[last.end_col_offset :]
        start = encoded[last.lineno - 1]
        encoded[last.lineno - 1] = start[: last.col_offset] + b"display(" + start[last.col_offset :]
    return b"\n".join(encoded).decode()
