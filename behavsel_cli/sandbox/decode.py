"""Reads a child's report. Any of it may be forged, so it is parsed and checked, never trusted."""

import json
import math
import re
from binascii import a2b_base64
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from behavsel_cli.child.calling.raising import DELIBERATE
from behavsel_cli.child.protocol import FAILURE, LOAD_FAILURE, WITH_EFFECTS
from behavsel_cli.model.outcomes import Failure, Frame, Kind, Outcome
from behavsel_cli.model.values import Alias, Array, Record, Table, Unreadable

_DEEPEST = 200
_LARGEST_EMPTY_ARRAY = 1 << 24
_KINDS_BY_CLASS = {"MemoryError": Kind.MEMORY, "SystemExit": Kind.EXIT}
_ALL_BUT_BRACKETS = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[^\[\]"]++')


def _only(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _array(shape: Any, dtype: Any, items: Any) -> Array:
    sizes = tuple(_only(int, size) for size in shape)
    if not 0 < len(sizes) <= 64 or min(sizes) < 0 or math.prod(sizes) != len(items):
        raise ValueError
    if not items and math.prod(filter(None, sizes)) > _LARGEST_EMPTY_ARRAY:
        raise ValueError
    return Array(sizes, _only(str, dtype), items)


def _packed(shape: Any, dtype: Any, code: Any, data: Any) -> Array:
    from array import array

    if code not in tuple("?bBhHiIlLqQfd"):
        raise ValueError
    raw = a2b_base64(data)
    return _array(shape, dtype, list(map(bool, raw)) if code == "?" else array(code, raw))


def _table(columns: Any, index: Any, data: Any) -> Table:
    if [len(_only(list, column)) for column in data] != [len(_only(list, index))] * len(_only(list, columns)):
        raise ValueError
    return Table(columns, index, list(data))


def _fraction(parts: Any) -> Any:
    from fractions import Fraction

    return Fraction(*(_only(int, part) for part in parts))


def _decimal(text: Any) -> Any:
    from decimal import Decimal

    number = Decimal(_only(str, text))
    return Decimal("NaN") if number.is_nan() else number  # A signalling NaN raises when it is compared.


_READERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "int": lambda digits: int(digits, 16),
    "complex": lambda parts: complex(*parts),
    "bytes": lambda text: text.encode("latin-1"),
    "fraction": _fraction,
    "decimal": _decimal,
    "alias": lambda parts: Alias(_only(str, parts[0]), parts[1], _only(str, parts[2]), bool(parts[3])),
    "record": lambda parts: Record(_only(str, parts[0]), parts[1], _only(str, parts[2])),
    "array": lambda parts: _array(parts[0], parts[1], _only(list, parts[2])),
    "packed": lambda parts: _packed(*parts),
    "table": lambda parts: _table(*parts),
    "unreadable": lambda reason: Unreadable(_only(str, reason)),
}


def _tagged(pairs: list[tuple[str, Any]]) -> Any:
    [(tag, content)] = pairs
    if tag in ("tuple", "set", "frozenset", "dict"):
        _only(list, content)
    return _READERS[tag](content)


_scan = json.JSONDecoder(object_pairs_hook=_tagged).raw_decode


def _parse(text: str) -> Any:
    if len(text) > _DEEPEST and text.count("[") > _DEEPEST:
        brackets = _ALL_BUT_BRACKETS.sub("", text)
        if max(accumulate(1 if bracket == "[" else -1 for bracket in brackets), default=0) > _DEEPEST:
            raise ValueError
    return _scan(text)[0]


def _failed(
    loading: bool, deliberate: bool, names: Any, message: Any = "", frames: Any = (), printed: Any = ""
) -> Outcome:
    classes = tuple(_only(str, name) for name in names)
    if not classes:
        raise ValueError
    trace = tuple(Frame(_only(int, line), _only(str, function)) for line, function in frames)
    failure, kind = Failure(classes, _only(str, message), trace, deliberate), Kind.ERROR
    if loading:
        failure, kind = (
            Failure(("LoadError",), failure.summary, trace),
            Kind.LOAD,
        )
    elif known := [name for name in classes if name in _KINDS_BY_CLASS]:
        failure, kind = Failure((known[0],), message, trace), _KINDS_BY_CLASS[known[0]]
    return Outcome(kind, failure=failure, printed=_only(str, printed))


def decode(line: bytes) -> Outcome:
    try:
        text = line.removeprefix(DELIBERATE).decode("utf-8", "surrogatepass")
        mark = text[0]
        if mark in (FAILURE, LOAD_FAILURE):
            return _failed(mark == LOAD_FAILURE, line.startswith(DELIBERATE), *_parse(text[1:]))
        if mark == WITH_EFFECTS:
            value, printed, changed_args = _parse(text[1:])
            return Outcome(Kind.VALUE, value, None, _only(str, printed), changed_args)
        return Outcome(Kind.VALUE, _parse(text))
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        return Outcome(Kind.VALUE, Unreadable("the program garbled its report"))


class Outcomes(dict[bytes, Outcome]):
    """Decodes each distinct line once."""

    def __missing__(self, line: bytes) -> Outcome:
        outcome = self[line] = decode(line)
        return outcome
