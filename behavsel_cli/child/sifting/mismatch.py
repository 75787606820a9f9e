"""Whether a result is certain to be judged wrong. Whatever is in doubt is left to the parent."""

from __future__ import annotations

from itertools import islice
from math import isclose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ANYTHING = ...  # Stands for a part of an expected value that is not a plain literal.
_MOST_READ = 1000  # Items of an iterator, which may be endless.
_NUMBER, _SEQUENCE, _SET, _MAPPING, _TEXT, _BYTES, _NOTHING = range(1, 8)
_SHAPES: dict[type, int] = {
    **dict.fromkeys((bool, int, float), _NUMBER),
    **dict.fromkeys((list, tuple), _SEQUENCE),
    **dict.fromkeys((set, frozenset), _SET),
    dict: _MAPPING,
    str: _TEXT,
    bytes: _BYTES,
    type(None): _NOTHING,
}
_EXACT = frozenset({bool, int, str})
_LISTED = ("builtins.range", "collections.deque", "builtins.dict_keys", "builtins.dict_values")
_MAPPINGS = ("collections.Counter", "collections.defaultdict", "collections.OrderedDict")


def _plain(value: Any) -> Any:
    """The literal that a common result compares as, or else ANYTHING."""
    kind = type(value)
    name = f"{kind.__module__}.{kind.__name__}"
    if hasattr(kind, "__next__") or name in _LISTED:
        items = list(islice(value, _MOST_READ + 1))
        return items if len(items) <= _MOST_READ else ANYTHING
    if name in _MAPPINGS:
        return dict(value)
    if kind.__module__ == "numpy" and hasattr(kind, "dtype") and value.dtype.kind in "biuf":
        return value.tolist()
    if name in ("fractions.Fraction", "decimal.Decimal") and value == value and abs(value) < 10**300:
        return float(value)
    return list(tuple.__iter__(value)) if issubclass(kind, tuple) else ANYTHING


class Mismatch:
    def __init__(self, rtol: float, atol: float) -> None:
        self._rtol, self._atol = rtol + 1e-14, max(atol, 1e-12)

    def __call__(self, got: Any, expected: Any, unordered: bool = False) -> bool:
        if type(got) not in _SHAPES:
            got = _plain(got)
        shape, wanted = _SHAPES.get(type(got)), _SHAPES.get(type(expected))
        if not shape or not wanted:
            return False
        if unordered and shape in (_SEQUENCE, _SET) and wanted in (_SEQUENCE, _SET):
            return self._in_any_order(got, expected)
        if shape != wanted:
            return True
        if shape == _NUMBER:
            return self._numbers(got, expected)
        if shape == _SEQUENCE:
            return len(got) != len(expected) or any(map(self, got, expected))
        if shape == _SET:
            return self._in_any_order(got, expected)
        if shape == _MAPPING:
            return self._in_any_order(got, expected) or (
                _all_exact(got, expected) and any(self(got[key], expected[key]) for key in got)
            )
        return bool(got != expected)

    def _numbers(self, got: Any, expected: Any) -> bool:
        if got == expected or (got != got and expected != expected):
            return False
        if type(got) is not float and type(expected) is not float:
            return True
        try:
            return not isclose(got, expected, rel_tol=self._rtol, abs_tol=self._atol)
        except OverflowError:
            return False

    def _in_any_order(self, got: Any, expected: Any) -> bool:
        return len(got) != len(expected) or (_all_exact(got, expected) and set(got) != set(expected))


def _all_exact(first: Any, second: Any) -> bool:
    return _EXACT.issuperset(map(type, first)) and _EXACT.issuperset(map(type, second))
