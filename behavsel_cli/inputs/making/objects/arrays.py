"""Varies and shrinks arrays and frames. Their dtypes and ranks stay, and axes of one length move together."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from math import prod
from random import Random
from typing import Any

from behavsel_cli.child.recipes.recipe import Recipe, call
from behavsel_cli.inputs.making.objects.trees import found, is_recipe, mapped, replaced

Shape = tuple[int, ...]
_ARRAYS = ("numpy:array", "numpy:matrix", "torch:tensor")
_FRAMES = ("pandas:DataFrame", "pandas:Series", "pandas:DataFrame.set_axis")
_WHOLE = re.compile(r"(?:torch\.)?(u?)int(\d+)")
_LONGEST_AXIS = 12  # Of a seed that is too large to read, or to run a hundred times.
_MOST_ITEMS = 1000
_LONGEST_FIXED_AXIS = 4  # A short axis beside a long one is usually colours, coordinates or a kernel.
_MOST_CLEARED = 64


def is_grid(value: Any) -> bool:
    return is_recipe(value) and value.name in (*_ARRAYS, *_FRAMES) and bool(shape_of(value))


def _items(grid: Any) -> list[Any]:
    """The list that its first axis runs along: a frame's first column, say."""
    while type(grid) is not list:
        grid = next(iter(grid.values())) if type(grid) is dict else grid.args[0]
    return grid


def shape_of(grid: Recipe) -> Shape:
    """Of a frame, only the number of rows."""
    try:
        level: Any = _items(grid)
    except (AttributeError, IndexError, StopIteration):
        return ()
    shape = [len(level)]
    while grid.name in _ARRAYS and level and type(level := level[0]) is list:
        shape.append(len(level))
    return tuple(shape)


def cast(item: Any, dtype: Any) -> Any:
    """Raises ValueError unless the dtype holds the item as it is."""
    name = str(dtype).removeprefix("torch.")
    if whole := _WHOLE.fullmatch(name):
        half = 1 << int(whole[2]) - 1
        if type(item) is int and (0 <= item < 2 * half if whole[1] else -half <= item < half):
            return item
    elif name.startswith("float") and type(item) in (int, float):
        return float(item)
    elif name.removesuffix("_") == type(item).__name__:
        return item
    raise ValueError


def _taken(grid: Recipe, picks: dict[int, Sequence[int]]) -> Recipe:
    """With only those positions of each axis."""

    def of_list(items: Any, axis: int) -> Any:
        if axis > max(picks):
            return items
        return [of_list(items[at], axis + 1) for at in picks.get(axis, range(len(items)))]

    def of_frame(part: Any) -> Any:
        if type(part) is dict:
            return {name: of_frame(column) for name, column in part.items()}
        if type(part) is list:
            return of_list(part, 0)
        if type(part) is tuple:
            return tuple(map(of_frame, part))
        if part.name == "pandas:RangeIndex":
            return call("pandas:Index", of_frame(list(range(*part.args))), **part.kwargs)
        options = {
            name: of_frame(it) if name == "index" else it
            for name, it in part.kwargs.items()
            if name != "freq"
        }
        count = 1 if "axis" in options else len(part.args)
        return call(part.name, *map(of_frame, part.args[:count]), *part.args[count:], **options)

    if not picks:
        return grid
    return (
        call(grid.name, of_list(grid.args[0], 0), **grid.kwargs) if grid.name in _ARRAYS else of_frame(grid)
    )


def _along(value: Any, size: int, positions: Sequence[int], only: int | None = None) -> Any:
    """Every axis of that size, or only those in one place, keeps those positions."""

    def change(grid: Recipe) -> Recipe:
        axes = [axis for axis, it in enumerate(shape_of(grid)) if it == size and only in (None, axis)]
        return _taken(grid, dict.fromkeys(axes, positions))

    return mapped(value, is_grid, change)


def _shapes(value: Any) -> list[Shape]:
    return [shape_of(grid) for _, grid in found(value, is_grid)]


def _sizes(value: Any) -> list[int]:
    sizes = {size for shape in _shapes(value) for size in shape if size > 1}
    return sorted(it for it in sizes if it > _LONGEST_FIXED_AXIS) or sorted(
        {it[0] for it in _shapes(value)} - {0}
    )


def cropped(value: Any) -> Any:
    """Around the middle, where an image's subject is."""
    if any(prod(shape) > _MOST_ITEMS for shape in _shapes(value)):
        for size in _sizes(value):
            start = (size - _LONGEST_AXIS) // 2
            value = _along(value, size, range(start, start + _LONGEST_AXIS)) if start > 0 else value
    return value


def mismatches(args: Sequence[Any]) -> set[tuple[int, int, int, int]]:
    """Each two axes of different arrays that differ in length, by their arguments and places."""
    grids = [(at, shape) for at, value in enumerate(args) for shape in _shapes(value)]
    return {
        (here, axis, there, other_axis)
        for (here, shape), (there, other) in combinations(grids, 2)
        for (axis, size), (other_axis, other_size) in product(enumerate(shape), enumerate(other))
        if size != other_size and shape != other
    }


def column_names(value: Any) -> list[Any]:
    frames = found(value, lambda it: is_recipe(it) and it.name == "pandas:DataFrame" and it.args)
    return list(dict.fromkeys(name for _, frame in frames for name in frame.args[0]))


def _flat(items: Any) -> list[Any]:
    return [it for row in items for it in _flat(row)] if type(items) is list else [items]


def _filled(items: Any, fill: Callable[[Shape, Any], Any], index: Shape = ()) -> Any:
    if type(items) is not list:
        return fill(index, items)
    return [_filled(row, fill, (*index, at)) for at, row in enumerate(items)]


def _with_cells(grid: Recipe, change: Callable[[list[Any], Any], list[Any]]) -> Recipe:
    """`change` takes an array's items or a frame's column, with its dtype if that is stated."""
    first, rest = grid.args[0], grid.args[1:]

    def changed(part: Any, dtype: Any = None) -> Any:
        return change(part, dtype) if type(part) is list else _with_cells(part, change)

    if type(first) is dict:
        return call(grid.name, {name: changed(it) for name, it in first.items()}, *rest, **grid.kwargs)
    return call(grid.name, changed(first, grid.kwargs.get("dtype")), *rest, **grid.kwargs)


class GridMutator:
    """New items come from those that an array has, so a mask stays a mask and labels stay labels."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng

    def changed(self, value: Any) -> Any:
        changes = (self._resized, self._reordered, self._edited, self._edited, self._redrawn, self._redrawn)
        for change in self._rng.sample(changes, self._rng.choice((1, 1, 2, 3))):
            value = change(value)
        return value

    def _resized(self, value: Any) -> Any:
        rng = self._rng
        size = rng.choice(_sizes(value) or [1])
        has_frames = any(grid.name in _FRAMES for _, grid in found(value, is_grid))
        # A frame's rows are not repeated, since its keys may have to be unique.
        longest = size if has_frames or size > 2 * _LONGEST_AXIS else size + 4
        wanted = rng.randint(max(1, size // 2), longest)
        positions = rng.sample(range(size), min(wanted, size)) + rng.choices(range(size), k=wanted - size)
        return _along(value, size, sorted(positions), rng.choice((None, None, 0)))

    def _reordered(self, value: Any) -> Any:
        rng = self._rng
        size = rng.choice(_sizes(value) or [1])
        order, start = list(range(size)), rng.randrange(size)
        orders = [order[::-1], order[start:] + order[:start]]
        if all(len(shape) == 1 for shape in _shapes(value)):
            orders.append(rng.sample(order, size))
        return _along(value, size, rng.choice(orders), rng.choice((None, 0, 1)))

    def _edited(self, value: Any) -> Any:
        place, grid = self._rng.choice(list(found(value, is_grid)))
        return replaced(
            value, place, _with_cells(grid, lambda items, dtype: self._painted(items, dtype, grid, 1))
        )

    def _redrawn(self, value: Any) -> Any:
        def redraw(grid: Recipe) -> Recipe:
            if self._rng.random() < 0.3:
                return grid
            return _with_cells(grid, lambda items, dtype: self._drawn(items, dtype, grid))

        return mapped(value, is_grid, redraw)

    def _item(self, palette: list[Any], dtype: Any) -> Any:
        rng, item = self._rng, self._rng.choice(palette)
        numbers = [it for it in palette if type(it) in (int, float) and it - it == 0]
        if (
            type(item) not in (int, float)
            or len(set(numbers)) < 2
            or set(numbers) == {0, 1}
            or rng.random() < 0.6
        ):
            return item
        low, high = min(numbers), max(numbers)
        if type(item) is float:
            return round(rng.uniform(low, high), 2)
        narrow = _WHOLE.fullmatch(str(dtype))
        if narrow and int(narrow[2]) <= 16:  # Where sums overflow.
            top = (1 << int(narrow[2]) - (0 if narrow[1] else 1)) - 1
            return rng.choice((top, rng.randint(low, min(top, high + 2))))
        return rng.randint(low, high + 2)

    def _is_key(self, items: list[Any], grid: Recipe) -> bool:
        is_column = grid.name in _FRAMES and not any(type(it) is float for it in items)
        return is_column and len(set(map(repr, items))) == len(items) and items == sorted(items, key=repr)

    def _painted(self, items: list[Any], dtype: Any, grid: Recipe, boxes: int, palette: Any = None) -> Any:
        """A few boxes, each filled with one value."""
        rng, palette = self._rng, palette or list({repr(it): it for it in _flat(items)}.values())
        for _ in range(0 if self._is_key(items, grid) else boxes):
            starts = [rng.randrange(size) for size in shape_of(grid)]
            box = [
                range(at, at + rng.randint(1, size // 2 + 1))
                for at, size in zip(starts, shape_of(grid), strict=True)
            ]
            item = self._item(palette, dtype)
            items = _filled(items, lambda index, old, box=box, item=item: item if _is_in(index, box) else old)  # type: ignore[misc]
        return items

    def _drawn(self, items: list[Any], dtype: Any, grid: Recipe) -> Any:
        """Objects on a background if it had one, and noise if not."""
        cells = _flat(items)
        if self._is_key(items, grid):
            return self._rng.sample(items, len(items))
        objects = [it for it in cells if it]
        if len(shape_of(grid)) > 1 and objects and len(objects) < 0.7 * len(cells):
            background = next(it for it in cells if not it)
            empty = _filled(items, lambda *_: background)
            return self._painted(empty, dtype, grid, self._rng.randint(1, 5), objects)
        return _filled(items, lambda *_: self._item(cells, dtype))


def _is_in(index: Shape, box: Sequence[range]) -> bool:
    return all(at in span for at, span in zip(index, box, strict=False))


def simpler_grids(value: Any) -> Iterator[Any]:
    """Shorter axes first, then fewer and smaller numbers."""
    sizes = Counter(size for shape in _shapes(value) for size in shape if size > 1)
    rank = max(map(len, _shapes(value)), default=0)
    for size in sorted(sizes, reverse=True):
        kept: list[Sequence[int]] = [range(size // 2), range(size // 2, size)]
        kept += [
            [at for at in range(size) if at != cut]
            for cut in sorted({*range(size)[:_LONGEST_AXIS], size - 1})
        ]
        for only in (None, *range(rank)) if rank > 1 else (None,):
            yield from (_along(value, size, positions, only) for positions in kept)
    for place, grid in found(value, is_grid):
        shape = shape_of(grid)
        everywhere = [range(size) for size in shape]
        boxes = [everywhere, *([range(at, at + 1)] for at in range(shape[0])[:_LONGEST_AXIS])]
        boxes += [
            [range(at, at + 1) for at in index]
            for index, _ in zip(product(*everywhere), range(_MOST_CLEARED), strict=False)
        ]
        for box, lower in product(boxes, (_zero, _halved)):

            def fill(index: Shape, old: Any, box: Any = box, lower: Any = lower) -> Any:
                return lower(old) if _is_in(index, box) and type(old) in (bool, int, float) else old

            if (new := _with_cells(grid, lambda items, _: _filled(items, fill))) != grid:
                yield replaced(value, place, new)


def _zero(number: Any) -> Any:
    return type(number)()


def _halved(number: Any) -> Any:
    return type(number)(int(number / 2) or 1) if number and number - number == 0 else number
