"""Which inputs a sketch is checked on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from behavsel_cli.inputs.making.domains import contains, domain_inputs, domain_size
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Domain

_BASE = 8  # Each round then finds one more octal digit of a threshold.


def merged_rows(rows: Sequence[Case], parameters: Sequence[str]) -> dict[str, Case]:
    """Each call once, with all its answers. Named arguments go in their places, as in a domain's calls."""
    merged: dict[str, Case] = {}
    for row in rows:
        args, kwargs = list(row.call.args), dict(row.call.kwargs)
        while len(args) < len(parameters) and parameters[len(args)] in kwargs:
            args.append(kwargs.pop(parameters[len(args)]))
        row = replace(row, call=Arguments(tuple(args), kwargs))
        earlier = merged.get(row.identity)
        merged[row.identity] = replace(row, examples=earlier.examples + row.examples) if earlier else row
    return merged


def is_within(domains: Sequence[Domain], row: Case) -> bool:
    return not row.call.kwargs and len(row.call.args) == len(domains) and contains(domains, row)


def inputs_to_check(
    domains: Sequence[Domain], rows: list[Case], most: int, seed: int, numbers: Sequence[Any]
) -> tuple[list[Case], int]:
    """The inputs, and the size of the domain. `rows` are a table's, within the domain if there is one.

    A draw starts with the programs' `numbers`.
    """
    size = domain_size(domains) if domains else len(rows)
    if len(rows) > most:
        rows = [rows[at] for at in sorted(random.Random(seed).sample(range(len(rows)), most))]
    if not domains:
        return rows, size
    drawn = domain_inputs(domains, most, seed, numbers)
    if size <= most:
        return drawn, size
    # A draw would hardly ever meet the table's rows, so they take the place of some of it.
    listed = {row.identity for row in rows}
    others = [item for item in drawn if item.identity not in listed]
    return rows + others[: most - len(rows)], size


def inputs_near(domains: Sequence[Domain], examples: Sequence[Case], numbers: Sequence[Any]) -> list[Case]:
    """Where a draw is likely to have missed a threshold: at the `numbers`, and round the examples.

    The smallest fill puts a threshold right beside a counterexample, and the true one lies somewhere
    between there and the next input of the draw. The farthest inputs come last.
    """
    moves = [
        (abs(value - example.call.args[at]), (*example.call.args[:at], value, *example.call.args[at + 1 :]))
        for example in examples
        for at, domain in enumerate(domains)
        if isinstance(domain.values, range)
        for value in _tried_values(example.call.args[at], domain.values, numbers)
        if value in domain.values
    ]
    moves.sort(key=lambda move: move[0])
    return [Case(Arguments(args)) for _, args in moves]


def _tried_values(start: int, values: range, numbers: Sequence[Any]) -> Iterator[int]:
    for number in numbers:
        if type(number) is int:
            yield from (number - 1, number, number + 1)
    step = 1
    while step < values.stop - values.start:
        yield from (start + digit * step for digit in range(1 - _BASE, _BASE))
        step *= _BASE
