"""Reads inputs that are already Python values, as a caller or a decoded batch task gives them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from behavsel_cli.inputs.reading.nodes import Node
from behavsel_cli.model.limits import DEEPEST_NESTING, TOO_DEEP, ReadError

_SCALARS = frozenset((type(None), bool, int, float, complex, str, bytes))
_COLLECTIONS = (list, tuple, set, frozenset)


@dataclass(slots=True)
class PythonNode:
    held: Any
    place: str

    def items(self) -> Iterable[Node] | None:
        return (
            [PythonNode(it, self.place) for it in self.held] if isinstance(self.held, list | tuple) else None
        )

    def fields(self) -> dict[Any, Node] | None:
        if not isinstance(self.held, dict):
            return None
        return {key: PythonNode(value, self.place) for key, value in self.held.items()}

    def text(self) -> str | None:
        if isinstance(self.held, str):
            return self.held
        return json.dumps(self.held) if isinstance(self.held, int | float | None) else None

    def value(self) -> Any:
        return _copied(self.held, DEEPEST_NESTING)


def _copied(value: Any, levels_left: int) -> Any:
    """So that nothing is shared with the caller, or between arguments."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if levels_left < 0:
        raise ReadError(TOO_DEEP)
    if kind in _COLLECTIONS:
        return kind([it if type(it) in _SCALARS else _copied(it, levels_left - 1) for it in value])
    if kind is dict:
        return {_copied(key, levels_left - 1): _copied(it, levels_left - 1) for key, it in value.items()}
    from behavsel_cli.model.recipes import as_recipes

    return as_recipes(value)
