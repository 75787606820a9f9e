"""Finds the samples in a contest problem's statement."""

import re
from itertools import takewhile
from textwrap import dedent

from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, Expectation, Origin, Relation

_DECORATION = r"[ \t#*=_\[\]-]*+"
_HEADING = re.compile(
    rf"^{_DECORATION}(?:"
    r"(?P<sample>(?:sample|example) *\d* *)?(?P<side>input|output|入力例|出力例)"
    r"(?: *(?:copy|for (?:the )?sample input))?"
    r"|(?P<other>examples?|samples?(?: tests?)?|notes?|explanations?|constraints|hints?|scoring)"
    rf")[ #]*\d*(?: \(file [\w.]+\))?{_DECORATION}(?:$|:[* \t]*+(?:-+$)?)",
    re.IGNORECASE | re.MULTILINE,
)
_FENCED = re.compile(r"\s*```\w*\n(.*?)^[ \t]*```", re.DOTALL | re.MULTILINE)
_EMPTY_PARAGRAPH = "\n" * 4  # What follows it is prose.
_ARGUMENTS = re.compile(r"\w+ = ")


def contest_samples(text: str, place: str) -> list[Case]:
    """A plain "Input" heading describes the format, unless a heading of examples came before it."""
    headings = list(_HEADING.finditer(text))
    ends = [*(heading.start() for heading in headings[1:]), len(text)]
    cases, among_examples = [], False
    for at, heading in enumerate(headings[:-1]):
        among_examples |= (heading["other"] or "").lower().startswith(("example", "sample"))
        is_named = bool(heading["sample"]) or heading["side"] == "入力例"
        sides = [(it["side"] or "").lower() for it in headings[at : at + 2]]
        if sides not in (["input", "output"], ["入力例", "出力例"]) or not (is_named or among_examples):
            continue
        typed = _content(text[heading.end() : ends[at]], ends_at_blank=False)
        # With no heading to close it, prose follows the output after a blank line.
        printed = _content(text[headings[at + 1].end() : ends[at + 1]], ends_at_blank=is_named)
        if typed.strip() and printed.strip() and not _ARGUMENTS.match(typed):
            line = text.count("\n", 0, heading.start()) + 1
            example = Expectation(Relation.EQUALS, printed)
            cases.append(Case(Stdin(typed), (example,), origin=Origin.STATEMENT, place=f"{place}:{line}"))
    return cases


def _content(section: str, ends_at_blank: bool) -> str:
    if ends_at_blank and section.startswith(_EMPTY_PARAGRAPH):
        return ""
    fenced = _FENCED.match(section)
    lines = re.sub(r"\A(?:[ \t]*(?:Copy)?\n)+", "", fenced[1] if fenced else section).rstrip().split("\n")
    if not fenced and lines[0].startswith(("    ", "\t")):
        lines = list(takewhile(lambda line: not line[:1].strip(), lines))
    elif not fenced and ends_at_blank:
        lines = list(takewhile(str.strip, lines))
    if not any(map(str.strip, lines[1::2])):  # A page that was saved with each line as a paragraph.
        lines = lines[::2]
    return dedent("\n".join(line.rstrip() for line in lines)).rstrip() + "\n"
