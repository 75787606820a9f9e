"""Shows a program so that it can be copied."""

from rich.console import Console
from rich.segment import Segment, Segments

from behavsel_cli.report.text import safe


def print_program(source: str, out: Console) -> None:
    """As segments, since Rich would wrap a text's lines and replace its tabs."""
    out.print(Segments([Segment(safe(source.rstrip(), keep="\n\t") + "\n\n")]), crop=False)
