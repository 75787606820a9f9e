"""Values for parameters that no seed shows: from what the source says, or by trying which types work."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import Any, NamedTuple

from behavsel_cli.inputs.making.arguments.annotations import draw_values
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.source.parameters import Parameter

_TEXTS = ("Hello big world", "ab12Ba")
# Two values of each type, with the names that suggest it. Of types that do equally well, the first wins.
_TYPES: list[tuple[str, tuple[Any, Any]]] = [
    (r"[nkmijxyab]\d?|num(ber)?\d?|count|size|limit|target|index|capacity", (3, 12)),
    (
        r"l\d?|xs|(lst|list|arr|array|nums|numbers|values|items|seq)\w*|\w+_(list|arr)",
        ([4, 1, 7, 2], [5, -3, 5, 0, 12]),
    ),
    (r"s\d?|c|ch(ar)?|(str|text|txt|word|sentence|name|line)\w*(?<!s)|\w+_str(ing)?", _TEXTS),
    (r"\w*words|strings|names|lines|tokens", (["pear", "fig", "apple"], ["bb", "a", "cc", "a"])),
    (r"grid|matrix|mat|board|rows|table", ([[1, 2], [4, 3]], [[5, 0, 1], [2, 7, 3], [9, 4, 6]])),
    (r"pairs|intervals|edges|points", ([(1, 3), (2, 5), (7, 8)], [(4, 6), (0, 2)])),
    (r"d\d?|dict\w*|mapping|counts", ({"a": 2, "b": 1}, {"x": 3, "y": 3, "z": 0})),
]
# What a docstring may say it takes, and a name that suggests the same type.
_DESCRIBED = {
    r"(list|array) of (\w+ )?(string|word)s": "words",
    r"(list|array) of (\w+ )?(tuple|pair)s": "pairs",
    r"(list|array) of (\w+ )?lists|\bmatrix|\bgrid": "grid",
    r"\bdictionary": "dict",
}
_LIKE_DEFAULT = {bool: (False, True), int: (1, 2, 5, 12), float: (0.5, 2.0), str: ("_", "ab", " ")}
_MOST_TRIALS = 150  # Combinations of types, each run on twenty programs.
_MOST_UNTYPED = 6  # Parameters. Their combinations are all listed, and there are seven types.


class Choice(NamedTuple):
    """A type that a parameter may have."""

    suggested: bool
    values: Sequence[Any]


def first_seeds(
    parameters: list[Parameter], rng: Random, run: Callable[[list[Case]], list[Row]]
) -> list[Case]:
    """A function that requires no argument is given its first."""
    wanted = [it for it in parameters if it.default is None] or parameters[:1]
    choices = [type_choices(parameter, rng) for parameter in wanted]
    if sum(len(each) > 1 for each in choices) > _MOST_UNTYPED:
        return []
    trials = sorted(product(*choices), key=lambda trial: -sum(it.suggested for it in trial))[:_MOST_TRIALS]
    seeds = [_calls(wanted, trial) for trial in trials]
    if len(trials) == 1:
        return seeds[0]
    rows = run([case for cases in seeds for case in (cases[0], cases[-1])])
    if all(row[0].kind is Kind.UNKNOWN for row in rows):
        return seeds[0]  # Programs that are slow to start say nothing against the likeliest types.

    def merit(position: int) -> float:
        pairs = [row[2 * position : 2 * position + 2] for row in rows]
        returned = sum(_did_something(outcome) for pair in pairs for outcome in pair)
        responsive = sum(
            one is not other and one.failure is None and other.failure is None for one, other in pairs
        )
        return (returned + responsive) * (1 + sum(it.suggested for it in trials[position]) / 2)

    best = max(range(len(trials)), key=merit)
    return seeds[best] if merit(best) else []


def _did_something(outcome: Outcome) -> bool:
    effects = outcome.changed_args is not None or bool(outcome.printed)
    return outcome.failure is None and (outcome.value is not None or effects)


def type_choices(parameter: Parameter, rng: Random) -> list[Choice]:
    literals = [it for it in parameter.compared_with() if it is not None]
    items = [it for it in parameter.items_compared_with() if type(it) is str]
    texts = ["".join(rng.choices(items, k=size)) for size in (2, 4, 6)] if items else []
    if parameter.annotation and (drawn := draw_values(parameter.annotation, rng)):
        kinds = set(map(type, drawn))
        return [Choice(True, [*drawn, *(it for it in literals + texts if type(it) in kinds)])]
    default = parameter.default_value()
    if type(default) in _LIKE_DEFAULT:
        return [Choice(True, [*_LIKE_DEFAULT[type(default)], *literals, *texts, default])]
    if words := [it for it in literals if type(it) is str]:
        return [Choice(True, [*words, *texts, *_TEXTS])]
    if items:
        as_list = Choice(True, [rng.choices(items, k=size) for size in (3, 5)])
        return [Choice(True, [*texts, *_TEXTS]), as_list] if max(map(len, items)) == 1 else [as_list]
    hints = [name for phrase, name in _DESCRIBED.items() if re.search(phrase, parameter.docstring.lower())]
    hints.append(parameter.name.lower())
    return [Choice(any(re.fullmatch(names, it) for it in hints), values) for names, values in _TYPES]


def likely_values(parameter: Parameter, rng: Random) -> list[Any]:
    choices = type_choices(parameter, rng)
    return [value for it in [it for it in choices if it.suggested] or choices for value in it.values]


def _calls(parameters: list[Parameter], choices: Sequence[Choice]) -> list[Case]:
    calls = []
    for row in range(max((len(it.values) for it in choices), default=1)):
        values = [it.values[(row + at) % len(it.values)] for at, it in enumerate(choices)]
        pairs = list(zip(parameters, values, strict=True))
        args = tuple(value for it, value in pairs if it.position is not None)
        calls.append(Arguments(args, {it.name: value for it, value in pairs if it.position is None}))
    return list(map(generated_case, calls))
