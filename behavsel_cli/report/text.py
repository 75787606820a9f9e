"""Plain-text pieces that every report shares. Text from users and candidates passes through `safe`."""

import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.values import render, shorten

_MARGIN = "  | "


def safe(text: str, keep: str = "") -> str:
    """Spells out control characters, apart from those in `keep`, so that they cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)


def notify(message: str) -> None:
    print(safe(message, keep="\n"), file=sys.stderr, flush=True)


def shortfall_text(agreement: float, minimum: float) -> str:
    """Empty if the agreement is enough."""
    return f"Agreement is {agreement:.1%}, below --min-agreement {minimum:g}." * (agreement < minimum)


def label(candidate: Candidate) -> str:
    return f"{candidate.index} {Path(candidate.path).name}"


def short_label(candidate: Candidate, limit: int) -> str:
    """Long names tend to differ at their ends, so the middle goes."""
    whole = safe(label(candidate))
    return whole if len(whole) <= limit else f"{whole[: limit // 2 - 1]}…{whole[-(limit - limit // 2) :]}"


def labels(candidates: Sequence[Candidate], most: int = 5) -> str:
    rest = len(candidates) - most
    return ", ".join(map(label, candidates[:most])) + f" and {rest:,} more" * (rest > 0)


def typed_lines(item: Case) -> list[str]:
    """A call of a few lines, as it would be typed. Empty for any other."""
    lines = item.call.lines()
    return [f"{item.call.heading}:", *(_MARGIN + safe(line) for line in lines)] if lines else []


def failure_text(outcome: Outcome, limit: int | None = 200) -> str:
    """An error with its message and the program's own line."""
    failure = outcome.failure
    assert failure
    message = f": {shorten(failure.message.removesuffix(': '), limit)}" if failure.message else ""
    return failure.names[0] + message + (f" (line {failure.line})" if failure.line else "")


def outcome_text(outcome: Outcome, limit: int | None = 200) -> str:
    return failure_text(outcome, limit) if outcome.failure else outcome.text(limit)


def expectation_text(expectation: Expectation, limit: int | None = 60) -> str:
    if expectation.relation is Relation.RAISES:
        return f"it to raise {expectation.value}"
    if expectation.relation is Relation.RETURNS:
        return "it to pass"
    if expectation.relation is Relation.TRUTHY:
        return "a false value" if expectation.negated else "a true value"
    through = f" after {'() and '.join(expectation.through)}()" if expectation.through else ""
    return "anything but " * expectation.negated + render(expectation.value, limit) + through


def frame_lines(candidate: Candidate, outcome: Outcome) -> list[str]:
    """The program's own frames of an error, outermost first."""
    return [
        f"line {line}, in {function}: {shorten(source_line(candidate, line), 200)}"
        for (line, function), _ in groupby(outcome.failure.frames if outcome.failure else ())
    ]


def source_line(candidate: Candidate, line: int | None) -> str:
    lines = candidate.program.as_in_file.replace("\r\n", "\n").split("\n")
    return lines[line - 1].strip() if line and 0 < line <= len(lines) else ""
