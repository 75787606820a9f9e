"""Whether an outcome bears out an example or a guess."""

from dataclasses import replace
from typing import Any

from behavsel_cli.behaviour.effects import as_effects
from behavsel_cli.behaviour.flatten import bare
from behavsel_cli.behaviour.sameness import same_values
from behavsel_cli.model.calls import Call
from behavsel_cli.model.cases import CONVERSIONS, Case, Expectation, Relation
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Same, Sameness
from behavsel_cli.model.values import Alias, Array, Effects, Text

_RAISED = (Kind.ERROR, Kind.EXIT, Kind.MEMORY)


def misses_example(outcome: Outcome, item: Case, sameness: Sameness) -> bool:
    if outcome.kind is Kind.UNKNOWN:
        return False
    return not all(meets(outcome, example, sameness, item.call) for example in item.examples)


def meets(outcome: Outcome, expectation: Expectation, sameness: Sameness, call: Call | None = None) -> bool:
    """A checker is asked only if it is known what the `call` was."""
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
        return _holds(value, expectation, sameness, call) != expectation.negated
    except (TypeError, ValueError, ArithmeticError):
        return False  # The assert itself would have raised.


def _holds(value: Any, expectation: Expectation, sameness: Sameness, call: Call | None) -> bool:
    if expectation.relation is Relation.RETURNS:
        return True
    if expectation.relation is Relation.IS:
        return value is expectation.value
    if expectation.relation is Relation.TRUTHY:
        return _is_truthy(value)
    expected = expectation.value
    if type(value) is Text and type(expected) is not Text:
        expected = Text(str(expected))
    if expectation.tolerance:
        sameness = replace(
            sameness,
            rtol=expectation.tolerance.rtol,
            atol=expectation.tolerance.atol,
            stated=True,
            same=Same.LOOSE,
        )
    elif expectation.strict and sameness.same is Same.LOOSE:
        sameness = replace(sameness, same=Same.PYTHON)
    elif not expectation.strict and type(value) is not Text and sameness.same is not Same.LOOSE:
        sameness = replace(sameness, same=Same.LOOSE)  # A YAML file has no way to say tuple.
    if same_values(value, expected, sameness, written=not expectation.tolerance):
        return True
    return bool(
        sameness.checker
        and call
        and not expectation.through
        and sameness.checker([(call, expected, value)])[0]
    )


def _is_truthy(value: Any) -> bool:
    if type(value) is Array:
        [only] = value.items  # As in NumPy, only one element has a truth value.
        return bool(only)
    return (type(value) is Alias and value.lazy) or bool(bare(value))
