"""Walks values that hold recipes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from behavsel_cli.child.recipes.recipe import AGAIN, CALL, CODE, OBJECT, SHARED, Recipe

Place = tuple[int, ...]  # The position among its parts, at each level.


def parts(value: Any) -> list[Any]:
    kind = type(value)
    if kind is Recipe:
        return [] if value.form == CODE else [*value.args, *value.kwargs.values()]
    if kind is dict:
        return [part for pair in value.items() for part in pair]
    if kind in (set, frozenset):
        return sorted(value, key=repr)
    return list(value) if kind in (list, tuple) else []


def with_parts(value: Any, new: Sequence[Any]) -> Any:
    if not new:
        return value
    if type(value) is Recipe:
        count = len(value.args)
        return Recipe(value.form, value.name, new[:count], dict(zip(value.kwargs, new[count:], strict=True)))
    return dict(zip(new[::2], new[1::2], strict=True)) if type(value) is dict else type(value)(new)


def found(value: Any, wanted: Callable[[Any], object], place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """The outermost parts that are wanted."""
    if wanted(value):
        yield place, value
    else:
        for at, part in enumerate(parts(value)):
            yield from found(part, wanted, (*place, at))


def mapped(value: Any, wanted: Callable[[Any], object], change: Callable[[Any], Any]) -> Any:
    if wanted(value):
        return change(value)
    return with_parts(value, [mapped(part, wanted, change) for part in parts(value)])


def replaced(value: Any, place: Place, new: Any) -> Any:
    if not place:
        return new
    inner = parts(value)
    inner[place[0]] = replaced(inner[place[0]], place[1:], new)
    return with_parts(value, inner)


def is_recipe(value: Any) -> bool:
    return type(value) is Recipe


def has_recipes(value: Any) -> bool:
    return any(found(value, is_recipe))


def class_of(value: Any) -> Recipe | None:
    """Of an instance whose fields may be varied. Private fields are bound by rules that cannot be seen."""
    if type(value) is not Recipe or len(value.args) != 1 or not value.kwargs:
        return None
    is_public = value.form == OBJECT and not any(name.startswith("_") for name in value.kwargs)
    return value.args[0] if is_public or (value.form == CALL and not value.name) else None


def unshared(value: Any) -> Any:
    """With a copy wherever one object came twice. A cycle is left as it is."""
    known: dict[str, Any] = {}

    def copied(it: Recipe) -> Any:
        if it.form == SHARED:
            known[it.name] = mapped(it.args[0], _has_label, copied)
        return known[it.name]

    try:
        return mapped(value, _has_label, copied)
    except KeyError:
        return value


def is_whole(value: Any, labels: set[str] | None = None) -> bool:
    """Whether every object that comes again has come before."""
    labels = set() if labels is None else labels
    for _, it in found(value, _has_label):
        labels |= {it.name} if it.form == SHARED else set()
        if it.name not in labels or not is_whole(it.args, labels):
            return False
    return True


def _has_label(value: Any) -> bool:
    return type(value) is Recipe and value.form in (SHARED, AGAIN)


def as_literals(value: Any) -> Any:
    """Each recipe as the tuple of its parts, by which its size is measured."""
    return mapped(value, is_recipe, lambda it: as_literals(tuple(parts(it))))
