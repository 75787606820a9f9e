"""Turns values into recipes, as JSON."""

from __future__ import annotations

from ..encoding.encode import SCALARS
from .data import data_recipe
from .recipe import AGAIN, SHARED, Recipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LARGEST_DECIMAL = 1 << 8192  # Python refuses to read much longer ones.
DEEPEST_RECIPE = 105  # A list of a hundred nodes fits. Showing a deeper one would overflow the stack.


class UncopyableError(Exception):
    """Its message names the value."""


class Writer:
    """`other` gives a recipe or a plainer value for what is not data, or raises UncopyableError."""

    def __init__(self, other: Callable[[Any], Any], keeps_sharing: bool = True) -> None:
        self._other, self._keeps_sharing = other, keeps_sharing

    def write(self, value: Any) -> Any:
        self._seen: dict[int, Any] = {}  # The values are held, so that their ids are not given to others.
        self._labels: dict[int, str] = {}
        self._depth = 0
        try:
            wire = self._wire(value)
            if self._labels:  # Only now is it known which values come again.
                held, self._seen = self._seen, {}
                wire = self._wire(value)
                del held
        except RecursionError:
            raise UncopyableError("a value that is nested too deeply") from None
        return wire

    def _wire(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return {"int": hex(value)} if kind is int and abs(value) > _LARGEST_DECIMAL else value
        if kind is tuple or kind is frozenset:
            return {kind.__name__: self._items(value)}
        if kind is bytes:
            return {"bytes": value.decode("latin-1")}
        if kind is complex:
            return {"complex": [value.real, value.imag]}
        if kind is Recipe:
            self._depth += 1
            if self._depth > DEEPEST_RECIPE:
                raise RecursionError
            fields = {key: self._wire(item) for key, item in value.kwargs.items()}
            wire = {value.form: [value.name, self._items(value.args), fields]}
            self._depth -= 1
            return wire
        made = value if kind in (list, dict, set) else data_recipe(value) or self._other(value)
        return self._changeable(value, made) if self._has_identity(value, made) else self._wire(made)

    def _has_identity(self, value: Any, made: Any) -> bool:
        if made is value:
            return True
        if type(made) is not Recipe:
            return type(made) in (list, dict, set)
        is_instance = made.form == "object" or (made.form == "call" and hasattr(value, "__dict__"))
        return is_instance or type(value).__hash__ is None

    def _changeable(self, value: Any, made: Any) -> Any:
        key = id(value)
        if key in self._seen and self._keeps_sharing:
            return {AGAIN: [self._labels.setdefault(key, f"v{len(self._labels) + 1}"), [], {}]}
        self._seen[key] = value
        kind = type(made)
        if kind is list:
            wire = self._items(made)
        elif kind is dict:
            wire = {"dict": self._items([part for pair in made.items() for part in pair])}
        else:
            wire = {"set": self._items(made)} if kind is set else self._wire(made)
        return {SHARED: [self._labels[key], [wire], {}]} if key in self._labels else wire

    def _items(self, items: Any) -> Any:
        wires = [it if type(it) is str or type(it) is float else self._wire(it) for it in items]
        # Equal sets must give equal text, whatever their history.
        return sorted(wires, key=repr) if isinstance(items, (set, frozenset)) else wires
