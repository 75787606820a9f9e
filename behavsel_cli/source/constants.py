"""The numbers and words that programs hold, since their behaviour tends to change at those."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from behavsel_cli.model.programs import Program

_MOST_COMMON, _MOST_IN_ALL = 40, 150  # Each gets inputs of its own, so more would crowd out the rest.
_MOST_EDITED = 12  # Lines. More are a rewrite, and point at nothing.
_LONGEST_WORD = 16  # Longer strings are mostly messages and docstrings.
_LARGEST_NUMBER = 10**12  # Larger ones stand for infinity.


@dataclass(frozen=True)
class Constants:
    numbers: list[int | float]
    words: list[str]


def common_constants(programs: Sequence[Program]) -> Constants:
    """The commonest first. Only those inside functions: in a model's reply the rest belong to demos."""
    counts: Counter[Any] = Counter()
    for program in programs:
        for code in _functions(program):
            counts.update(dict.fromkeys(_constants(code.co_consts), 1))
    return _parted([value for value, _ in counts.most_common()], _MOST_COMMON)


def constants_in(programs: Sequence[Program], entry: str = "") -> Constants:
    """All of them: first those that not every program has, then the entry's own."""
    counts: Counter[Any] = Counter()
    own: set[Any] = set()
    for program in programs:
        counts.update(dict.fromkeys(_constants([program.code]), 1))
        own.update(_constants(it for it in _functions(program) if it.co_name in entry.split(".")))
    return _parted(sorted(counts, key=lambda it: (counts[it] == len(programs), it not in own)), _MOST_IN_ALL)


def edited_constants(programs: Sequence[Program], margin: int = 0) -> Constants:
    """Where the programs are versions of one text, those on or near the few lines that they do not share."""
    texts = [program.source.splitlines() for program in programs]
    shared = set.intersection(*map(set, texts)) if texts else set()
    edited = [(lines, at) for lines in texts for at, line in enumerate(lines) if line not in shared]
    if len(edited) > _MOST_EDITED:
        return Constants([], [])
    around = " ".join(line for lines, at in edited for line in lines[max(at - margin, 0) : at + margin + 1])
    held = {str(value): value for value in _constants(program.code for program in programs)}
    return _parted([held[it] for it in dict.fromkeys(re.findall(r"\w+", around)) if it in held], _MOST_IN_ALL)


def _functions(program: Program) -> list[CodeType]:
    return [it for it in program.code.co_consts if type(it) is CodeType] if program.code else []


def _parted(values: list[Any], most: int) -> Constants:
    numbers = [value for value in values if not isinstance(value, str)]
    return Constants(numbers[:most], [value for value in values if isinstance(value, str)][:most])


def _constants(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        kind = type(value)
        if kind is CodeType:
            yield from _constants(value.co_consts)
        elif kind is tuple or kind is frozenset:
            yield from _constants(value if kind is tuple else sorted(value, key=repr))
        elif kind is str:
            if 0 < len(value) <= _LONGEST_WORD and value.isprintable():
                yield value
        elif kind in (int, float) and abs(value) <= _LARGEST_NUMBER:
            yield value
