"""How to make a value that is not one of Python's literals, and how that travels as JSON.

None, booleans, numbers, strings and lists are themselves. Anything else is an object with one key:
the name of a literal's type, or a recipe's form.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CALL = "call"  # The name, called with the arguments.
NAME = "name"  # What the name stands for: `module:Class.member`, or `module:` alone.
OBJECT = "object"  # An instance of the only argument, with the keywords as its fields. No `__init__` runs.
IN_SLOTS = "slots"  # The name of such a recipe, if the instance has no `__dict__` for some of them.
CODE = "code"  # The only argument is the source of a function or class, and the keywords are its globals.
SHARED = "shared"  # The only argument, which comes again under this name.
AGAIN = "again"
HELD = "held"  # An object that stays in the program's process.

# Those that a held object is said to have or to lack.
SPECIAL_METHODS = ("__await__", "__bool__", "__call__", "__getitem__", "__iter__", "__len__", "__next__")

PROGRAM_MODULE = "solution"
COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_UNWRITTEN_MODULES = (PROGRAM_MODULE, "builtins")
_USUAL_NAMES = {"numpy": "np", "pandas": "pd"}


class Recipe:
    """Its repr is Python that makes the value."""

    __slots__ = ("args", "form", "kwargs", "name")

    def __init__(self, form: str, name: str, args: Any = (), kwargs: dict[str, Any] | None = None) -> None:
        self.form, self.name, self.args, self.kwargs = form, name, tuple(args), kwargs or {}

    def __eq__(self, other: object) -> bool:
        return type(other) is Recipe and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash((self.form, self.name))

    def __repr__(self) -> str:
        if self.form == OBJECT:
            return f"(lambda it: {self._filled('it', 'it')})({self._blank()})"
        if self.form == SHARED and type(inner := self.args[0]) is Recipe and inner.form == OBJECT:
            return f"({inner._filled(f'{self.name} := {inner._blank()}', self.name)})"
        if self.form == SHARED:
            return f"({self.name} := {as_code(self.args[0])})"
        fields = self._fields()
        if self.form == CODE:
            return self._lambda(fields) if self.name == "<lambda>" else self.name
        if self.form == HELD and self.args:
            return f"<{self.args[1]} object>"
        if self.form != CALL:
            return _dotted(self.name)
        called, args = (
            (_dotted(self.name), self.args) if self.name else (as_code(self.args[0]), self.args[1:])
        )
        return f"{called}({', '.join([*map(as_code, args), *fields])})"

    def _fields(self) -> list[str]:
        return [f"{key}={as_code(value)}" for key, value in self.kwargs.items()]

    def _filled(self, first: str, name: str) -> str:
        """`first` is how the instance is written the first time."""
        if self.name != IN_SLOTS:
            return f"vars({first}).update({', '.join(self._fields())}) or {name}"
        settings = [f"object.__setattr__({name}, {key!r}, {as_code(it)})" for key, it in self.kwargs.items()]
        return f"[{first}, {', '.join(settings)}][0]"

    def _blank(self) -> str:
        return f"object.__new__({as_code(self.args[0])})"

    def _lambda(self, fields: list[str]) -> str:
        bound = [field for field in fields if len(set(field.split("="))) > 1]
        return f"(lambda {', '.join(bound)}: {self.args[0]})()" if bound else str(self.args[0])


def call(name: str, /, *args: Any, **kwargs: Any) -> Recipe:
    """With no name, the first argument is what is called."""
    return Recipe(CALL, name, args, kwargs)


def _dotted(name: str) -> str:
    module, _, member = name.rpartition(":")
    package, dot, rest = module.partition(".")
    prefix = (
        "" if member and module in _UNWRITTEN_MODULES else _USUAL_NAMES.get(package, package) + dot + rest
    )
    return ".".join(filter(None, (prefix, member)))


def as_code(value: Any) -> str:
    """As repr, but the same in every run, and with a NaN or an infinity that Python can read."""
    kind = type(value)
    if kind is float and value - value:
        return f"float('{value}')"
    if kind is dict:
        return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in value.items()) + "}"
    if kind is list:
        return f"[{', '.join(map(as_code, value))}]"
    if kind is tuple:
        return f"({as_code(value[0])},)" if len(value) == 1 else f"({', '.join(map(as_code, value))})"
    if kind in (set, frozenset) and value:
        members = "{" + ", ".join(sorted(map(as_code, value))) + "}"
        return members if kind is set else f"frozenset({members})"
    return repr(value)


class Reader:
    """Turns JSON into literals and recipes. It runs nothing."""

    def read(self, wire: Any) -> Any:
        kind = type(wire)
        if kind is list:
            return self.fill([], wire)
        if kind is not dict:
            return wire
        [(tag, content)] = wire.items()
        if tag in COLLECTIONS:
            return COLLECTIONS[tag](map(self.read, content))
        if tag == "dict":
            return self.fill({}, content)
        if tag == "int":
            return int(content, 16)
        if tag == "bytes":
            return content.encode("latin-1")
        if tag == "complex":
            return complex(*content)
        return self.make(tag, *content)

    def fill(self, empty: Any, parts: list[Any]) -> Any:
        items = [self.read(it) if type(it) in (list, dict) else it for it in parts]
        if type(empty) is list:
            empty += items
        else:
            empty.update(zip(items[::2], items[1::2]))
        return empty

    def make(self, form: str, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        return Recipe(form, str(name), map(self.read, args), self.fields(kwargs))

    def fields(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return {key: self.read(value) for key, value in kwargs.items()}
