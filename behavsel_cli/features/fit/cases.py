"""The cases of a fit, from an inputs file, a spreadsheet or a Python caller's pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from behavsel_cli.errors import UsageError
from behavsel_cli.features.fit.options import Cases
from behavsel_cli.features.fit.spreadsheets import SUFFIXES, read_sheet
from behavsel_cli.inputs.reading.inputs_file import inputs_from_items, load_inputs
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.values import render


class CaseSet(NamedTuple):
    place: str
    cases: list[Case]
    entry: str | None = None
    headings: Sequence[str] = ()


def read_cases(given: Cases, role: str, headings: Sequence[str] = ()) -> CaseSet:
    """A spreadsheet's columns are matched with the `headings` of another."""
    if isinstance(given, str):
        raise UsageError(f"{role} is a string. Give a file as Path({given!r}), or a list of pairs.")
    if not isinstance(given, Path):
        return CaseSet(role, [_from_item(it, f"{role}[{at}]") for at, it in enumerate(given)])
    if given.suffix.lower() in SUFFIXES:
        sheet = read_sheet(given, headings)
        cases = [_case(tuple(row[:-1]), row[-1], place) for place, row in sheet.rows]
        return CaseSet(str(given), cases, None, sheet.headings)
    listed = load_inputs(given)
    return CaseSet(str(given), listed.inputs, listed.entry or min(listed.called, default=None))


def _from_item(item: Any, place: str) -> Case:
    match _plain(item):
        case dict():
            return inputs_from_items([item], place).inputs[0]
        case [given, answer]:
            return _case(
                tuple(map(_plain, given)) if type(given) is tuple else (_plain(given),), _plain(answer), place
            )
    raise UsageError(f"{place}: {render(item, 40)} is not a pair of an input and its answer, such as (2, 7).")


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _case(args: tuple[Any, ...], answer: Any, place: str) -> Case:
    return Case(Arguments(args), (Expectation(Relation.EQUALS, answer),), place=place)
