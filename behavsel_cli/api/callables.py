"""The clustering rule over callables, in the caller's process: no sandbox, limits or guards."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from typing import Any

from behavsel_cli.behaviour.grouping import first_of_each, group_equal
from behavsel_cli.child.protocol import MOST_YIELDED

Program = Callable[..., Any]
_IMMUTABLE = frozenset({type(None), bool, int, str, bytes})


def signature(program: Program, inputs: Iterable[Any]) -> tuple[Hashable, ...]:
    """The output on each tuple of arguments. A call that raises gives `error:` and the class name."""
    if not callable(program):
        raise TypeError(f"a program must be callable, not {type(program).__name__}. For source, use Behavsel")
    return tuple(_output(program, arguments) for arguments in inputs)


def cluster(programs: Iterable[Program], inputs: Iterable[Any]) -> list[list[int]]:
    """Indices of programs with equal signatures. Largest cluster first, ties by smallest index."""
    shared = list(inputs)
    return group_equal(enumerate(signature(program, shared) for program in programs))


def select(programs: Iterable[Program], inputs: Iterable[Any], budget: int = 1) -> list[int]:
    """The smallest index of each cluster, in the clusters' order, at most `budget` of them."""
    return first_of_each(cluster(programs, inputs), budget)


def _output(program: Program, arguments: Any) -> Hashable:
    given = arguments if isinstance(arguments, tuple | list) else (arguments,)
    fresh = given if _IMMUTABLE.issuperset(map(type, given)) else deepcopy(given)
    try:
        return _hashable(program(*fresh))
    except (Exception, SystemExit) as error:
        return f"error:{type(error).__name__}"


class _FrozenMapping(dict[Hashable, Hashable]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def _hashable(value: Any) -> Hashable:
    if type(value) in _IMMUTABLE:
        return value  # type: ignore[no-any-return]
    if isinstance(value, float):
        return (
            math.nan if math.isnan(value) else value
        )  # One NaN object, which a tuple finds equal to itself.
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    if isinstance(value, Mapping):
        return _FrozenMapping({_hashable(key): _hashable(item) for key, item in value.items()})
    if isinstance(value, Set):
        return frozenset(map(_hashable, value))
    if isinstance(value, bytearray):
        return bytes(value)
    if isinstance(value, Iterator):
        return _hashable(list(islice(value, MOST_YIELDED)))
    with suppress(TypeError):
        hash(value)
        return value  # type: ignore[no-any-return]
    if hasattr(value, "tolist"):
        return _hashable(value.tolist())
    if isinstance(value, Iterable):
        return _hashable(list(value.items() if hasattr(value, "items") else value))
    slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
    return type(value).__name__, _hashable(getattr(value, "__dict__", slots))
