"""The view of an inputs file that is the same for YAML and JSON."""

from collections.abc import Iterable
from typing import Any, Protocol

from behavsel_cli.model.values import render


class Node(Protocol):
    """A part of a file, not yet given a type: `1.50` is a number as an argument, and text as an output."""

    @property
    def place(self) -> str: ...

    def items(self) -> "Iterable[Node] | None":
        """A list's items."""

    def fields(self) -> "dict[Any, Node] | None":
        """A mapping's values, by key."""

    def text(self) -> str | None:
        """A scalar as it was typed; empty if nothing was."""

    def value(self) -> Any: ...


def repeated_key(key: Any) -> str:
    return f"the key {render(key, 40)} is given twice; remove one"


def paste_advice(text: str) -> str:
    """The fix for what copying from a chat or a web page leaves in a file, if the text has any."""
    if text.lstrip().startswith("```"):
        return "Remove the Markdown fences"
    if "\N{NO-BREAK SPACE}" in text:
        return "Replace the non-breaking spaces with ordinary ones"
    return ""
