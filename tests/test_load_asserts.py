"""Examples and guesses are read from ordinary asserts and test files."""

from contextlib import suppress
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_load_inputs import literals, seeded

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.asserts import asserts_from_lines, called_names, merge_inputs, read_asserts
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import render


def claim(value=None, relation=Relation.EQUALS, strict=True, **details):
    return Expectation(relation, value, strict=strict, **details)


def examples(text):
    return read_asserts(dedent(text), "tests.py", "f", trusted=True).inputs


RAISES = claim("KeyError", Relation.RAISES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("assert f(1) == (2,), 'message'", claim((2,))),
        ("assert -2 == f(1)", claim(-2)),
        ("f(1) == 2", claim(2)),
        ("assert f(1) != 2", claim(2, negated=True)),
        ("assert f(1)", claim(None, Relation.TRUTHY)),
        ("assert not f(1)", claim(None, Relation.TRUTHY, negated=True)),
        ("assert f(1) is None", claim(None, Relation.IS)),
        ("assert f(1) is not True", claim(True, Relation.IS, negated=True)),
        ("assert set(f(1)) == set([2, 3])", claim({2, 3}, through=("set",))),
        ("assert len(set(f(1))) == 2", claim(2, through=("set", "len"))),
        ("assert abs(f(1) - 2) < 1e-3", claim(2, tolerance=Sameness(0, 1e-3))),
        ("assert round(f(1), 1) == 2.5", claim(2.5, tolerance=Sameness(0, 0.05))),
        ("assert math.isclose(f(1), 2, rel_tol=0.1)", claim(2, strict=False, tolerance=Sameness(0.1, 0))),
        ("assert np.allclose(f(1), [2])", claim([2], strict=False, tolerance=Sameness(1e-5, 1e-8))),
        ("assert f(1) == pytest.approx(2)", claim(2, strict=False, tolerance=Sameness(1e-6, 1e-12))),
        ("assert approx(2, abs=0.1) == f(1)", claim(2, strict=False, tolerance=Sameness(0, 0.1))),
        ("with pytest.raises(KeyError):\n    f(1)", RAISES),
        ("try:\n    f(1)\n    assert False\nexcept KeyError:\n    pass", RAISES),
        ("self.assertRaises(KeyError, f, 1)", RAISES),
        ("self.assertEqual(f(1), 2, msg='m')", claim(2)),
        ("self.assertFalse(f(1))", claim(None, Relation.TRUTHY, negated=True)),
        ("self.assertIsNone(f(1))", claim(None, Relation.IS)),
        ("self.assertCountEqual(f(1), [3, 2])", claim([2, 3], through=("sorted",))),
        ("self.assertAlmostEqual(f(1), 2, 1)", claim(2, tolerance=Sameness(0, 0.05))),
        ("def check(candidate):\n    assert True\n    assert candidate(1) == 2", claim(2)),
        ("assert Solution().f(1) == 2", claim(2)),
        ("assert asyncio.run(f(1)) == 2", claim(2)),
        ("from solution import f as g\nassert g(1) == 2", claim(2)),
        ("x, wanted = 1, [2]\nresult = f(x)\nprint(result)\nassert result == wanted", claim([2])),
        ("def f(x):\n    assert x > 0\nassert f(1) == 2", claim(2)),
    ],
)
def test_each_form_of_assert(text, expected):
    (only,) = examples(text)
    assert (only.call.args, only.examples, only.doubtful) == ((1,), (expected,), False)


def test_loops_and_parameters_give_an_input_each():
    found = examples("""
        CASES = [(1, 2), (3, 4)]

        @pytest.mark.parametrize("x, y", CASES)
        def test_cases(x, y):
            assert f(x) == y

        @pytest.mark.skip
        def test_later():
            assert f(0) == 0

        if __name__ == "__main__":
            for n in range(5, 7):
                assert f(n) == n + 1 and f(-n)
    """)
    assert [(given.call.args[0], given.examples[0].value) for given in found] == [
        (1, 2), (3, 4), (5, 6), (-5, None), (6, 7), (-6, None),
    ]  # fmt: skip
    assert found[0].place == "tests.py:6"


@pytest.mark.parametrize(
    "text",
    [
        "assert f(1) > 2",
        "assert f(1) == f(2)",
        "assert f(1)[0] == 2",
        "assert f(1) is 2",
        "assert (f(1) == 2, 'always true')",
        "assert g(1) == 2",
        "assert f(unknown) == 2",
        "assert f(1) ==",
        "assert Solution(3).f(1) == 2",
        "self.assertIn(f(1), [2])",
        "if flag: assert f(1) == 2",
        "x = [1]; x.append(2); assert f(x) == 2",
        "x = [2, 1]; f(x); assert x == [1, 2]",
        "x = [2, 1]; r = f(x); assert f(x.pop()) == r",
        "for n in range(10**6): assert f(n) == n",
    ],
)
def test_what_is_not_understood_is_an_error_in_examples_and_skipped_in_guesses(text):
    text = f"assert f(0) == 0\n{text}\nassert f(9) == 9\n"
    with pytest.raises(UsageError, match=r"tests\.py:2: "):
        examples(text)
    guessed = read_asserts(text, "guesses", "f", trusted=False)
    assert ([given.call.args for given in guessed.inputs], guessed.skipped) == ([(0,), (9,)], 1)


def test_examples_without_an_assert_are_an_error_unless_empty():
    assert examples("# none yet\n") == []
    with pytest.raises(UsageError, match="no example"):
        examples("- [1, 2]\n")


def test_guesses_survive_prose_and_a_line_cut_short():
    text = "It's:\n```python\ndef t():\n  assert f([1,\n    2]) == 3\n  assert f([\n  assert f(4)\n```"
    guessed = read_asserts(text, "g", "f", trusted=False)
    assert [(given.place, given.doubtful) for given in guessed.inputs] == [("g:4", True), ("g:7", True)]
    assert guessed.skipped == 1


def test_a_batch_tasks_asserts_are_numbered():
    with pytest.raises(UsageError, match="task, example 3: "):
        asserts_from_lines(["import math", "assert f(1) == 1", "assert f("], "task", "f", trusted=True)


def test_called_names_leave_out_comments_and_the_files_own_functions():
    assert called_names("def check(c):\n  assert add('g(1)') # h(2)\ncheck(add)") == {"add"}


def test_merging_keeps_given_inputs_and_gathers_claims():
    given = [Case(Arguments((1,))), Case(Arguments((1,)))]
    guesses = read_asserts(
        "assert f(1) == 5\nassert f(2) == 5\nassert f(1.0)", "g", "f", trusted=False
    ).inputs
    merged = merge_inputs(given, guesses, examples("assert f(2) == 3"))
    assert [(m.identity, len(m.examples), len(m.guesses), m.doubtful) for m in merged] == [
        ("f(1)", 0, 1, False),
        ("f(1)", 0, 0, False),
        ("f(2)", 1, 1, False),
        ("f(1.0)", 0, 1, True),
    ]


def test_a_test_file_filters_the_candidates_and_is_never_run(space):
    folder = space.candidates("def f(x):\n    return [x]", "def f(x):\n    return (x,)")
    space.write("test_f.py", "open('ran', 'w')\ndef test_f():\n    assert f(1) == (1,)\n")
    space.write("guesses.txt", "assert f(1, 2) == 3\nassert f(2) > 1\nassert f(3) == (3,)\n")
    done = space.run("select", folder, "--examples", "test_f.py", "--guesses", "guesses.txt", "--budget", 2)
    assert done.stdout == "1\n"
    assert "2 guesses" in done.stderr
    assert not (space.root / "ran").exists()


@seeded
@given(st.lists(literals, max_size=3), literals, st.booleans())
def test_any_literal_assert_reads_back(args, answer, value_first):
    call = Case(Arguments(tuple(args))).identity
    sides = [render(answer), call] if value_first else [call, render(answer)]
    (only,) = read_asserts("assert " + " == ".join(sides), "t", "f", trusted=True).inputs
    assert (only.identity, render(only.examples[0].value)) == (call, render(answer))


FORMS = (
    "f({}) ({})==({}) ({})!=({}) [{},{}] {{{}:{}}} ({})*({}) ({})**({}) -({}) set({}) round({},{}) approx({})"
)
expressions = st.recursive(
    st.sampled_from(["f(1)", "x", "1", "-1", "1e308", "'a'", "None", "[]", "range(3)", "10**400"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS.split()), inner, inner),
    max_leaves=8,
)
STATEMENTS = ["assert {}", "x = {}", "for x in {}: assert {}", "self.assertAlmostEqual({}, {})", "assert ({}"]


@settings(seeded, max_examples=150)
@given(st.lists(st.builds(str.format, st.sampled_from(STATEMENTS), expressions, expressions), max_size=3))
def test_any_statements_are_read_or_refused(lines):
    read_asserts("\n".join(lines), "t", "f", trusted=False)
    with suppress(UsageError):
        examples("\n".join(lines))
