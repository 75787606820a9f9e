"""Whatever the seeds, generating and shrinking give inputs that can be sent to a program and saved."""

import marshal
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from behavsel_cli.inputs.making.arguments.maker import ArgumentsMaker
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


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(calls, min_size=1, max_size=3))
def test_any_seeds_give_new_distinct_inputs_and_stay_as_they_were(seeds):
    before = [seed.identity for seed in seeds]
    maker = ArgumentsMaker(seeds, PROGRAMS, PROGRAMS, "f", 0, run=None)
    made = maker.make(25)
    assert len({item.identity for item in made} - set(before)) == len(made)
    for item in [*seeds, *made[:3]]:
        for option in [item, *islice(maker.simpler(item), 60)]:
            assert marshal.dumps((option.call.args, option.call.kwargs), 2)
            assert maker.complexity(option) == maker.complexity(option)
    assert [seed.identity for seed in seeds] == before
