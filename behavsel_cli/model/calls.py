"""What a program is asked to do. Calls that no inputs file can hold are defined beside their harness."""

import marshal
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from behavsel_cli.model.values import render

PORTABLE_MARSHAL = 2  # Every interpreter reads this version, and it never makes two values one object.
# Beyond these, standard input reads better as one shortened string.
_MOST_SHOWN_LINES, _MOST_SHOWN_CHARACTERS = 20, 1000
_SIZED = (list, tuple, set, dict, str)


class Call:
    noun: ClassVar[str] = "input"
    heading: ClassVar[str] = "input"  # Above its `lines`.
    has_effects: ClassVar[bool] = False  # Whether changed arguments and printing can stand as its output.

    def text(self, entry: str | None, limit: int | None = None) -> str:
        """As users see it, on one line. Without a limit, equal texts are the same call."""
        raise NotImplementedError

    def lines(self) -> list[str]:
        """As it would be typed, if it takes a few lines."""
        return []

    @property
    def has_single_item(self) -> bool:
        """Whether it passes a collection or string of just one."""
        return False


@dataclass(frozen=True, eq=False)
class Arguments(Call):
    has_effects = True

    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def packed(self) -> tuple[bytes, frozenset[str]]:
        """As a child takes it, and the modules that its recipes need."""
        try:
            return marshal.dumps((self.args, self.kwargs), PORTABLE_MARSHAL), frozenset()
        except ValueError:
            from behavsel_cli.model.recipes import packed_recipes

            return packed_recipes(self.args, self.kwargs)

    @property
    def is_literal(self) -> bool:
        return not self.packed[0].startswith(b"[")

    @property
    def has_single_item(self) -> bool:
        return any(type(it) in _SIZED and len(it) == 1 for it in (*self.args, *self.kwargs.values()))

    def text(self, entry: str | None, limit: int | None = None) -> str:
        words = [render(value, limit) for value in self.args]
        words += [f"{name}={render(value, limit)}" for name, value in self.kwargs.items()]
        return f"{entry or 'f'}({', '.join(words)})"


@dataclass(frozen=True, eq=False)
class Stdin(Call):
    heading = "standard input"

    typed: str = ""

    def text(self, entry: str | None, limit: int | None = None) -> str:
        return render(self.typed, limit)

    def lines(self) -> list[str]:
        lines = self.typed.splitlines() if len(self.typed) < _MOST_SHOWN_CHARACTERS else []
        return lines if 1 < len(lines) <= _MOST_SHOWN_LINES else []
