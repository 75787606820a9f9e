"""What every feature gives to Python callers and to the command."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from behavsel_cli.report.documents import Document

if TYPE_CHECKING:
    from rich.console import Console

Record = TypeVar("Record")
_NOTEBOOK_WIDTH = 100


class Fields(dict[str, Any]):
    """A part of a document. Its keys are attributes too, which subclasses declare for type checkers."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            try:
                return self[name]
            except KeyError:
                raise AttributeError(name) from None


class Result(Generic[Record]):
    """Has the fields of its JSON document. Reports are imported only when they are asked for."""

    schema: int
    isolation: str | None

    def __init__(self, record: Record, notices: Sequence[str] = ()) -> None:
        self.record = record
        self.notices = list(notices)

    def document(self) -> Document:
        raise NotImplementedError

    def show(self, out: "Console") -> None:
        """Prints what the command would."""
        raise NotImplementedError

    def html(self) -> str:
        """A page that stands alone."""
        from behavsel_cli.report.terminal import as_html

        return as_html(self.show, _NOTEBOOK_WIDTH)

    def junit(self) -> str:
        raise NotImplementedError

    def to_json(self) -> str:
        return json.dumps(self.document())

    def to_dict(self) -> Document:
        plain: Document = json.loads(self.to_json())
        return plain

    @cached_property
    def _fields(self) -> Fields:
        fields: Fields = json.loads(self.to_json(), object_hook=Fields)
        return fields

    def _repr_html_(self) -> str:
        return Page(self.html())._repr_html_()

    def __repr__(self) -> str:
        from behavsel_cli.report.terminal import as_text

        return as_text(self.show, _NOTEBOOK_WIDTH)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name not in self._fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return self._fields[name]


class Page(str):
    """HTML that a notebook shows in a frame, so that neither's style and script can reach the other."""

    def _repr_html_(self) -> str:
        from html import escape

        style = "width:100%;height:36em;border:0;resize:vertical"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(self)}"></iframe>'
