"""Says whether two outcomes differ, in what way, and where."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from behavsel_cli.behaviour.closeness import close
from behavsel_cli.behaviour.flatten import bare, trimmed
from behavsel_cli.behaviour.sameness import observed, same_values
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Same, Sameness
from behavsel_cli.model.values import Alias, Array, Effects, Record, Table, Text, render

_SHORT = 8  # Up to this many items, the values themselves show it.


class Difference(StrEnum):
    VALUE = "value"
    ERROR = "error"
    TYPE = "type"
    ARGUMENTS = "arguments"
    PRINTED = "printed"
    TIME = "time"


@dataclass(frozen=True)
class Contrast:
    """The reference and a candidate on one input."""

    input: Case
    expected: Outcome
    got: Outcome
    differs: bool = True
    where: str = ""  # Where two large values differ.
    kind: Difference | None = None


def contrast(item: Case, expected: Outcome, got: Outcome, sameness: Sameness) -> Contrast:
    kind = difference_kind(item, expected, got, sameness)
    where = locate_difference(got.value, expected.value, item.sameness or sameness) if kind else ""
    return Contrast(item, expected, got, kind is not None, where, kind)


def difference_kind(case: Case, expected: Outcome, got: Outcome, sameness: Sameness) -> Difference | None:
    """None if they agree, and also if they are `undecided`."""
    sameness = case.sameness or sameness
    if undecided(expected, got, sameness):
        return None
    if expected.failure or got.failure:
        if expected.failure and got.failure and expected.failure.names[0] in got.failure.names:
            exact = expected.failure.names[0] == got.failure.names[0]
            return None if exact or sameness.same is Same.PYTHON else Difference.ERROR  # As `raises` has it.
        return Difference.TIME if got.kind is Kind.TIMEOUT else Difference.ERROR
    ours, theirs = (_with_effects(outcome, sameness.same) for outcome in (got, expected))
    if not same_values(ours.returned, theirs.returned, sameness):
        if sameness.checker:
            [accepted] = sameness.checker([(case.call, theirs.returned, ours.returned)])
            return None if accepted else Difference.VALUE
        if not same_values(ours.returned, theirs.returned, replace(sameness, same=Same.LOOSE)):
            return Difference.VALUE
        return Difference.PRINTED if type(ours.returned) is Text else Difference.TYPE
    if not _same_arguments(ours.changed_args, theirs.changed_args, sameness):
        return Difference.ARGUMENTS
    return None if trimmed(ours.printed) == trimmed(theirs.printed) else Difference.PRINTED


def _same_arguments(ours: Any, theirs: Any, sameness: Sameness) -> bool:
    """An argument may hold a callback or a lock, which agrees with nothing. Then the rest must be alike."""
    return same_values(ours, theirs, replace(sameness, unordered=False)) or repr(ours) == repr(theirs)


def _with_effects(outcome: Outcome, same: Same) -> Effects:
    value = outcome.value if type(outcome.value) is Effects else observed(outcome, same)
    return value if type(value) is Effects else Effects(None, "", value)


def undecided(expected: Outcome, got: Outcome, sameness: Sameness) -> bool:
    """Whether a time limit or a cap on values leaves it open. Such an input was not really compared."""
    if Kind.UNKNOWN in (expected.kind, got.kind):
        return True
    if expected.failure or got.failure:
        return False
    if _is_record(expected.value, "huge") or _is_record(got.value, "huge"):
        return not same_values(got.value, expected.value, sameness)
    for value, other in ((expected.value, got.value), (got.value, expected.value)):
        if (read := _read_of(value)) is not None and _read_of(other) is None:
            items = bare(other)
            longer = type(items) in (list, tuple) and len(items) > len(read)
            return longer and same_values(read, list(items[: len(read)]), sameness)
    return False


def _read_of(value: Any) -> Any:
    """The items that were read of an iterator that has more, or else None."""
    items = value.content if type(value) is Alias and value.lazy else None
    return items[:-1] if type(items) is list and items and _is_record(items[-1], "ellipsis") else None


def _is_record(value: Any, name: str) -> bool:
    return type(value) is Record and value.name == name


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
            return close(one, other, sameness)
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
