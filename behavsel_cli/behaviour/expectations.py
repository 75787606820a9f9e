"""Whether an outcome bears out an example or a guess."""

from dataclasses import replace
from typing import Any

from behavsel_cli.behaviour.effects import as_effects
from behavsel_cli.behaviour.flatten import bare
from behavsel_cli.behaviour.sameness import same_values
from behavsel_cli.model.cases import CONVERSIONS, Case, Expectation, Relation
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Alias, Array, Effects, Text

_RAISED = (Kind.ERROR, Kind.EXIT, Kind.MEMORY)


def misses_example(outcome: Outcome, item: Case, sameness: Sameness) -> bool:
    if outcome.kind is Kind.UNKNOWN:
        return False
    return not all(meets(outcome, example, sameness) for example in item.examples)


def meets(outcome: Outcome, expectation: Expectation, sameness: Sameness) -> bool:
    if expectation.relation is Relation.RAISES:
        return outcome.kind in _RAISED and bool(
            outcome.failure and expectation.value in outcome.failure.names
        )
    if outcome.kind is not Kind.VALUE:
        return False
    try:
        in_place = type(expectation.value) is Effects and outcome.value is None
        value = as_effects(outcome).value if in_place else outcome.value
        for name in expectation.through:
            value = CONVERSIONS[name](bare(value))
        return _holds(value, expectation, sameness) != expectation.negated
    except (TypeError, ValueError, ArithmeticError):
        return False  # The assert itself would have raised.


def _holds(value: Any, expectation: Expectation, sameness: Sameness) -> bool:
    if expectation.relation is Relation.RETURNS:
        return True
    if expectation.relation is Relation.IS:
        return value is expectation.value
    if expectation.relation is Relation.TRUTHY:
        return _is_truthy(value)
    if type(value) is Text:
        expected = expectation.value if type(expectation.value) is Text else Text(str(expectation.value))
        return same_values(value, expected, sameness, stated=True)
    if expectation.tolerance:
        return same_values(
            value, expectation.value, replace(expectation.tolerance, unordered=sameness.unordered)
        )
    return same_values(value, expectation.value, sameness, expectation.strict, stated=True)


def _is_truthy(value: Any) -> bool:
    if type(value) is Array:
        [only] = value.items  # As in NumPy, only one element has a truth value.
        return bool(only)
    return (type(value) is Alias and value.lazy) or bool(bare(value))
