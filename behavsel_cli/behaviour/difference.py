"""Says where two large values differ."""

import math
from dataclasses import dataclass
from typing import Any

from behavsel_cli.behaviour.flatten import bare
from behavsel_cli.behaviour.sameness import close, same_outcomes, same_values
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Array, Table, Text, render

_SHORT = 8  # Up to this many items, the values themselves show it.


@dataclass(frozen=True)
class Contrast:
    """The reference and a candidate on one input."""

    input: Case
    expected: Outcome
    got: Outcome
    differs: bool = True
    where: str = ""  # Where two large values differ.


def contrast(item: Case, expected: Outcome, got: Outcome, sameness: Sameness) -> Contrast:
    sameness = item.sameness or sameness
    differs = got.kind is not Kind.UNKNOWN and not same_outcomes(got, expected, sameness)
    where = locate_difference(got.value, expected.value, sameness) if differs else ""
    return Contrast(item, expected, got, differs, where)


def locate_difference(got: Any, expected: Any, sameness: Sameness) -> str:
    """Empty where the values are small, or too unlike for a place to mean anything."""
    if type(got) is Table and type(expected) is Table:
        return _between_tables(got, expected, sameness)
    if inner := _within_parts(got, expected, sameness):
        return inner
    ours, theirs = _as_array(got), _as_array(expected)
    if ours is None or theirs is None:
        return ""
    if len(ours.shape) != len(theirs.shape) and type(got) is not type(expected):
        return locate_difference(bare(got), bare(expected), sameness)  # An array against nested lists.
    if Array not in (type(got), type(expected)) and max(len(ours.items), len(theirs.items)) <= _SHORT:
        return ""
    if ours.shape != theirs.shape:
        return f"shape {ours.shape} against {theirs.shape}"
    differing = _differing(ours.items, theirs.items, sameness)
    if not differing or sameness.unordered:
        return ""
    first = differing[0]
    place = tuple(first // math.prod(ours.shape[axis + 1 :]) % size for axis, size in enumerate(ours.shape))
    where = f"line {first + 1}" if type(got) is Text else place[0] if len(place) == 1 else place
    return (
        f"{len(differing)} of {len(ours.items)} differ, first at {where}: "
        f"{render(ours.items[first], 24)} against {render(theirs.items[first], 24)}"
    )


def _within_parts(got: Any, expected: Any, sameness: Sameness) -> str:
    """Looks into a dict or short sequence that holds arrays or tables, whose summaries may read alike."""
    ours, theirs = _parts(got), _parts(expected)
    if ours.keys() != theirs.keys() or sameness.unordered:
        return ""
    for key, part in ours.items():
        if type(part) in (Array, Table) and not same_values(part, theirs[key], sameness):
            where = locate_difference(part, theirs[key], sameness)
            return where and f"in [{render(key, 24)}], {where}"
    return ""


def _parts(value: Any) -> dict[Any, Any]:
    if type(value) in (list, tuple) and len(value) <= _SHORT:
        return dict(enumerate(value))
    return value if type(value) is dict else {}


def _as_array(value: Any) -> Array | None:
    if type(value) is Array:
        return value
    items = list(map(Text, value.text.rstrip().split("\n"))) if type(value) is Text else bare(value)
    return Array((len(items),), "", items) if type(items) in (list, tuple) else None


def _differing(ours: Any, theirs: Any, sameness: Sameness) -> list[int]:
    def agree(one: Any, other: Any) -> bool:
        if type(one) in (int, float) and type(other) in (int, float):
            return close(one, other, sameness.rtol, sameness.atol)
        return same_values(one, other, sameness)

    return [position for position, pair in enumerate(zip(ours, theirs, strict=True)) if not agree(*pair)]


def _between_tables(got: Table, expected: Table, sameness: Sameness) -> str:
    ours, theirs = ((len(table.index), len(table.columns)) for table in (got, expected))
    if ours != theirs:
        return f"shape {ours} against {theirs}"
    for name, one, other in (
        ("columns", got.columns, expected.columns),
        ("index", got.index, expected.index),
    ):
        if _differing(one, other, sameness):
            return f"{name} {render(one, 30)} against {render(other, 30)}"
    columns = zip(got.data, expected.data, strict=True)
    cells = [(row, column) for column, pair in enumerate(columns) for row in _differing(*pair, sameness)]
    if not cells:
        return ""
    row, column = min(cells)
    return (
        f"{len(cells)} of {math.prod(ours)} differ, "
        f"first at row {render(got.index[row], 20)}, column {render(got.columns[column], 20)}"
    )
