"""Recipes for data: values that libraries define, and that bring no code of anyone else's with them.

A library is looked at only if it is loaded.
"""

from __future__ import annotations

import sys

from ..encoding.objects import is_a
from .recipe import NAME, Recipe, call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NUMPY_SCALARS = (
    "bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128 "
    "datetime64 timedelta64"
)
_FACTORIES = "bool dict float int list set str tuple"
_NAMES = {
    "array": "array",
    "builtins": f"{_FACTORIES} Ellipsis bytearray range slice dict.items dict.keys dict.values",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "numpy": f"{_NUMPY_SCALARS} array ma.array matrix zeros",
    "pandas": "Categorical DataFrame DataFrame.set_axis DatetimeIndex Index Interval MultiIndex.from_arrays "
    "NA NaT Period RangeIndex Series Timedelta Timestamp",
    "pathlib": "Path PurePosixPath PureWindowsPath",
    "torch": f"tensor bool {_NUMPY_SCALARS}",
    "uuid": "UUID",
    "zoneinfo": "ZoneInfo",
}
# All that a recipe from a program may name.
DATA_NAMES = frozenset(f"{module}:{name}" for module, names in _NAMES.items() for name in names.split())
_INFERRED = ("int64", "float64", "bool")  # A column of such items gets its dtype back unasked.


def data_recipe(value: Any) -> Recipe | None:
    kind = type(value)
    return (
        _of_numpy(value, kind) or _of_pandas(value, kind) or _of_time(value, kind) or _standard(value, kind)
    )


def named_tuple_recipe(value: Any) -> Recipe:
    """With a class of the same name and fields, and none of the methods."""
    return call("", call("collections:namedtuple", type(value).__name__, value._fields, rename=True), *value)


def _of_numpy(value: Any, kind: type) -> Recipe | None:
    if is_a(kind, "torch", "Tensor"):
        return call("torch:tensor", value.tolist(), dtype=Recipe(NAME, str(value.dtype).replace(".", ":")))
    if not is_a(kind, "numpy", "ndarray", "generic") or issubclass(kind, (str, bytes)):
        return None
    numpy, dtype = sys.modules["numpy"], value.dtype
    if is_a(kind, "numpy.ma", "MaskedArray"):
        return call("numpy:ma.array", value.data, mask=numpy.ma.getmaskarray(value))
    array = numpy.asarray(value)
    plain_types = {"M": str, "m": "int64"}
    items = array.astype(plain_types[dtype.kind]).tolist() if dtype.kind in plain_types else array.tolist()
    if dtype.char == "g":
        items = array.astype(float).tolist()
    if is_a(kind, "numpy", "generic"):
        if dtype.kind in plain_types:
            return call(f"numpy:{kind.__name__}", items, numpy.datetime_data(dtype)[0])
        name = {"bool": "bool_", "float128": "float64"}.get(dtype.name, dtype.name)
        return call(f"numpy:{name}", items) if name in _NUMPY_SCALARS.split() else None
    # Text is left to find its own width, so that a longer string is not cut.
    spelt = dtype.descr if dtype.names else {"U": "str", "S": "bytes"}.get(dtype.kind, str(dtype))
    if not array.size:
        return call("numpy:zeros", array.shape, dtype=spelt)
    return call("numpy:matrix" if kind is numpy.matrix else "numpy:array", items, dtype=spelt)


def _of_pandas(value: Any, kind: type) -> Recipe | None:
    if "pandas" not in sys.modules:
        return None
    if is_a(kind, "pandas", "DataFrame"):
        columns = [_column(column) for _, column in value.items()]
        labels = value.columns
        usual = labels.is_unique and labels.names == [None] and {type(it) for it in labels} == {str}
        table = dict(zip(labels if usual else range(len(columns)), columns))
        frame = call("pandas:DataFrame", table) if table else call("pandas:DataFrame", index=value.index)
        if not _is_numbered(value.index):
            frame = call("pandas:DataFrame.set_axis", frame, value.index)
        return frame if usual else call("pandas:DataFrame.set_axis", frame, labels, axis=1)
    if is_a(kind, "pandas", "Series"):
        index = {} if _is_numbered(value.index) else {"index": value.index}
        return _typed("pandas:Series", value, **index, **_given(name=value.name))
    if is_a(kind, "pandas", "RangeIndex"):
        return call("pandas:RangeIndex", value.start, value.stop, value.step, **_given(name=value.name))
    if is_a(kind, "pandas", "MultiIndex"):
        return call("pandas:MultiIndex.from_arrays", tuple(map(value.get_level_values, range(value.nlevels))))
    if is_a(kind, "pandas", "DatetimeIndex"):
        return _typed("pandas:DatetimeIndex", value, **_given(freq=value.freqstr, name=value.name))
    if is_a(kind, "pandas", "Index"):
        return _typed("pandas:Index", value, **_given(name=value.name))
    if is_a(kind, "pandas", "Categorical"):
        return call("pandas:Categorical", list(value), categories=value.categories, ordered=value.ordered)
    if is_a(kind, "pandas", "Timestamp"):
        return call("pandas:Timestamp", value.isoformat(), **_given(tz=getattr(value.tz, "key", None)))
    if is_a(kind, "pandas", "Timedelta"):
        return call("pandas:Timedelta", str(value))
    if is_a(kind, "pandas", "Interval"):
        return call("pandas:Interval", value.left, value.right, value.closed)
    if is_a(kind, "pandas", "Period"):
        return call("pandas:Period", str(value), value.freqstr)
    if kind.__name__ in ("NAType", "NaTType"):
        return Recipe(NAME, f"pandas:{kind.__name__[:-4]}")
    return None


def _column(column: Any) -> Any:
    items, dtype = column.tolist(), str(column.dtype)
    inferred = dtype in _INFERRED or (dtype == "str" and all(type(item) is str for item in items))
    return items if inferred and items else _typed("pandas:Series", column)


def _typed(name: str, items: Any, /, **options: Any) -> Recipe:
    if str(items.dtype) == "category":
        return call(name, items.array, **options)
    return call(name, items.tolist(), dtype=str(items.dtype), **options)


def _is_numbered(index: Any) -> bool:
    is_range = type(index).__name__ == "RangeIndex"
    return is_range and (index.start, index.step, index.name) == (0, 1, None)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _of_time(value: Any, kind: type) -> Recipe | None:
    if is_a(kind, "datetime", "datetime", "time"):
        day = (value.year, value.month, value.day) if hasattr(kind, "year") else ()
        clock = [value.hour, value.minute, value.second, value.microsecond]
        name = "datetime:datetime" if day else "datetime:time"
        options = _given(tzinfo=value.tzinfo, fold=value.fold or None)
        return call(name, *day, *clock[: 4 if value.microsecond else 3], **options)
    if is_a(kind, "datetime", "date"):
        return call("datetime:date", value.year, value.month, value.day)
    if is_a(kind, "datetime", "timedelta"):
        parts = _given(seconds=value.seconds, microseconds=value.microseconds or None)
        return call("datetime:timedelta", days=value.days, **parts)
    if is_a(kind, "datetime", "timezone"):
        return call("datetime:timezone", value.utcoffset(None))
    return call("zoneinfo:ZoneInfo", value.key) if is_a(kind, "zoneinfo", "ZoneInfo") else None


def _standard(value: Any, kind: type) -> Recipe | None:
    name = f"{kind.__module__}:{kind.__name__}"
    if kind is range or kind is slice:
        return call(name, value.start, value.stop, value.step)
    if kind is bytearray:
        return call(name, bytes(value))
    if value is ...:
        return Recipe(NAME, "builtins:Ellipsis")
    if name in ("builtins:dict_keys", "builtins:dict_values", "builtins:dict_items"):
        view = name.rpartition("_")[2]
        pairs = dict(
            enumerate(value) if view == "values" else value if view == "items" else zip(value, value)
        )
        return call(f"builtins:dict.{view}", pairs)
    if name in ("decimal:Decimal", "uuid:UUID"):
        return call(name, str(value))
    if name == "fractions:Fraction":
        return call(name, value.numerator, value.denominator)
    if name == "array:array":
        return call(name, value.typecode, value.tolist())
    if name in ("collections:Counter", "collections:OrderedDict"):
        return call(name, dict(value))
    if (
        name == "collections:defaultdict"
        and f"builtins:{getattr(value.default_factory, '__name__', '')}" in DATA_NAMES
    ):
        return call(name, Recipe(NAME, f"builtins:{value.default_factory.__name__}"), dict(value))
    if name == "collections:deque":
        return call(name, list(value), **_given(maxlen=value.maxlen))
    if is_a(kind, "pathlib", "PurePath"):
        return call(f"pathlib:{'Path' if hasattr(kind, 'exists') else kind.__name__}", str(value))
    return None
