"""Describes values that are not Python's literals. A library is looked at only if the program loaded it."""

from __future__ import annotations

import sys
from binascii import b2a_base64
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Plain = Callable[[Any], Any]

_LONGEST_RANGE = 1_000_000
_HEAP_TYPE = 1 << 9
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_BASE_COPIES: dict[type, Plain] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    list: list.copy,
    tuple: lambda value: tuple(tuple.__iter__(value)),
    dict: lambda value: dict(dict.items(value)),
    set: lambda value: set(set.__iter__(value)),
    frozenset: lambda value: frozenset(frozenset.__iter__(value)),
}
_PIXEL_TYPES = {"I": ("int32", "i"), "F": ("float32", "f"), "I;16": ("uint16", "H")}


def describe(value: Any, plain: Plain) -> Any:
    kind = type(value)
    for reader in (_scientific, _number, _collection, _standard):
        described = reader(value, kind, plain)
        if described is not NotImplemented:
            return described
    return _by_fields(value, kind, plain)


def is_a(kind: type, module: str, *names: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and issubclass(kind, tuple(getattr(loaded, name, ()) for name in names))


def packed(shape: Any, dtype: str, code: str, data: bytes) -> Any:
    return {"packed": [list(shape), dtype, code, b2a_base64(data, newline=False).decode()]}


def _scientific(value: Any, kind: type, plain: Plain) -> Any:
    if is_a(kind, "numpy", "generic", "ndarray"):
        if not value.ndim:
            return plain(float(value) if value.dtype.kind == "f" else value.item())
        if value.dtype.char in "?bBhHiIlLqQfd" and value.dtype.isnative and kind.__name__ != "MaskedArray":
            return packed(value.shape, value.dtype.name, value.dtype.char, value.tobytes())
        return {"array": [list(value.shape), value.dtype.name, plain(value.ravel().tolist())]}
    if is_a(kind, "PIL.Image", "Image"):
        if value.mode in ("1", "P"):
            value = value.convert("L" if value.mode == "1" else "RGB")
        bands = len(value.getbands())
        shape = [value.height, value.width] + [bands] * (bands > 1)
        return packed(shape, *_PIXEL_TYPES.get(value.mode, ("uint8", "B")), value.tobytes())
    if is_a(kind, "pandas", "DataFrame"):
        data = [column.tolist() for _, column in value.items()]
        return {"table": [plain(value.columns.tolist()), plain(value.index.tolist()), plain(data)]}
    if is_a(kind, "pandas", "Series", "Index"):
        items = value.tolist()
        labels = value.index.tolist() if is_a(kind, "pandas", "Series") else None
        if labels is None or labels == list(range(len(items))):
            return {"alias": [kind.__name__, plain(items), "", False]}
        return {"table": [[None], plain(labels), plain([items])]}
    if kind.__name__ in ("NAType", "NaTType") and "pandas" in sys.modules:
        return float("nan")
    return NotImplemented


def _number(value: Any, kind: type, plain: Plain) -> Any:
    if issubclass(kind, complex):
        return {"complex": [value.real, value.imag]}
    if is_a(kind, "fractions", "Fraction"):
        return {"fraction": [plain(value.numerator), plain(value.denominator)]}
    if is_a(kind, "decimal", "Decimal"):
        return {"decimal": sys.modules["decimal"].Decimal.__str__(value)}
    if is_a(kind, "sympy", "Rational"):
        return plain(value.p) if value.q == 1 else {"fraction": [plain(value.p), plain(value.q)]}
    return NotImplemented


def _collection(value: Any, kind: type, plain: Plain) -> Any:
    name = kind.__name__
    if issubclass(kind, (bytes, bytearray, memoryview)):
        data = {"bytes": bytes(memoryview(value)).decode("latin-1")}
        return data if kind is bytes else {"alias": [name, data, "", True]}
    if kind is range:
        items = [*islice(value, _LONGEST_RANGE), *value[_LONGEST_RANGE:][-1:]]
        return {"alias": [name, plain(items), repr(value), False]}
    if issubclass(kind, _VIEWS) or is_a(kind, "collections", "deque") or is_a(kind, "array", "array"):
        return {"alias": [name, plain(list(value)), "", False]}
    if is_a(kind, "collections", "UserList", "UserString"):
        return {"alias": [name, plain(value.data), "", True]}
    if kind is type(type.__dict__) or is_a(kind, "collections", "ChainMap", "UserDict"):
        return {"alias": [name, plain(dict(value)), "", True]}
    for base, copy in _BASE_COPIES.items():
        if issubclass(kind, base):
            return {"alias": [name, plain(copy(value)), "", True]}
    return NotImplemented


def _standard(value: Any, kind: type, plain: Plain) -> Any:
    def record(name: str, content: Any, shown: str = "") -> Any:
        return {"record": [name, plain(content), shown]}

    if value is ... or value is NotImplemented:
        return record(kind.__name__, None, "..." if value is ... else "NotImplemented")
    if is_a(kind, "datetime", "date", "time", "timedelta"):
        dates = sys.modules["datetime"]
        base = next(
            b for b in (dates.datetime, dates.date, dates.time, dates.timedelta) if issubclass(kind, b)
        )
        aware = base is dates.datetime and value.utcoffset() is not None
        held = value.astimezone(dates.timezone.utc) if aware else value
        text = base.__str__(held) if base is dates.timedelta else base.isoformat(held)
        return record(base.__name__, text, base.__repr__(value))
    if is_a(kind, "pathlib", "PurePath"):
        return record("Path", str(value), f"{kind.__name__}({str(value)!r})")
    if is_a(kind, "enum", "Enum"):
        return record(kind.__name__, value._value_, f"{kind.__name__}.{value._name_}")
    if is_a(kind, "re", "Match"):
        return record("Match", [value.span(), value.group(), value.groups()], repr(value))
    if is_a(kind, "re", "Pattern"):
        return record("Pattern", [value.pattern, value.flags], repr(value))
    if issubclass(kind, BaseException):
        return record(kind.__name__, list(value.args))
    if issubclass(kind, type):
        return record("type", value.__name__, f"<class {value.__name__!r}>")
    if kind is slice:
        return record("slice", [value.start, value.stop, value.step])
    return NotImplemented


def _by_fields(value: Any, kind: type, plain: Plain) -> Any:
    fields: dict[str, Any] = {}
    for base in kind.__mro__[:-1]:
        members = vars(base)
        written_in_c = not base.__flags__ & _HEAP_TYPE or type(members.get("__new__")) is type(len)
        has_room = base.__basicsize__ > object.__basicsize__ or base.__itemsize__  # `tzinfo` has none.
        if written_in_c and has_room and base.__name__ not in ("SimpleNamespace", "Generic"):
            return {"unreadable": f"a {kind.__name__} object keeps its state out of sight"}
        for name, member in members.items():
            try:
                if name == "__dict__" and type(member).__name__.endswith("_descriptor"):
                    fields.update(member.__get__(value))
                elif type(member).__name__ == "member_descriptor":
                    fields[name] = member.__get__(value)
            except AttributeError:
                continue  # An empty slot.
    return {"record": [kind.__name__, plain(fields), ""]}
