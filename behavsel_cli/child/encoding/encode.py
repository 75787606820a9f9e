"""Turns a result into one line of JSON, without asking the value what it is or what it equals.

None, booleans, numbers, strings and lists are themselves. Anything else is an object with one key.
"""

from __future__ import annotations

import marshal
from _json import encode_basestring, make_encoder
from itertools import islice
from time import process_time

from ..protocol import MOST_YIELDED
from .objects import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

SCALARS = frozenset({type(None), bool, int, float, str})
_MOST_YIELDED_WORDS = 4_000_000
_SECONDS_TO_FIND_THE_END = 0.25  # After that, an endless iterator must not cost the call its time limit.
_YIELDS_PER_GLANCE = 256  # At the clock, which is slower to read than most items are to yield.
_LARGEST_VALUE = 64 << 20
_SMALLEST_DECIMAL, _LARGEST_DECIMAL = -1 << 8192, 1 << 8192
_MOST_AWAITED = 10 * MOST_YIELDED
_DEEPEST = 40
_CONTAINERS: dict[type, str] = {tuple: "tuple", set: "set", frozenset: "frozenset"}
_SETTLED = frozenset({list, dict, *_CONTAINERS})

# The `json` package would import `re`, which makes every fork slower.
_write_json = make_encoder(None, None, encode_basestring, None, ":", ",", False, False, True)  # type: ignore[arg-type]
_all_scalars = SCALARS.issuperset


def to_json(plain: Any) -> str:
    return "".join(_write_json(plain, 0))


class Drained:
    """What an iterator yielded. Of one that seems endless, that is its start and then `...`."""

    def __init__(self, name: str, iterator: Iterable[Any]) -> None:
        self.name = name
        self.items: list[Any] = []
        items, room = self.items, _MOST_YIELDED_WORDS
        give_up = 0.0
        for item in iterator:
            if len(items) >= MOST_YIELDED and not len(items) % _YIELDS_PER_GLANCE:
                give_up = give_up or process_time() + _SECONDS_TO_FIND_THE_END
                room = -1 if process_time() > give_up else room
            if room < 0:
                items[MOST_YIELDED:] = [...]  # The same start, however far this run got.
                break
            items.append(item)
            room -= 1 if type(item) is int and -(1 << 29) < item < 1 << 29 else _words_in(item)


def _words_in(item: Any) -> int:
    """Roughly, and alike for a list and a tuple. The middle item stands for the others."""
    count = 1
    for _ in range(_DEEPEST):
        if not (isinstance(item, (list, tuple)) and item):
            break
        count, item = count * len(item), item[len(item) // 2]
    kind = type(item)
    if kind is int:
        return count * (1 + int.bit_length(item) // 32)
    if kind is str or kind is bytes:
        return count * (1 + len(item) // 8)
    if kind in _SETTLED:
        return count * (len(item) or 1)
    return count * (item.size if kind.__name__ == "ndarray" else 1)


class Described:
    """A value that is in the report's form already."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.description = description


def snapshot(value: Any) -> Any:
    """The value as it is now, whatever happens to it before it is encoded."""
    if type(value) in SCALARS:
        return value
    return Described(marshal.loads(marshal.dumps(_Encoding().whole(settle(value)))))


class _RaisedInside(Exception):
    """An iterator within a result raised. That is the call's error, and not trouble of ours."""


def settle(result: Any) -> Any:
    """Finishes the work that a call left undone, so that its time and errors count as the call's."""
    kind = type(result)
    if kind in _SETTLED:
        return result
    if kind.__name__ == "coroutine":
        import asyncio

        return settle(asyncio.run(result))
    if hasattr(kind, "__anext__"):
        return Drained(kind.__name__, settle(_collect(result)))
    return Drained(kind.__name__, result) if hasattr(kind, "__next__") else result


async def _collect(iterator: Any) -> list[Any]:
    items = []
    async for item in iterator:
        items.append(item)
        if len(items) > _MOST_AWAITED:
            return [*items[:MOST_YIELDED], ...]
    return items


def encode(value: Any, name_if_huge: str = "huge") -> str:
    kind = type(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is int and _SMALLEST_DECIMAL < value < _LARGEST_DECIMAL:
        return f"{value}"
    if value is None:
        return "null"
    try:
        if kind is str:
            text = encode_basestring(value)
        elif kind is float or (kind is list and _is_flat(value)):
            text = "".join(_write_json(value, 0))
        else:
            text = to_json(_Encoding().whole(value))
    except _RaisedInside as raised:
        raise raised.args[0] from None
    except Exception as error:
        return to_json({"unreadable": f"{type(error).__name__} while reading it"})
    if len(text) > _LARGEST_VALUE:
        from hashlib import sha256

        digest = sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
        return to_json({"record": [name_if_huge, digest, f"<{len(text)} characters, SHA-256 {digest}>"]})
    return text


def _is_flat(items: Any) -> bool:
    if not items:
        return True
    kinds = set(map(type, items))
    if not _all_scalars(kinds):
        return False
    if int not in kinds:
        return True
    integers = items if len(kinds) == 1 else [item for item in items if type(item) is int]
    return bool(min(integers) > _SMALLEST_DECIMAL and max(integers) < _LARGEST_DECIMAL)


class _Encoding:
    """Very deep values are cut into shallow parts, so that nothing that reads them recurses far."""

    def whole(self, value: Any) -> Any:
        self.ancestors: dict[int, tuple[int, Any]] = {}
        self.parts: list[Any] = [None]
        # A part's number, its value, its depth, and those of its ancestors that its parent's part holds.
        self.waiting: list[tuple[int, Any, int, list[Any]]] = [(0, value, 0, [])]
        while self.waiting:
            number, part, depth, nearest = self.waiting.pop()
            while len(self.ancestors) > depth - len(nearest):
                self.ancestors.popitem()
            self.ancestors.update(nearest)
            self.deepest = depth + _DEEPEST
            self.parts[number] = self.plain(part)
        return self.parts[0] if len(self.parts) == 1 else {"record": ["deeply_nested", self.parts, ""]}

    def plain(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return {"int": hex(value)} if kind is int and abs(value) >= _LARGEST_DECIMAL else value
        if (kind is list or kind in _CONTAINERS) and _is_flat(value):
            return value if kind is list else {_CONTAINERS[kind]: list(value)}
        ancestors = self.ancestors
        if id(value) in ancestors:
            return {"record": ["cycle", len(ancestors) - ancestors[id(value)][0], "..."]}
        if len(ancestors) >= self.deepest:
            nearest = list(islice(reversed(ancestors.items()), _DEEPEST))[::-1]
            self.waiting.append((len(self.parts), value, len(ancestors), nearest))
            self.parts.append(None)
            return {"record": ["part", len(self.parts) - 1, ""]}
        ancestors[id(value)] = len(ancestors), value  # Held, so that its id is not given to another.
        plain = self.compound(value, kind)
        del ancestors[id(value)]
        return plain

    def compound(self, value: Any, kind: type) -> Any:
        if kind is list:
            return list(map(self.plain, value))
        if kind in _CONTAINERS:
            return {_CONTAINERS[kind]: list(map(self.plain, value))}
        if kind is dict:
            return {"dict": [self.plain(part) for pair in value.items() for part in pair]}
        if kind is Described:
            return value.description
        if kind is Drained:
            return {"alias": [value.name, self.plain(value.items), "", False]}
        try:
            settled = settle(value)
        except Exception as error:
            raise _RaisedInside(error) from None
        return describe(value, self.plain) if settled is value else self.plain(settled)
