"""What stands as the output of a function that returns nothing."""

from collections.abc import Sequence

from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.values import Effects


def returns_only_none(row: Row) -> bool:
    return all(outcome.value is None for outcome in row)


def as_effects(outcome: Outcome) -> Outcome:
    if outcome.failure or not (outcome.printed.strip() or outcome.changed_args is not None):
        return outcome
    return Outcome(Kind.VALUE, Effects(outcome.changed_args, outcome.printed))


def as_compared(row: Row, cases: Sequence[Case]) -> Row:
    """Where a function only ever returns None, what it changed and printed stands as its output."""
    if not returns_only_none(row):
        return row
    return [as_effects(it) if case.call.has_effects else it for it, case in zip(row, cases, strict=True)]
