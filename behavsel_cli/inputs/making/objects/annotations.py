"""Seeds for parameters that are annotated as objects, where no call shows one."""

import ast
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from random import Random
from typing import Any

from behavsel_cli.child.recipes.recipe import NAME, PROGRAM_MODULE, Recipe, call
from behavsel_cli.inputs.making.arguments.annotations import draw_values
from behavsel_cli.inputs.making.arguments.first_seeds import first_seeds
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.source.classes import Layout, subscripted_texts
from behavsel_cli.source.parameters import Parameter
from behavsel_cli.source.syntax import last_name, parse_expression

_DRAWS = 6
_SIDE = 5  # Of every axis, so that arrays fit each other whatever is done with them.
_DEEPEST = 3  # Levels of a class that holds its own kind.
_RANKS = (1, 2)
_DTYPES = ("float64", "float32", "int64", "int32", "int16", "uint8", "uint16", "bool")

_STANDARD: dict[str, Callable[[Random], Recipe]] = {
    "date": lambda rng: call("datetime:date", *_day(rng)),
    "datetime": lambda rng: call("datetime:datetime", *_day(rng), rng.randrange(24), rng.randrange(60), 0),
    "timedelta": lambda rng: call("datetime:timedelta", days=rng.randrange(40), seconds=rng.randrange(86400)),
    "Decimal": lambda rng: call("decimal:Decimal", f"{rng.randrange(200)}.{rng.randrange(100):02}"),
    "Fraction": lambda rng: call("fractions:Fraction", rng.randint(-3, 9), rng.randint(1, 9)),
    "Callable": lambda rng: Recipe(NAME, f"builtins:{rng.choice(('abs', 'bool', 'max'))}"),
}


def _day(rng: Random) -> tuple[int, int, int]:
    return rng.randint(2023, 2025), rng.randint(1, 12), rng.randint(1, 28)


def annotated_seeds(
    parameters: Sequence[Parameter],
    classes: dict[str, Layout],
    rng: Random,
    run: Callable[[list[Case]], list[Row]],
) -> list[Case]:
    """None unless an annotation names an object. Arrays get the rank on which the programs fail least."""
    tried = []
    for rank in _RANKS:
        drawer = _Drawer(
            classes, rng, rank, subscripted_texts(parameters[0].function.node) if parameters else []
        )
        drawn = [
            replace(it, annotation=it.annotation and drawer.as_choices(it.annotation)) for it in parameters
        ]
        if not drawer.drew:
            return []
        tried.append(first_seeds(drawn, rng, run))
        if not drawer.drew_arrays:
            return tried[0]
    return max(tried, key=lambda seeds: sum(it.failure is None for row in run(seeds[:_DRAWS]) for it in row))


class _Drawer(ast.NodeTransformer):
    """Puts a `Literal[...]` of drawn recipes in place of each type of object."""

    def __init__(self, classes: dict[str, Layout], rng: Random, rank: int, columns: list[str]) -> None:
        self._classes, self._rng, self._rank, self._columns = classes, rng, rank, columns or ["a", "b"]
        self._depth = 0
        self.drew = self.drew_arrays = False

    def as_choices(self, annotation: ast.expr) -> ast.expr:
        return self.visit(deepcopy(annotation))  # type: ignore[no-any-return]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                return self.visit(parse_expression(node.value))
            except SyntaxError:
                return node
        name = last_name(node.value if isinstance(node, ast.Subscript) else node)
        if name == "Literal":
            return node
        values = list(self._values(name, ast.unparse(node))) if name else []
        if not values:
            return self.generic_visit(node)
        self.drew = True
        return ast.Subscript(ast.Name("Literal"), ast.Tuple([ast.Constant(it) for it in values]))

    def _values(self, name: str, text: str) -> Iterator[Any]:
        if (layout := self._classes.get(name)) and (layout.members or self._depth == _DEEPEST):
            members: list[Any] = [Recipe(NAME, f"{PROGRAM_MODULE}:{name}.{it}") for it in layout.members]
            yield from members or [None]
        elif layout:
            yield from self._instances(name, layout)
        elif name in _STANDARD:
            yield from (_STANDARD[name](self._rng) for _ in range(_DRAWS))
        elif name in ("ndarray", "NDArray", "ArrayLike", "Tensor"):
            self.drew_arrays = True
            dtype = next(
                (it for it in _DTYPES if it in text or f"[{it.rstrip('0123456789')}]" in text), "float64"
            )
            made = (
                ("torch:tensor", Recipe(NAME, "torch:float32"))
                if name == "Tensor"
                else ("numpy:array", dtype)
            )
            yield from (call(made[0], self._cells(dtype, self._rank), dtype=made[1]) for _ in range(_DRAWS))
        elif name == "DataFrame":
            for _ in range(_DRAWS):
                yield call("pandas:DataFrame", {it: self._cells("int64", 1) for it in self._columns})
        elif name == "Series":
            yield from (
                call("pandas:Series", self._cells("float64", 1), dtype="float64") for _ in range(_DRAWS)
            )

    def _cells(self, dtype: str, rank: int) -> Any:
        if rank:
            return [self._cells(dtype, rank - 1) for _ in range(_SIDE)]
        number = self._rng.randrange(7)
        return number > 3 if dtype == "bool" else number * 0.5 - 1 if "float" in dtype else number

    def _instances(self, name: str, layout: Layout) -> Iterator[Recipe]:
        self._depth += 1
        columns = {
            field: draw_values(self.as_choices(annotation or _guessed(field, name)), self._rng)
            for field, annotation in layout.fields.items()
        }
        self._depth -= 1
        for _ in range(_DRAWS if all(columns.values()) else 0):
            fields = {field: self._rng.choice(values) for field, values in columns.items()}
            yield call("", Recipe(NAME, f"{PROGRAM_MODULE}:{name}"), **fields)


def _guessed(field: str, owner: str) -> ast.expr:
    return parse_expression(f"Optional[{owner}]" if field in ("next", "left", "right") else "int")
