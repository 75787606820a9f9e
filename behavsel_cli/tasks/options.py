"""The options that several features take, as Python callers give them. The command passes on the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from behavsel_cli.errors import UsageError
from behavsel_cli.model.sameness import Same, Sameness

Given = Path | str | None  # A file, or its text.
Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True, kw_only=True)
class Sources:
    """A task's parts. A `Path` names a file, and a string is what the file would hold."""

    inputs: Given | Sequence[Any] = None  # A string is Python, run for the calls that it makes.
    examples: Given | Sequence[str] = None
    guesses: Given | Sequence[str] = None
    tests: Given = None
    statement: Given = None
    generator: Given = None
    validator: Given = None
    checker: Given = None
    entry: str | None = None
    glob: str | None = None
    stdin: bool = False
    prelude: Given = None
    driver: Given = None
    data: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None
    reference: Given = None
    project: Path | None = None
    ref: Sequence[str] | None = None
    place: str = ""  # Where the parts that are not files came from, for messages.

    @property
    def data_folders(self) -> tuple[Path, ...]:
        one = isinstance(self.data, str | PathLike)
        return tuple(map(Path, [self.data] if one else self.data or ()))  # type: ignore[arg-type]

    @property
    def python_inputs(self) -> Given:
        """The inputs, if they are code to run."""
        is_code = isinstance(self.inputs, str) or (
            isinstance(self.inputs, Path) and self.inputs.suffix == ".py"
        )
        return self.inputs if is_code else None  # type: ignore[return-value]

    @property
    def has_python(self) -> bool:
        return self.tests is not None or self.python_inputs is not None

    def files(self) -> dict[str, Path]:
        """By option."""
        named = {
            name: getattr(self, name) for name in Sources.__annotations__ if name not in ("data", "project")
        }
        return {name: path for name, path in named.items() if isinstance(path, Path)}


@dataclass(frozen=True, kw_only=True)
class Comparing:
    same: str | None = None  # None: what suits the command.
    rtol: float | None = None
    atol: float | None = None
    unordered: bool = False

    def sameness(self, usual: Same = Same.LOOSE) -> Sameness:
        stated = {name: value for name in ("rtol", "atol") if (value := getattr(self, name)) is not None}
        for name, value in stated.items():
            check_number(name, value, whole=False)
        same = chosen("same", self.same or usual, Same)
        return Sameness(**stated, unordered=self.unordered, same=same, stated=bool(stated))


def check_number(
    name: str, value: object, least: float = 0, most: float = math.inf, whole: bool = True
) -> None:
    if (
        not isinstance(value, int if whole else int | float)
        or not least <= value <= most
        or value == math.inf
    ):
        bounds = f"from {least:g} " + ("up" if most == math.inf else f"to {most:g}")
        raise UsageError(f"{name} is {value!r}, but must be a {'whole ' if whole else ''}number {bounds}.")


def chosen(name: str, value: str, choices: type[Choice]) -> Choice:
    try:
        return choices(value)
    except ValueError:
        raise UsageError(f"{name} is {value!r}, but must be one of: {', '.join(choices)}.") from None
