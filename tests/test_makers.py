"""Whatever the seeds, generating and shrinking give inputs that can be sent to a program and saved."""

import marshal
from itertools import islice

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from behavsel_cli.inputs.making.arguments.maker import ArgumentsMaker
from behavsel_cli.inputs.making.shrinking import shrink
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Origin
from behavsel_cli.model.programs import Program

PROGRAMS = [Program("def f(*a, **k):\n    return isinstance(a, int) or 'word' in a or abs(a) > 1e5 + 77\n")]
keys = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.binary(max_size=3)
keys |= st.tuples(keys, keys) | st.just(10**400) | st.complex_numbers()
values = st.recursive(
    keys,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.lists(inner, max_size=4).map(tuple)
        | st.sets(keys, max_size=3)
        | st.dictionaries(keys, inner, max_size=3)
    ),
    max_leaves=8,
)
calls = st.builds(
    Case,
    st.builds(
        Arguments, st.lists(values, max_size=3).map(tuple), st.dictionaries(st.sampled_from("km"), values)
    ),
    origin=st.sampled_from([Origin.GIVEN, Origin.GUESSED]),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60, phases=[Phase.generate])
@given(st.lists(calls, min_size=1, max_size=3))
def test_any_seeds_give_new_distinct_inputs_and_stay_as_they_were(seeds):
    before = [seed.identity for seed in seeds]
    maker = ArgumentsMaker(seeds, PROGRAMS, PROGRAMS, "f", 0, run=None)
    made = maker.make(15)
    maker.widen()
    made += maker.make(15)
    assert len({item.identity for item in made} - set(before)) == len(made)
    for item in [*seeds, *made[:2], *made[-2:]]:
        for axis in maker.axes(item)[:3]:
            moved = axis.moved_to(type(axis.value)(7))
            assert moved is None or marshal.dumps((moved.call.args, moved.call.kwargs), 2)
        for option in [item, *islice(maker.simpler(item), 60)]:
            assert marshal.dumps((option.call.args, option.call.kwargs), 2)
            parts, size, _ = maker.complexity(option)
            assert parts >= any(it not in ("", b"") for it in option.call.args)
            assert size >= 0  # Not NaN, which would leave no order to shrink by.
    assert [seed.identity for seed in seeds] == before


@pytest.mark.parametrize(
    ("start", "shows", "simplest"),
    [
        ((987654,), lambda n: n >= 4999, "f(4999)"),
        ((-987654,), lambda n: n < -70, "f(-71)"),
        ((8_000_123,), lambda n: n // 86400 in (45, 92), "f(3888000)"),
        ((83.625,), lambda x: x > 2, "f(3.0)"),
        (([31, 7, 99, 7, 12, 50],), lambda xs: len(set(xs)) < len(xs), "f([1, 1])"),
        (([5, 80, 3, 44, 9],), lambda xs: xs != sorted(xs), "f([2, 1])"),
        (("some (long) text",), lambda text: "(" in text, "f('(')"),
        (
            ({"k": [4, 900], "m": [6]},),
            lambda d: any(n > 99 for ns in d.values() for n in ns),
            "f({'k': [100]})",
        ),
        (([4, 8, 15], [16, 23, 42], 3), lambda a, b, n: n > 0, "f([1], [1], 1)"),
    ],
)
def test_shrinking_reaches_the_simplest_input(start, shows, simplest):
    case = Case(Arguments(start))
    maker = ArgumentsMaker([case], PROGRAMS, PROGRAMS, "f", 0, run=None)
    shrunk = shrink(case, maker, lambda options: [shows(*it.call.args) for it in options])
    assert shrunk.call_text("f") == simplest
