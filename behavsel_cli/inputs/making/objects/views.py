"""Shows objects as literals, so that what varies and shrinks literals serves for them too.

A view is learnt from the seeds' values in one place. A recipe that it does not know passes through as it is.
"""

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from behavsel_cli.child.recipes.recipe import Recipe, call
from behavsel_cli.child.recipes.writing import DEEPEST_RECIPE
from behavsel_cli.inputs.making.objects.arrays import cast, shape_of
from behavsel_cli.inputs.making.objects.trees import class_of, has_recipes, is_recipe, parts, with_parts

# What is raised when literals do not fit a view, such as a date past the year 9999.
MISFITS = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)
_SEQUENCES = (list, tuple, set, frozenset)
_LINKS = ("next", "left", "right")  # Fields that link nodes, though a seed may show only None in them.
_MOST_NODES = DEEPEST_RECIPE - 5  # Their own fields take a few levels more.
_SECOND = timedelta(seconds=1)


class View:
    def plain(self, value: Any) -> Any:
        return value

    def restore(self, plain: Any) -> Any:
        return plain


class _Converted(View):
    """Of recipes with one name. Any other value, such as None, stays as it is."""

    def __init__(
        self, name: str, kind: type, there: Callable[[Recipe], Any], back: Callable[[Any], Any]
    ) -> None:
        self._name, self._kind, self._there, self._back = name, kind, there, back

    def plain(self, value: Any) -> Any:
        return self._there(value) if is_recipe(value) and value.name == self._name else value

    def restore(self, plain: Any) -> Any:
        if type(plain) is self._kind:
            return self._back(plain)
        if plain is None or is_recipe(plain):
            return plain
        raise TypeError


class _Parts(View):
    """Of a collection. The views take its parts in turn: one for items, two for keys and values."""

    def __init__(self, views: Sequence[View]) -> None:
        self._views = views

    def plain(self, value: Any) -> Any:
        return self._each(value, [view.plain for view in self._views])

    def restore(self, plain: Any) -> Any:
        return self._each(plain, [view.restore for view in self._views])

    def _each(self, value: Any, changes: list[Callable[[Any], Any]]) -> Any:
        inner = [] if is_recipe(value) else parts(value)
        return with_parts(value, [changes[at % len(changes)](part) for at, part in enumerate(inner)])


class _Fields(View):
    """An instance, as the tuple of its fields, or as its only one."""

    def __init__(self, nodes: list[Recipe], names: list[str], epoch: datetime) -> None:
        self._model = nodes[0]
        self._views = {name: view_of([it.kwargs[name] for it in nodes], epoch) for name in names}
        self._kinds = [
            {type(view.plain(it.kwargs[name])) for it in nodes} for name, view in self._views.items()
        ]

    def knows(self, value: Any) -> bool:
        return class_of(value) == class_of(self._model) and value.kwargs.keys() == self._model.kwargs.keys()

    def plain(self, value: Any) -> Any:
        if not self.knows(value):
            return value
        fields = tuple(view.plain(value.kwargs[name]) for name, view in self._views.items())
        return fields[0] if len(fields) == 1 else fields

    def restore(self, plain: Any) -> Any:
        return plain if plain is None and type(None) not in self._kinds[0] else self.node(plain)

    def node(self, plain: Any, **links: Any) -> Recipe:
        fields = [plain] if len(self._views) == 1 else plain
        if any(type(it) not in kinds for it, kinds in zip(fields, self._kinds, strict=True)):
            raise TypeError
        restored = {
            name: view.restore(it) for (name, view), it in zip(self._views.items(), fields, strict=True)
        }
        return Recipe(
            self._model.form, self._model.name, self._model.args, self._model.kwargs | restored | links
        )


class _Linked(View):
    """A linked list or a tree, as the list of its nodes, each before those below it."""

    def __init__(self, roots: list[Recipe], links: list[str], epoch: datetime) -> None:
        self._links = links
        nodes = [node for root in roots for node in self._nodes(root)]
        self._fields = _Fields(nodes, [name for name in roots[0].kwargs if name not in links], epoch)
        self._is_ordered = len(links) == 2 and all(map(self._is_search_tree, roots))

    def _nodes(self, node: Any, middle: int = 0) -> list[Recipe]:
        if node is None:
            return []
        below = [self._nodes(node.kwargs[link], middle) for link in self._links]
        return [it for group in (*below[:middle], [node], *below[middle:]) for it in group]

    def _is_search_tree(self, root: Recipe) -> bool:
        items = list(map(self._fields.plain, self._nodes(root, middle=1)))
        return all(type(it) in (int, float) for it in items) and items == sorted(items)

    def plain(self, value: Any) -> Any:
        return list(map(self._fields.plain, self._nodes(value)))

    def restore(self, plain: Any) -> Any:
        if type(plain) is not list or len(plain) > _MOST_NODES:
            raise TypeError
        if not plain:
            return None
        first, *rest = plain
        if self._is_ordered:
            groups = [[it for it in rest if it < first], [it for it in rest if it > first]]
        else:
            rng = Random(repr(plain))  # The shape follows from the items, so that it is the same each time.
            cuts = [0, *sorted(rng.randint(0, len(rest)) for _ in self._links[1:]), len(rest)]
            groups = [rest[cuts[at] : cuts[at + 1]] for at in range(len(self._links))]
        return self._fields.node(first, **dict(zip(self._links, map(self.restore, groups), strict=True)))


def view_of(values: Sequence[Any], epoch: datetime) -> View:
    """Dates count from `epoch`."""
    values = [it for it in values if it is not None and it is not ...]
    if not has_recipes(values):
        return View()
    kinds = set(map(type, values))
    if kinds == {dict}:
        return _Parts([view_of([it for each in values for it in parts(each)[at::2]], epoch) for at in (0, 1)])
    if kinds == {tuple} and len(set(map(len, values))) == 1:
        return _Parts([view_of(column, epoch) for column in zip(*values, strict=True)])
    if kinds <= set(_SEQUENCES):
        return _Parts([view_of([it for each in values for it in parts(each)], epoch)])
    if kinds != {Recipe} or len({(it.name, class_of(it), *it.kwargs) for it in values if class_of(it)}) > 1:
        return View()
    try:
        if all(map(class_of, values)):
            return _of_instances(values, epoch)
        return _of_data(values, epoch) if len({it.name for it in values}) == 1 else View()
    except MISFITS:
        return View()


def _of_instances(values: list[Recipe], epoch: datetime) -> View:
    own = class_of(values[0])
    columns = {name: [it.kwargs[name] for it in values] for name in values[0].kwargs}
    links = [
        name
        for name, column in columns.items()
        if all(it is None or class_of(it) == own for it in column) and (any(column) or name in _LINKS)
    ]
    return _Linked(values, links, epoch) if links else _Fields(values, list(columns), epoch)


def _of_data(values: list[Recipe], epoch: datetime) -> View:
    model, name = values[0], values[0].name

    def like_model(*args: Any) -> Recipe:
        return Recipe(model.form, name, args, model.kwargs)

    match name.partition(":")[::2]:
        case "datetime", "date":
            return _Converted(
                name,
                int,
                lambda it: (date(*it.args) - epoch.date()).days,
                lambda days: like_model(*(epoch + timedelta(days)).timetuple()[:3]),
            )
        case "datetime", "datetime":
            return _Converted(
                name,
                int,
                lambda it: (datetime(*it.args) - epoch) // _SECOND,
                lambda seconds: like_model(*(epoch + seconds * _SECOND).timetuple()[:6]),
            )
        case "datetime", "timedelta":
            return _Converted(name, int, lambda it: timedelta(**it.kwargs) // _SECOND, _duration)
        case "decimal", "Decimal":
            places = min(0, *(int(Decimal(it.args[0]).as_tuple().exponent) for it in values))
            return _Converted(
                name,
                int,
                lambda it: int(Decimal(it.args[0]).scaleb(-places)),
                lambda units: like_model(str(Decimal(units).scaleb(places))),
            )
        case "fractions", "Fraction":
            return _Converted(name, tuple, lambda it: it.args, lambda it: like_model(it[0], abs(it[1]) or 1))
        case ("numpy", "array") | ("torch", "tensor") if all(len(shape_of(it)) == 1 for it in values):
            dtype = model.kwargs["dtype"]
            cast(model.args[0][0], dtype)
            return _Converted(
                name, list, lambda it: it.args[0], lambda items: like_model([cast(it, dtype) for it in items])
            )
        case "numpy", str(dtype) if len(model.args) == 1 and not model.kwargs:
            return _Converted(
                name, type(model.args[0]), lambda it: it.args[0], lambda it: like_model(cast(it, dtype))
            )
        case "collections", "Counter" | "OrderedDict" | "defaultdict" | "deque":
            return _Converted(
                name,
                type(model.args[-1]),
                lambda it: it.args[-1],
                lambda it: like_model(*model.args[:-1], it),
            )
    return View()


def _duration(seconds: int) -> Recipe:
    length = seconds * _SECOND
    return call("datetime:timedelta", days=length.days, seconds=length.seconds)
