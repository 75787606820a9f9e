"""Repeats in the tests' process what a call did besides returning: its error, and its arguments' changes."""

from __future__ import annotations

import sys

from ...encoding.objects import is_a

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Their errors skip a test, or end the run.
_RUNNERS = ("_pytest", "pytest", "unittest", "hypothesis", "bdb", __name__.partition(".")[0])


def error_like(classes: list[list[str]], message: str, own: dict[str, type]) -> BaseException:
    """`classes` are the modules and names of its class and bases. `own` stand in for the program's."""
    bases: list[Any] = []
    for module, name in classes:
        real = None if module.partition(".")[0] in _RUNNERS else vars(sys.modules.get(module, sys)).get(name)
        kind: Any = own.get(name, real)
        is_error = isinstance(kind, type) and issubclass(kind, (Exception, SystemExit))
        if (
            is_error
            and kind.__module__.partition(".")[0] not in _RUNNERS
            and not any(issubclass(it, kind) for it in bases)
        ):
            bases.append(kind)
    name = classes[0][1]
    if len(bases) == 1 and bases[0].__name__ == name and bases[0].__str__ is BaseException.__str__:
        made: Any = bases[0]  # The very class, for a test that asks for its type.
    else:
        made = type(name, tuple(bases) or (Exception,), {"__str__": lambda _: message})
    error: BaseException = made.__new__(made)
    error.args = (message,) if message else ()
    return error


def update(old: Any, new: Any) -> Any:
    """Makes `old` like `new` in place, as deep as they have one shape. Returns whichever now serves."""
    kind = type(old)
    if kind is not type(new):
        return new
    if kind is tuple:
        items = tuple(map(update, old, new))
        return old if len(old) == len(new) and all(a is b for a, b in zip(old, items)) else new
    if kind is list:
        old[:] = [*map(update, old, new), *new[len(old) :]] if _keeps_places(old, new) else new
    elif isinstance(old, dict):
        pairs = {key: update(old[key], item) if key in old else item for key, item in new.items()}
        old.clear()
        old.update(pairs)
    elif kind is set:
        old.clear()
        old |= new
    elif kind is bytearray or is_a(kind, "collections", "deque") or is_a(kind, "array", "array"):
        old *= 0
        old += new
    elif is_a(kind, "numpy", "ndarray") and old.size == new.size:
        old[...] = new.reshape(old.shape)
    elif is_a(kind, "torch", "Tensor"):
        old.copy_(new)
    elif is_a(kind, "pandas", "DataFrame", "Series"):
        kind.__init__(old, new)
    else:
        return old if (old == new) is True else new
    return old


def _keeps_places(old: list[Any], new: list[Any]) -> bool:
    """Rows that were only moved, or that are one object, must not be written over each other."""
    rows = [it for it in old if type(it) in (list, dict)]
    return (
        len(set(map(id, rows))) == len(rows)
        and len(old) == len(new)
        and sorted(map(repr, old)) != sorted(map(repr, new))
    )
