"""Builds the values that recipes describe."""

from __future__ import annotations

import sys

from .data import DATA_NAMES
from .recipe import AGAIN, CALL, CODE, HELD, NAME, OBJECT, PROGRAM_MODULE, SHARED, Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_defined: dict[str, type] = {}  # By source, so that all the instances of a class have the same one.


def resolve(name: str) -> Any:
    module, _, members = name.partition(":")
    if module not in sys.modules:
        __import__(module)
    found: Any = sys.modules[module]
    for member in members.split(".") if members else ():
        found = getattr(found, member)
    return found


class Builder(Reader):
    """Runs whatever a recipe names, so it belongs in a program's own process."""

    def __init__(self, held: Callable[..., Any] | None = None) -> None:
        self._held = held
        self._shared: dict[str, Any] = {}
        self._label = ""  # Of the value that is being made, which its own parts may refer to.

    def make(self, form: str, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        label, self._label = self._label, ""
        if form == SHARED:
            self._label = name if type(args[0]) is list or not args[0].keys() & {"set"} else ""
            self._shared[name] = self.read(args[0])
            return self._shared[name]
        if form == AGAIN:
            return self._shared[name]
        if form == HELD and self._held:
            return self._held(name, *args)
        if form == NAME:
            return self.find(name)
        if form == CALL:
            called, *given = [self.find(name), *map(self.read, args)] if name else map(self.read, args)
            return called(*given, **self.fields(kwargs))
        return self.make_own(form, name, args, kwargs, label)

    def fill(self, empty: Any, parts: list[Any]) -> Any:
        if self._label:
            self._shared[self._label], self._label = empty, ""
        return super().fill(empty, parts)

    def find(self, name: str) -> Any:
        return resolve(name)

    def make_own(self, form: str, name: str, args: list[Any], kwargs: dict[str, Any], label: str) -> Any:
        if form == OBJECT:
            kind = self.read(args[0])
            instance = self._shared[label] = kind.__new__(kind)
            for field, value in self.fields(kwargs).items():
                object.__setattr__(instance, field, value)
            return instance
        if form != CODE:
            raise ValueError(form)
        [source] = args
        own = vars(sys.modules[PROGRAM_MODULE]).get(name)
        if isinstance(own, type) or source in _defined:
            return own if isinstance(own, type) else _defined[source]
        names = {"__name__": PROGRAM_MODULE, **self.fields(kwargs)}
        if name == "<lambda>":
            return eval(source, names)
        exec(source, names)  # Annotations are left unevaluated, as in this file.
        if isinstance(names[name], type):
            _defined[source] = names[name]
        return names[name]


class DataBuilder(Builder):
    """For recipes that a program wrote. It makes only data, and calls nothing that the program chose."""

    def __init__(self, held: Callable[..., Any], refused_fields: frozenset[str]) -> None:
        super().__init__(held)
        self._refused_fields = refused_fields

    def find(self, name: str) -> Any:
        if name not in DATA_NAMES:
            raise ValueError(name)
        return resolve(name)

    def make(self, form: str, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if form == CALL and not name and args[0][CALL][0] != "collections:namedtuple":
            raise ValueError(form)
        made = super().make(form, name, args, kwargs)
        if name == "collections:namedtuple" and not self._refused_fields.isdisjoint(made._fields):
            raise ValueError(name)
        return made

    def make_own(self, form: str, *_: Any, **__: Any) -> Any:
        raise ValueError(form)
