"""What stands as the output of a function that returns nothing."""

from collections.abc import Sequence

from behavsel_cli.model.inputs import Input
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.values import Effects


def returns_only_none(row: Row) -> bool:
    return all(outcome.value is None for outcome in row)


def as_effects(outcome: Outcome) -> Outcome:
    if outcome.failure or not (outcome.printed.strip() or outcome.changed_args is not None):
        return outcome
    return Outcome(Kind.VALUE, Effects(outcome.changed_args, outcome.printed))


def effective(row: Row) -> Row:
    """Where a program only ever returns None, what it changed and printed stands as its output."""
    return list(map(as_effects, row)) if returns_only_none(row) else row


def as_compared(row: Row, inputs: Sequence[Input]) -> Row:
    """A probe that returns None has passed its asserts, whatever the program printed."""
    return row if inputs and inputs[0].probe is not None else effective(row)
