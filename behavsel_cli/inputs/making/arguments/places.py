"""Reaches the parts of nested values."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

Place = tuple[Any, ...]  # The index or key at each level.
_MOST_ITEMS = 12  # Of each collection. The rest are much like them.


def places(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each part below the value, after the collection that holds it."""
    if type(value) in (list, tuple, dict):
        for step, item in islice(value.items() if type(value) is dict else enumerate(value), _MOST_ITEMS):
            yield (*place, step), item
            yield from places(item, (*place, step))


def replaced(value: Any, place: Place, part: Any) -> Any:
    """A copy, which shares what did not change."""
    if not place:
        return part
    copy = dict(value) if type(value) is dict else list(value)
    copy[place[0]] = replaced(value[place[0]], place[1:], part)
    return type(value)(copy)
