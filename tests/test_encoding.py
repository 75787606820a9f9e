"""The child's encoder against the parent's decoder, and the grouping of close numbers."""

import math
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from behavsel_cli.behaviour.sameness import Answers, same_outcomes
from behavsel_cli.child.calling.caller import line_of
from behavsel_cli.child.encoding.encode import encode
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Unreadable, render
from behavsel_cli.sandbox.decode import decode

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
keys = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(st.characters())
    | st.binary()
    | st.floats(allow_nan=False)
)
leaves = keys | st.fractions() | st.decimals(allow_nan=False) | st.complex_numbers(allow_nan=False)
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(tuple)
        | st.dictionaries(keys, inner)
        | st.sets(keys)
        | st.frozensets(keys)
    ),
    max_leaves=12,
)
tags = st.sampled_from(
    [
        "tuple",
        "set",
        "dict",
        "int",
        "bytes",
        "fraction",
        "decimal",
        "alias",
        "record",
        "array",
        "packed",
        "table",
    ]
)
forged = st.recursive(
    st.sampled_from(["0", "1", "-1", '"a"', '"B"', '""', "null", "NaN", "true"]),
    lambda inner: (
        st.lists(inner, max_size=4).map(lambda parts: f"[{','.join(parts)}]")
        | st.builds('{{"{}":{}}}'.format, tags, inner)
    ),
    max_leaves=10,
)


def crossed(value):
    line = line_of(encode(value))
    assert line.count(b"\n") == 1
    assert b"\0" not in line
    return decode(line[:-1])


@seeded
@given(values)
def test_a_value_crosses_whole_and_with_its_types(value):
    assert render(crossed(value).value) == render(value)
    assert crossed(value).value == value


@seeded
@given(values, values)
def test_values_that_python_finds_equal_agree(first, second):
    exact = Sameness(rtol=0)
    assert same_outcomes(crossed(first), crossed(first), exact)
    if first == second:
        assert same_outcomes(crossed(first), crossed(second), exact)


@seeded
@given(st.sampled_from(["", "!", "+", "?"]), forged)
def test_a_forged_report_is_only_ever_an_outcome(mark, text):
    outcome = decode((mark + text).encode())
    assert isinstance(outcome.text(40) + outcome.text(), str)
    assert same_outcomes(outcome, outcome, Sameness(unordered=True)) in (True, False)


def test_a_forged_report_cannot_nest_deeply():
    assert type(decode(b"[" * 900 + b"]" * 900).value) is Unreadable


def test_groups_of_close_numbers_do_not_depend_on_the_order():
    rng = Random(0)
    outcomes = [
        Outcome(Kind.VALUE, [1 + rng.randrange(40) * 3e-10, rng.choice([1, 1.0, math.nan])])
        for _ in range(200)
    ]

    def groups(order):
        answers = Answers().of_column(order, Sameness())
        return {frozenset(it for it in outcomes if answers[it] == answer) for answer in answers.values()}

    assert groups(outcomes) == groups(rng.sample(outcomes, len(outcomes)))
    for group in groups(outcomes):
        firsts = [outcome.value[0] for outcome in group]
        assert max(firsts) - min(firsts) <= 1.1e-9
