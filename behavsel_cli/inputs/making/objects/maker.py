"""Makes calls whose arguments hold objects. What has a view goes to the maker of literals."""

from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain, zip_longest
from random import Random
from typing import Any

from behavsel_cli.child.recipes.recipe import NAME, PROGRAM_MODULE, Recipe, call
from behavsel_cli.inputs.making.arguments.shrinking import arguments_complexity
from behavsel_cli.inputs.making.maker import Axis, Complexity, Maker, spread
from behavsel_cli.inputs.making.objects import arrays, trees
from behavsel_cli.inputs.making.objects.annotations import annotated_seeds
from behavsel_cli.inputs.making.objects.views import MISFITS, View, view_of
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Program
from behavsel_cli.source.classes import Layout, layouts_of
from behavsel_cli.source.parameters import usual_parameters

Named = dict[int | str, Any]  # A call's arguments, by position or keyword.

_MOST_SEEDS, _MOST_PARSED = 200, 10  # A sample says as much.
_TRIES = 8  # Literals often do not fit their view: a record loses a field, say.
_MOST_BLANKS = 16  # Times in a row that the maker of literals has nothing new. Then there is nothing to vary.
_OWN_SHARE, _OWN_SHARE_OF_GRIDS = 0.3, 0.75  # Proposals that change what the maker of literals cannot see.
_COLUMN = "column"  # The form that hides a column's name from the maker of literals.


def _named(case: Case) -> Named:
    return {**dict(enumerate(case.call.args)), **case.call.kwargs}


def _call(named: Named) -> Arguments:
    args = tuple(value for key, value in named.items() if type(key) is int)
    return Arguments(args, {key: value for key, value in named.items() if isinstance(key, str)})


def _is_date(value: Any) -> bool:
    return trees.is_recipe(value) and value.name in ("datetime:date", "datetime:datetime")


def _kinds(case: Case) -> set[str]:
    """Of the recipes in each argument. To the maker of literals they are all alike, and it may swap them."""
    return {
        repr((key, it.form, it.name.rpartition(".")[0] if it.form in (NAME, _COLUMN) else it.name))
        + repr((it.kwargs.get("dtype"), len(arrays.shape_of(it)), arrays.column_names(it)))
        for key, value in _named(case).items()
        for _, it in trees.found(value, trees.is_recipe)
    }


def maker_of_objects(
    given: Sequence[Case],
    witnesses: Sequence[Program],
    entry: str,
    seed: int,
    run: Callable[[list[Case]], list[Row]],
    of_literals: Callable[[Sequence[Case]], Maker],
) -> Maker:
    """With nothing given, and no annotation that names an object, it is the maker of literals."""
    sample = spread(witnesses, _MOST_PARSED)
    classes = {name: layout for it in reversed(sample) for name, layout in layouts_of(it).items()}
    given = given or annotated_seeds(usual_parameters(sample, entry) or [], classes, Random(seed), run)
    return ObjectsMaker(given, seed, classes, of_literals) if given else of_literals(given)


class ObjectsMaker(Maker):
    def __init__(
        self,
        given: Sequence[Case],
        seed: int,
        classes: dict[str, Layout],
        of_literals: Callable[[Sequence[Case]], Maker],
    ) -> None:
        super().__init__([it for it in given if not it.generated], seed)
        usable = spread([it for it in given if not it.raises] or given, _MOST_SEEDS)
        self.seeds = [replace(it, call=_call(arrays.cropped(trees.unshared(_named(it))))) for it in usable]
        self._offered = [it for it in self.seeds if it.generated]
        self._classes, self._grids = classes, arrays.GridMutator(self._rng)
        seeds = list(map(_named, self.seeds))
        self._columns = [it for it in arrays.column_names(seeds) if type(it) is str]
        self._mismatches = set().union(*(arrays.mismatches(list(it.values())) for it in seeds))
        self._keys = list(dict.fromkeys(chain(*seeds)))
        years = [it.args[0] for _, it in trees.found(seeds, _is_date)]
        epoch = datetime(max(1, min(years, default=2) - 1), 1, 1)  # Early enough that no seed is near zero.
        self._views = {key: view_of([it[key] for it in seeds if key in it], epoch) for key in self._keys}
        plain = list(map(self._plain, self.seeds))
        self._kinds = set().union(*map(_kinds, plain))
        self._inner = of_literals(plain)
        self._blanks = 0

    def _plain(self, case: Case) -> Case:
        def seen(key: int | str, value: Any) -> Any:
            if type(value) is str and value in self._columns:
                return Recipe(_COLUMN, value)
            with suppress(*MISFITS):
                return self._views.get(key, View()).plain(value)
            return value

        return replace(case, call=_call({key: seen(key, value) for key, value in _named(case).items()}))

    def _restored(self, plain: Case | None) -> Case | None:
        if plain is None or not _kinds(plain) <= self._kinds:
            return None
        try:
            named = {key: self._views.get(key, View()).restore(it) for key, it in _named(plain).items()}
        except (*MISFITS, RecursionError):
            return None
        named = {
            key: it.name if trees.is_recipe(it) and it.form == _COLUMN else it for key, it in named.items()
        }
        return generated_case(_call(named), plain.strangeness) if self._holds_together(named) else None

    def _holds_together(self, named: Named) -> bool:
        in_order = [named.get(key) for key in self._keys]
        return trees.is_whole(named) and arrays.mismatches(in_order) <= self._mismatches

    def _propose(self, parent: Case) -> Case:
        named = _named(parent)
        has_grids = any(trees.found(_named(self._plain(parent)), arrays.is_grid))
        if self._rng.random() >= (_OWN_SHARE_OF_GRIDS if has_grids else _OWN_SHARE):
            for _ in range(_TRIES if self._blanks < _MOST_BLANKS else 0):
                made = self._inner.make(1, [self._plain(parent)])
                self._blanks = 0 if made else self._blanks + 1
                if made and (restored := self._restored(made[0])):
                    return restored
        if any(trees.found(named, arrays.is_grid)):
            with suppress(*MISFITS):
                named = self._grids.changed(named)
        return generated_case(_call(self._with_other_choices(named)), parent.strangeness)

    def _with_other_choices(self, named: Named) -> Named:
        """Another column, another member of an enum, or a date at the edge of a month."""

        def choices(value: Any) -> list[Any]:
            if _is_date(value):
                year, month = self._rng.choice(
                    [value.args[:2], (value.args[0] // 4 * 4 or 4, 2), (value.args[0], 12)]
                )
                days = (1, monthrange(year, month)[1])
                return [call(value.name, year, month, day, *value.args[3:], **value.kwargs) for day in days]
            if trees.is_recipe(value) and value.form == NAME:
                owner = value.name.rpartition(".")[0]
                layout = self._classes.get(owner.removeprefix(f"{PROGRAM_MODULE}:"))
                return [Recipe(NAME, f"{owner}.{member}") for member in layout.members] if layout else []
            return []

        def changed(value: Any, options: list[Any]) -> Any:
            return self._rng.choice(options) if self._rng.random() < 0.5 else value

        return {
            key: changed(it, self._columns)
            if type(it) is str and it in self._columns
            else trees.mapped(it, choices, lambda part: changed(part, choices(part)))
            for key, it in named.items()
        }

    def admit(self, item: Case) -> Case | None:
        admitted = self._inner.admit(self._plain(item)) if self._holds_together(_named(item)) else None
        return admitted and generated_case(item.call, admitted.strangeness)

    def axes(self, item: Case) -> list[Axis]:
        def moved(axis: Axis, value: Any) -> Case | None:
            return self._restored(axis.moved_to(value))

        return [it._replace(moved_to=partial(moved, it)) for it in self._inner.axes(self._plain(item))]

    def measure_by_given(self) -> None:
        self._inner.measure_by_given()

    def widen(self) -> None:
        self._inner.widen()
        self._blanks = 0

    def simpler(self, item: Case) -> Iterator[Case]:
        named = _named(item)
        own = (self.admit(generated_case(_call(it))) for it in self._smaller(named))
        seen = map(self._restored, self._inner.simpler(self._plain(item)))
        for option in chain.from_iterable(zip_longest(own, seen)):
            if option and option.strangeness <= item.strangeness:
                yield option

    def _smaller(self, named: Named) -> Iterator[Named]:
        with suppress(*MISFITS):
            yield from arrays.simpler_grids(named)
        waiting = list(trees.found(named, trees.class_of))
        for place, node in waiting:  # A node gives way to one below it, or loses that one.
            for at, part in enumerate(trees.parts(node)):
                if trees.class_of(part) == trees.class_of(node):
                    yield from (trees.replaced(named, place, part), trees.replaced(named, (*place, at), None))
                    waiting.append(((*place, at), part))

    def complexity(self, item: Case) -> Complexity:
        plain = trees.as_literals(_named(self._plain(item)))
        return (*arguments_complexity(generated_case(_call(plain)))[:2], item.identity)
