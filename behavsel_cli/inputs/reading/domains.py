"""Reads `--domain` options."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.model.cases import Domain
from behavsel_cli.model.limits import ReadError
from behavsel_cli.model.values import render, shorten
from behavsel_cli.source.literals import LiteralReader

_FORMS = "write NAME=LOW..HIGH or NAME=A,B,C"
_RANGE = re.compile(r"([^,'\"]*?)\.\.([^,'\"]*)")
_QUOTED_OR_MARK = re.compile(r"""(?<!\w)b?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|[\[\](){},]""")
_DATE_OR_FRACTION = re.compile(r"\d+(?:[-/]\d+)+")  # Text, although Python would work it out.


def parse_domains(
    given: Sequence[str] | Mapping[str, Sequence[Any]], parameters: Sequence[str]
) -> list[Domain]:
    """In the order of the parameters."""
    domains: dict[str, Domain] = {}
    for text in [given] if isinstance(given, str) else given:
        name, _, typed = (part.strip() for part in text.partition("="))
        values = given[text] if isinstance(given, Mapping) else ()
        try:
            if not (name and (typed or len(values[:1]))):
                raise ReadError(_FORMS)
            if not parameters:
                raise ReadError(
                    "the source shows no parameters for the function. If it is imported from an installed "
                    "package, define one that calls it"
                )
            if name not in parameters:
                raise ReadError(
                    f"there is no parameter '{name}'; the function takes ({', '.join(parameters)})"
                )
            if name in domains:
                raise ReadError(f"'{name}' has a domain already; give each parameter one")
            domains[name] = Domain(name, _values(typed) if typed else _listed(values))
        except ReadError as error:
            raise UsageError(f"--domain {shorten(text, 60)}: {error}") from None
    return [domains[name] for name in parameters if name in domains]


def _listed(values: Sequence[Any]) -> range | tuple[Any, ...]:
    return values if isinstance(values, range) and values.step == 1 else tuple(values)


def _values(text: str) -> range | tuple[Any, ...]:
    if bounds := _RANGE.fullmatch(text):
        low, high = map(_item, bounds.groups())
        if type(low) is not int or type(high) is not int:
            raise ReadError("a range's ends must be integers; list other values, as in 0.5,1.5")
        if low > high:
            raise ReadError(f"the range is empty; write {high}..{low}")
        return range(low, high + 1)
    items = list(_split(text))
    if any(map(_RANGE.fullmatch, items)):
        raise ReadError("give one range or a list of values, not both; put text with .. in quotes")
    return tuple({render(value): value for value in map(_item, items)}.values())


def _split(text: str) -> Iterator[str]:
    """At the commas outside quotes and brackets."""
    start = depth = 0
    for mark in _QUOTED_OR_MARK.finditer(text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth == 0:
            yield text[start : mark.start()]
            start = mark.end()
    if depth:
        raise ReadError("the brackets don't match; put text that has brackets in quotes")
    yield text[start:]


def _item(text: str) -> Any:
    text = text.strip()
    if not text:
        raise ReadError(f"a value is missing; {_FORMS}, and '' for empty text")
    try:
        return text if _DATE_OR_FRACTION.fullmatch(text) else LiteralReader().read_value(text)
    except ReadError:
        return text
