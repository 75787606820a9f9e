"""`diff` judges as a Python test would, and no shortcut changes its verdict."""

from textwrap import dedent

import pytest
from test_diff import diff, found

from behavsel_cli.features.diff.coverage import lines_run
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.programs import Program

ITERATIVE_FIB = "def f(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a\n"
WITHDRAW = "def f(have, take):\n    if take > have:\n        raise ValueError('no')\n    return have - take\n"


SETTINGS = {"timeout": 0.4}


def rows(behavsel, reference, *sources, **options):
    return behavsel.diff(dedent(reference), list(map(dedent, sources)), **options).to_dict()["candidates"]


def pausing(condition, seconds, result):
    return f"import time\ndef f(n):\n    time.sleep({seconds} if {condition} else 0)\n    return {result}\n"


def test_slow_calls_are_waited_for(space):
    late_fault = pausing("n > 2", 0.04, "n + (n >= 11)")
    slow_then_endless = pausing("n in (5, 9)", "0.08 if n == 5 else 99", "n")
    options = ("--domain", "n=0..12", "--timeout", 0.3)
    document = diff(space, "def f(n): return n", late_fault, slow_then_endless, options=options)
    assert found(document) == [("f(11)", "11", "12"), ("f(9)", "9", "error:Timeout")]
    assert [it["kind"] for it in document["candidates"]] == ["value", "time"]


@pytest.mark.parametrize("options", [{"domain": ["n=0..9"]}, {"inputs": [(1,)], "extra": 40}])
def test_a_slow_reference_is_waited_for(behavsel, options):
    [row] = rows(behavsel, pausing("n == 7", 0.1, "n"), "def f(n): return n + (n == 7)", **options)
    assert row["input"] == "f(7)"


def test_a_domain_on_which_the_reference_hangs_is_not_covered(behavsel):
    result = behavsel.diff(pausing("n == 2", 99, "n"), "def f(n): return n", domain=["n=0..3"])
    assert result.to_dict()["boundary"] == {"compared": 3, "skipped": 1, "exhaustive": False}


def test_a_slower_way_to_the_same_result_is_no_difference(behavsel):
    looping = "def f(n): return sum(range(n + 1))"
    recursive = "def f(n): return n + f(n - 1) if n > 0 else 0"
    reference = "def f(n):\n    assert n >= 0\n    return n * (n + 1) // 2"
    verdicts = [it["verdict"] for it in rows(behavsel, reference, looping, recursive, inputs=[(4,)])]
    assert verdicts == ["no_difference_found"] * 2


def test_the_references_own_raise_is_behaviour(space):
    unchecked, other_error = "def f(have, take): return have - take", WITHDRAW.replace("Value", "Key")
    document = diff(space, WITHDRAW, unchecked, other_error, WITHDRAW + "pass", inputs="[[9, 4]]")
    assert [(it["expected"], it["kind"]) for it in document["candidates"]] == [
        ("error:ValueError", "error"),
        ("error:ValueError", "error"),
        (None, None),
    ]
    assert "reference: ValueError: no" in space.run("diff", "truth/right.py", "cands", code=1).stdout
    space.run("diff", "truth/right.py", "cands", "--same", "loose")


def test_a_probe_on_which_the_reference_raises_is_compared(space):
    space.write("driver.py", "def probe_overdraft(c):\n    return c.f(1, 5)\n")
    document = diff(space, WITHDRAW, WITHDRAW, "def f(a, b): return a - b", options=("--driver", "driver.py"))
    assert found(document) == ["no_difference_found", ("probe_overdraft", "error:ValueError", "-4")]


def test_types_and_arguments_count(behavsel):
    sources = ["def f(xs):\n    xs.sort()\n    return xs", "def f(xs): return tuple(sorted(xs))"]
    sources += ["def f(xs): return iter(sorted(xs))"]
    reference, given = "def f(xs): return sorted(xs)", {"inputs": [([3, 1, 2],)], "extra": 20}
    differing = rows(behavsel, reference, *sources, **given)
    assert [it["kind"] for it in differing] == ["arguments", "type", "type"]
    assert "arguments become" in differing[0]["got"]
    assert [it["kind"] for it in rows(behavsel, reference, *sources, same="loose", **given)] == [None] * 3


def test_examples_hold_even_where_the_reference_agrees_or_fails(behavsel):
    reference = "def f(x): return 6 // x"
    [copy] = rows(behavsel, reference, reference, examples=["assert f(2) == 4"], extra=0)
    assert (copy["input"], copy["expected"], copy["got"]) == ("f(2)", "4", "3")
    raising = "with pytest.raises(ZeroDivisionError):\n    f(0)\n"
    guarded = rows(behavsel, reference, reference, "def f(x): return x and 6 // x", examples=raising, extra=0)
    assert [it["verdict"] for it in guarded] == ["no_difference_found", "differs"]


def test_state_does_not_hide_a_fault(behavsel):
    memo = "def f(n, memo={0: 0, 1: 1}):\n    if n > 1:\n        memo[n] = memo[n - 1] + memo[n - 2]\n    return memo[n]"
    table = "T = [0, 1]\ndef f(n):\n    if n >= len(T):\n        T.append(T[-1] + T[-2])\n    return T[n]"
    differing = rows(behavsel, ITERATIVE_FIB, memo, table, domain=["n=0..100"])
    assert [(it["input"], it["got"]) for it in differing] == [
        ("f(3)", "error:KeyError"),
        ("f(3)", "error:IndexError"),
    ]


def test_a_fault_that_needs_two_calls_is_shown_as_two(behavsel):
    growing = "def f(x, seen=[]):\n    seen.append(x)\n    return seen"
    stale = "C = {}\ndef f(x): return C.setdefault(x % 7, [x])"
    repeated = "C = set()\ndef f(x):\n    if x in C: return []\n    C.add(x)\n    return [x]"
    differing = rows(behavsel, "def f(x): return [x]", growing, stale, repeated, domain=["x=0..30"])
    assert [it["input"] for it in differing] == ["f(0); f(1)", "f(0); f(7)", "f(0); f(0)"]


@pytest.mark.parametrize(
    "source",
    [
        "N = [0]\ndef f(x):\n    N[0] += 1\n    return N[0] // x",
        "import random\ndef f(x): return random.random() / x",
    ],
)
def test_state_that_both_keep_is_no_difference(behavsel, source):
    [row] = rows(behavsel, source, source + " + 0", domain=["x=-3..3"])
    assert row["verdict"] == "no_difference_found"


MONTHS = """
    def f(seconds):
        days = seconds // 86400
        return "today" if days < 1 else f"{round(days / 30.5)} months"
"""


@pytest.mark.parametrize(
    ("reference", "old", "new", "seed", "place"),
    [
        (MONTHS, "30.5", "30", (4000,), "f(3888000)"),
        ("def f(c): return 'high' if c * 9 / 5 + 32 >= 9032 else 'low'", ">=", ">", (20,), "f(5000)"),
        ("def f(n): return n // 60 // 60 == 77 and 0", "and 0", "and 1", (9,), "f(277200)"),
        ("def f(w): return w * 8 - 1 < 40", "<", "<=", (1.5,), "f(5.125)"),
        ("def f(s): return len(s) * 3 > 200", "200", "201", ("a",), f"f({'a' * 67!r})"),
    ],
    ids=["steps", "ordering", "equality", "float", "length"],
)
def test_thresholds_behind_arithmetic_are_reached(behavsel, reference, old, new, seed, place):
    [row] = rows(behavsel, reference, reference.replace(old, new), inputs=[seed])
    assert row["input"] == place


def test_thresholds_are_reached_in_a_large_domain(behavsel):
    reference = "def f(total): return total * 3 + 1 >= 14998"
    [row] = rows(
        behavsel, reference, reference.replace(">=", ">"), domain=["total=0..1000000"], max_inputs=200
    )
    assert row["input"] == "f(4999)"


def test_optional_parameters_are_varied(behavsel):
    reference = """
        def f(text, max_length=0, word_boundary=False, *, separator="-"):
            slug = separator.join(text.lower().split())
            if max_length and len(slug) > max_length:
                slug = slug[:max_length]
                if word_boundary:
                    slug = slug.rpartition(separator)[0]
            return slug
    """
    changed = [reference.replace("rpartition", "partition"), reference.replace("separator.join", "'-'.join")]
    boundary, separator = rows(behavsel, reference, *changed, inputs=[("One two three four",)])
    assert ("max_length=" in boundary["input"], "word_boundary=True" in boundary["input"]) == (True, True)
    assert ("separator=" in separator["input"], "max_length" in separator["input"]) == (True, False)


@pytest.mark.parametrize(
    ("reference", "old", "new", "start"),
    [
        ("def f(source): return 0 if source == '' else len(source)", "0 if", "1 if", "f('')"),
        ("def f(code): return sum(c == '(' for c in code)", "sum", "any", "f('((')"),
        ("def f(v: str | bytes): return v.hex() if isinstance(v, bytes) else v", "hex", "upper", "f(b'"),
        ("def f(v: 'Path | str' = ''): return v.strip()", "strip", "lstrip", "f('a ')"),
    ],
)
def test_strings_are_tried_with_no_seed(behavsel, reference, old, new, start):
    [row] = rows(behavsel, reference, reference.replace(old, new))
    assert row["input"].startswith(start)
    assert not row["unusual"]


def test_an_input_like_the_users_is_preferred_and_others_are_marked(space):
    only_empty = "def f(xs): return max(xs) if xs else None"
    also_ordinary = "def f(xs): return xs[-1] if xs else None"
    reference = "def f(xs): return max(xs, default=0)"
    document = diff(space, reference, only_empty, also_ordinary, inputs="[[[3, 1, 7]]]")
    assert [(it["input"], it["unusual"]) for it in document["candidates"]] == [
        ("f([])", True),
        ("f([2, 1])", False),
    ]
    assert space.run("diff", "truth/right.py", "cands", code=1).stdout.count("Unusual") == 1


def test_another_type_is_tried_only_if_the_reference_provides_for_it(behavsel):
    reference = "def f(x):\n    if x is None:\n        return 0\n    return x * 2"
    forgetful, adding = "def f(x): return x * 2", "def f(x): return 0 if x is None else x * 2 + 0"
    assert [it["input"] for it in rows(behavsel, reference, forgetful, adding, inputs=[(3,)])] == [
        "f(None)",
        None,
    ]


def test_the_lines_that_calls_run_are_known(behavsel):
    program = Program("def f(x):\n    if x:\n        raise KeyError\n    return 2\n")
    with behavsel.runner() as runner:
        assert lines_run(program, [Case(Arguments((0,)))], FunctionHarness("f"), runner) == {2, 4}
        assert 3 in lines_run(program, [Case(Arguments((1,)))], FunctionHarness("f"), runner)


def test_tests_must_pass_and_their_calls_are_varied(behavsel):
    tests = "def check(candidate):\n    assert candidate([1, 0, 2]) == 2\n"
    reference = "def f(xs): return sum(x != 0 for x in xs)"
    failing, passing = "def f(xs): return len(xs)", "def f(xs): return len(set(xs) - {0})"
    differing = rows(behavsel, reference, failing, passing, reference + " + 0", tests=tests)
    assert [it["kind"] for it in differing] == ["error", "value", None]
    assert differing[1]["input"] == "f([1, 1])"


def test_a_number_that_one_seed_makes_the_length_is_varied(behavsel):
    reference, every = "def f(xs, k): return sorted(xs)[:k]", "def f(xs, k): return sorted(xs)"
    [row] = rows(behavsel, reference, every, inputs=[([3, 1, 2], 3)])
    assert (row["verdict"], row["unusual"]) == ("differs", True)


def test_a_reference_that_is_slow_to_start_needs_no_seed(behavsel):
    reference = "import time\nT = []\ndef f(n):\n    T or T.append(time.sleep(0.08))\n    return n"
    [row] = rows(behavsel, reference, "def f(n): return abs(n)", extra=60)
    assert row["input"] == "f(-1)"


@pytest.mark.parametrize(
    ("reference", "candidate", "shown"),
    [
        ("def f(n): return n % 2 == 1", "def f(n): return n % 2 != 0", None),
        ("def f(n): return n == 0", "def f(n): return not n", None),
        ("def f(n): return 0 if n is None else n", "def f(n): return n", "f(None)"),
        (
            "def f(n):\n    if n == str(n):\n        raise TypeError\n    return n",
            "def f(n): return n",
            "f('')",
        ),
    ],
)
def test_other_types_need_a_reason_in_the_reference(behavsel, reference, candidate, shown):
    [row] = rows(behavsel, reference, candidate, inputs=[(3,)])
    assert row["input"] == shown


def test_only_the_users_inputs_say_what_is_usual(behavsel):
    shows_negatives = "def f(n): return max(n, 0)\n# f(-1), f(-2), f(-3)"
    runs_out = "def f(n): return 1 + f(n - 1) if n > 0 else n"
    differing = rows(behavsel, "def f(n): return n", shows_negatives, runs_out, inputs=[(100,)])
    assert [(it["verdict"], it["unusual"]) for it in differing] == [("differs", True)] * 2


@pytest.mark.parametrize(
    ("reference", "candidate"), [("p.sort()", "p.reverse()"), ("print(p + 1)", "print(p)")]
)
def test_a_function_that_returns_nothing_needs_no_seed(behavsel, reference, candidate):
    [row] = rows(behavsel, f"def f(p): {reference}", f"def f(p): {candidate}", extra=30)
    assert row["verdict"] == "differs"


@pytest.mark.parametrize("grid", ["[[0] * n for _ in range(n)]", "dict.fromkeys(range(n), (0,) * n)"])
def test_an_input_with_a_huge_result_is_too_heavy_to_follow(behavsel, grid):
    cases = [Case(Arguments((n,))) for n in (30, 330)]
    with behavsel.runner() as runner:
        [trace] = FunctionHarness("f").trace(runner, [Program(f"def f(n): return {grid}")], cases)
    assert [outcome.kind for outcome, _ in trace] == [Kind.VALUE, Kind.UNKNOWN]
