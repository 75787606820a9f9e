"""Lets a method take a record's fields as keyword arguments, so that each option is declared once."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

Keywords = ParamSpec("Keywords")
Options = TypeVar("Options")
Owner = TypeVar("Owner")
First = TypeVar("First")
Second = TypeVar("Second")
Returned = TypeVar("Returned")


def takes(
    record: Callable[[], Callable[Keywords, Options]],
) -> Callable[
    [Callable[[Owner, First, Options], Returned]], Callable[Concatenate[Owner, First, Keywords], Returned]
]:
    return lambda method: cast(Any, _Deferred(method, record))


def takes_two(
    record: Callable[[], Callable[Keywords, Options]],
) -> Callable[
    [Callable[[Owner, First, Second, Options], Returned]],
    Callable[Concatenate[Owner, First, Second, Keywords], Returned],
]:
    return lambda method: cast(Any, _Deferred(method, record))


class _Deferred:
    """A method that asks for its record only when it is first looked up."""

    def __init__(self, method: Callable[..., Any], record: Callable[[], Any]) -> None:
        self._method = cache(lambda: _expanded(method, record()))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._method().__get__(instance, owner)


def _expanded(method: Callable[..., Any], record: Any) -> Any:
    *leading, _ = signature(method).parameters.values()

    @wraps(method)
    def expanded(*given: Any, **keywords: Any) -> Any:
        named = {it.name: keywords.pop(it.name) for it in leading[len(given) :] if it.name in keywords}
        return method(*given, **named, options=record(**keywords))

    fields = [
        it for it in signature(record).parameters.values() if it.name not in {it.name for it in leading}
    ]
    vars(expanded)["__signature__"] = signature(method).replace(parameters=[*leading, *fields])
    return expanded
