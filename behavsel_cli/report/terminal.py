"""Rich pieces that every terminal report shares."""

import io
import os
import re
from collections.abc import Callable
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from behavsel_cli.report.text import safe


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which here means "the answer is no".


def console(stderr: bool = False) -> Console:
    """Without markup, so that a string is only ever text."""
    piped = not os.isatty(2 if stderr else 1) and "COLUMNS" not in os.environ
    return _Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=80 if piped else None)


def _recorded(show: Callable[[Console], None], width: int) -> Console:
    out = Console(
        file=io.StringIO(),
        record=True,
        width=width,
        markup=False,
        highlight=False,
        emoji=False,
        force_jupyter=False,
    )
    show(out)
    return out


def as_text(show: Callable[[Console], None], width: int) -> str:
    return _recorded(show, width).export_text().rstrip()


def as_html(show: Callable[[Console], None], width: int) -> str:
    return _recorded(show, width).export_html(inline_styles=True)


def text(content: str, style: str = "") -> Text:
    return Text(safe(content, keep="\n"), style)


def paragraph(content: str, width: int, style: str = "") -> Text:
    """Wrapped with a hanging indent, and never between an index and its file."""
    joined = re.sub(r"\b(\d+) (?=\S+\.\w)", "\\1\N{NO-BREAK SPACE}", safe(content))
    wrapped = fill(joined, width, subsequent_indent="  ", break_on_hyphens=False)
    return Text(wrapped.replace("\N{NO-BREAK SPACE}", " "), style)


def new_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
