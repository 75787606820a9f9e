"""The options of every command that runs many tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, TypeVar

Rows = str | PathLike[str] | Iterable[Mapping[str, Any]]  # A file, "-" for standard input, or its rows.
Part = TypeVar("Part")


@dataclass(frozen=True, kw_only=True)
class ManyOptions:
    tasks: Rows | None = None
    field: Mapping[str, str] | Sequence[str] | None = None  # {"solution": "code"}, or ["solution=code"].
    output: str | PathLike[str] | None = None  # Without one, nothing is kept to continue from.
    only: str | Sequence[str] | None = None
    update: bool = False
    overwrite: bool = False
    scheduler: str | None = None

    def part(self, kind: type[Part]) -> Part:
        """The options of one of the classes that this one extends."""
        return kind(**{it.name: getattr(self, it.name) for it in fields(kind) if hasattr(self, it.name)})  # type: ignore[arg-type]
