"""Seeds for a task that came with none: from annotations, or by trying which types the programs accept."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from behavsel_cli.inputs.making.arguments.annotations import draw_values, required_parameters
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Program

# Two values of each type, with the names that suggest it. Of types that do equally well, the first wins.
_TYPES: list[tuple[str, tuple[Any, Any]]] = [
    (r"[nkmijxyab]\d?|num(ber)?\d?|count|size|limit|target|index|capacity", (3, 12)),
    (
        r"l\d?|xs|(lst|list|arr|array|nums|numbers|values|items|seq)\w*|\w+_(list|arr)",
        ([4, 1, 7, 2], [5, -3, 5, 0, 12]),
    ),
    (
        r"s\d?|c|ch(ar)?|(str|text|txt|word|sentence|name|line)\w*(?<!s)|\w+_str(ing)?",
        ("Hello big world", "ab12Ba"),
    ),
    (r"words|strings|names|lines|tokens", (["pear", "fig", "apple"], ["bb", "a", "cc", "a"])),
    (r"grid|matrix|mat|board|rows|table", ([[1, 2], [4, 3]], [[5, 0, 1], [2, 7, 3], [9, 4, 6]])),
    (r"pairs|intervals|edges|points", ([(1, 3), (2, 5), (7, 8)], [(4, 6), (0, 2)])),
    (r"d\d?|dict\w*|mapping|counts", ({"a": 2, "b": 1}, {"x": 3, "y": 3, "z": 0})),
]
_MOST_TRIALS = 150


def first_seeds(
    programs: Sequence[Program], entry: str, seed: int, run: Callable[[list[Case]], list[Row]]
) -> list[tuple[Any, ...]]:
    parameters = required_parameters(programs, entry)
    if parameters is None or len(parameters) > 6:
        return []
    choices = [_choices(name, annotation, seed + at) for at, (name, annotation) in enumerate(parameters)]
    trials = sorted(product(*choices), key=lambda trial: -sum(hinted for hinted, _ in trial))[:_MOST_TRIALS]
    seeds = [_zipped([values for _, values in trial]) for trial in trials]
    if len(trials) == 1:
        return seeds[0]
    rows = run([generated_case(Arguments(args)) for options in seeds for args in (options[0], options[-1])])

    def merit(position: int) -> float:
        pairs = [row[2 * position : 2 * position + 2] for row in rows]
        returned = sum(outcome.value is not None for pair in pairs for outcome in pair)
        responsive = sum(
            one is not other and one.failure is None and other.failure is None for one, other in pairs
        )
        return (returned + responsive) * (1 + sum(hinted for hinted, _ in trials[position]) / 2)

    best = max(range(len(trials)), key=merit)
    return seeds[best] if merit(best) else []


def _choices(name: str, annotation: str, seed: int) -> list[tuple[bool, Sequence[Any]]]:
    """Each type that the parameter may have: whether something suggests it, and values of it."""
    if annotation and (values := draw_values(annotation, seed)):
        return [(True, values)]
    return [(bool(re.fullmatch(names, name.lower())), values) for names, values in _TYPES]


def _zipped(columns: list[Sequence[Any]]) -> list[tuple[Any, ...]]:
    count = max(map(len, columns), default=1)
    return [
        tuple(column[(row + at) % len(column)] for at, column in enumerate(columns)) for row in range(count)
    ]
