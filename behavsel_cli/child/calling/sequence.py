"""Makes an object of the program's class, and calls its methods in turn."""

from __future__ import annotations

import inspect
import os
from functools import cached_property, partial

from ..encoding.encode import Described, snapshot
from .function import FunctionCaller
from .raising import is_deliberate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ITSELF = Described({"record": ["itself", None, "it"]})  # Its fields are its own business.
_PLAIN = (bool, int, float, str)
_STANDARD_LIBRARY = (os.path.dirname(os.__file__), "<frozen")


class SequenceCaller(FunctionCaller):
    def find_entry(self) -> Callable[..., Any]:
        return partial(_take_steps, super().find_entry())


def _take_steps(kind: Any, construction: Any, steps: list[tuple[str, Any, bool]], trial: bool) -> Any:
    """Each step's result. A `raise` of the class's own is one, and any other error ends the sequence."""
    if construction is None:
        return _methods_of(kind)
    it = kind(*construction[0], **construction[1])
    results = []
    for name, arguments, takes_another in steps:
        worked = True
        try:
            if name == "__dict__":
                result: Any = {key: type(field) in _PLAIN for key, field in _public_fields(it).items()}
            elif arguments is None:
                result = getattr(it, name)
            elif takes_another:
                result = getattr(it, name)(kind(*arguments[0], **arguments[1]))
            else:
                result = getattr(it, name)(*arguments[0], **arguments[1])
            if result is it:
                result = _ITSELF
            else:  # A later step may change it.
                result = snapshot(_public_fields(result) or result if isinstance(result, kind) else result)
        except Exception as error:
            worked, raised = is_deliberate(error), type(error).__name__
            if not worked and not trial:
                raise
            worked = worked and not isinstance(error, TypeError)
            result = Described({"record": ["raises", raised, f"raises {raised}"]})
        results.append(worked if trial else result)
    return results


def _public_fields(it: Any) -> dict[str, Any]:
    names = [*getattr(it, "__dict__", ()), *getattr(it, "__slots__", ())]
    return {name: getattr(it, name) for name in names if not name.startswith("_") and hasattr(it, name)}


def _methods_of(kind: type) -> dict[str, Any]:
    """The parameters of the constructor, under no name, and of each method that is written in Python."""
    methods = {"": _parameters(kind, skipped=0)}
    for name in dir(kind):
        member = inspect.getattr_static(kind, name)
        function = getattr(member, "fget", None) or getattr(member, "func", None) or member
        file = getattr(
            getattr(inspect.unwrap(getattr(function, "__func__", function)), "__code__", None),
            "co_filename",
            None,
        )
        if not file or (file.startswith(_STANDARD_LIBRARY) and "-packages" not in file):
            continue
        if isinstance(member, (property, cached_property)):
            methods[name] = None
        else:
            methods[name] = _parameters(
                getattr(kind, name), int(not isinstance(member, (staticmethod, classmethod)))
            )
    return methods


def _parameters(function: Any, skipped: int) -> Any:
    """Each one's name, its type if known, whether it must go by name, and whether it may be left out."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[skipped:]
    except (TypeError, ValueError):
        return []
    return [
        [it.name, _type_of(it), it.kind is it.KEYWORD_ONLY, it.default is not it.empty]
        for it in parameters
        if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
    ]


def _type_of(parameter: inspect.Parameter) -> str:
    if parameter.annotation is not parameter.empty:
        return (
            parameter.annotation
            if isinstance(parameter.annotation, str)
            else inspect.formatannotation(parameter.annotation)
        )
    return (
        ""
        if parameter.default is parameter.empty or parameter.default is None
        else type(parameter.default).__name__
    )


CALLER = SequenceCaller
