"""Examples and guesses: asserts turned into inputs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.suites import SuiteReader
from behavsel_cli.model.cases import Case

_CALLED = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\b(def +)?(\w+)\(""")


@dataclass(frozen=True)
class Asserts:
    inputs: list[Case]
    skipped: int  # Guesses that could not be understood.


def read_asserts(text: str, place: str, entry: str, trusted: bool) -> Asserts:
    """An input for each assert. One that can't be understood is an error if trusted, and skipped if not."""
    reader = SuiteReader(entry, trusted)
    reader.read(text, place, numbered=True)
    return _gathered(reader, place, entry, trusted)


def asserts_from_lines(lines: Sequence[str], place: str, entry: str, trusted: bool) -> Asserts:
    kind = "example" if trusted else "guess"
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise UsageError(f"{place}: each {kind} must be an assert, as a string in a list")
    reader = SuiteReader(entry, trusted)
    for number, line in enumerate(lines, 1):
        reader.read(line, f"{place}, {kind} {number}", numbered=False)
    return _gathered(reader, place, entry, trusted)


def _gathered(reader: SuiteReader, place: str, entry: str, trusted: bool) -> Asserts:
    if trusted and reader.saw_code and not reader.inputs:
        raise UsageError(f"{place}: there is no example here. Write them as: assert {entry}(1, 2) == 3")
    return Asserts(reader.inputs, reader.skipped)


def called_names(text: str) -> set[str]:
    """The functions that the text calls and does not define."""
    found = _CALLED.findall(text)
    return {name for _, name in found if name} - {name for definition, name in found if definition}


def merge_inputs(given: list[Case], *asserted: list[Case]) -> list[Case]:
    """The given inputs as they are, then each other asserted call once, with all that is claimed about it."""
    merged = list(given)
    if not any(asserted):
        return merged
    positions: dict[str, int] = {}
    for position, known in enumerate(given):
        positions.setdefault(known.identity, position)
    repeats: defaultdict[int, list[Case]] = defaultdict(list)
    for claimed in chain(*asserted):
        position = positions.setdefault(claimed.identity, len(merged))
        if position == len(merged):
            merged.append(claimed)
        else:
            repeats[position].append(claimed)
    for position, later in repeats.items():
        same = [merged[position], *later]
        merged[position] = replace(
            next((each for each in same if not each.doubtful), same[0]),
            examples=tuple(example for each in same for example in each.examples),
            guesses=tuple(guess for each in same for guess in each.guesses),
        )
    return merged
