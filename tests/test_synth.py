"""`synth`, through the command."""

import json

import pytest
from conftest import SAMPLES

FOUND = "no_counterexample_in_domain"
LINE = "return x * ?? + ??"
QUADRATIC = "def f(x, y):\n    return ?? * x * x + ?? * x * y + ?? * y * y + ?? * x + ?? * y + ??\n"
CLAIM = "(= result (+ (* 3 x) 1))"


def source(text):
    return text if "def " in text else f"def f(x):\n    {text}\n"


def words(space, sketch, oracle, domain="x=-10..10"):
    """The oracle is a reference's source, or a table's rows."""
    space.write("sketch.py", source(sketch))
    if isinstance(oracle, str):
        named = ("--reference", space.write("reference.py", source(oracle)).name)
    else:
        named = ("--inputs", space.write("table.json", json.dumps(oracle)).name)
    return ("synth", "sketch.py", *named, *(f"--domain={each}" for each in domain.split()))


def synth(space, sketch, oracle, *options, domain="x=-10..10", code=0):
    return space.json(*words(space, sketch, oracle, domain), *options, code=code)


def table(*pairs):
    return [{"args": [x], "expect": y} for x, y in pairs]


def test_a_line_is_found_and_the_result_says_what_it_rests_on(space):
    result = synth(space, LINE, "return 3 * x + 1", "--output", "found.py")
    assert (result["status"], result["holes"], result["smallest"]) == (FOUND, [3, 1], True)
    assert result["boundary"] == {"compared": 21, "skipped": 0, "exhaustive": True, "size": 21}
    assert result["program"] == (space.root / "found.py").read_text() == source("return x * 3 + 1")
    assert result["counterexamples"][0] == {"input": "f(0)", "expected": "1", "got": "0", "from_spec": False}
    assert len(result["trace"]) == len(result["counterexamples"]) + 1


def test_the_terminal_shows_rounds_and_program_and_claims_no_proof(space):
    folder = SAMPLES / "sketch"
    shown = space.run(
        "synth", folder / "line.py", "--inputs", folder / "table.yaml", "--domain=x=-10..10"
    ).stdout
    assert "f(1)" in shown and "    return x * 3 + 1\n" in shown and "19 skipped" in " ".join(shown.split())
    assert not any(word in shown.lower() for word in ("proof", "prove", "verified", "correct"))


def test_inputs_without_an_answer_are_skipped_and_counted(space):
    by_table = synth(space, LINE, table((0, 1), (1, 4), (99, 0)))
    assert (by_table["holes"], by_table["boundary"]["compared"], by_table["boundary"]["skipped"]) == (
        [3, 1],
        2,
        19,
    )
    by_reference = synth(space, LINE, "assert x >= 0\n    return 3 * x + 1")
    assert (by_reference["holes"], by_reference["boundary"]["skipped"]) == ([3, 1], 10)


def test_a_table_is_its_own_domain_and_may_expect_an_error(space):
    rows = [{"args": [4], "raises": "ArithmeticError"}, {"kwargs": {"x": 5}, "expect": 12}]
    assert synth(space, "return ?? // (x - ??)", rows, domain="")["holes"] == [12, 4]


def test_a_huge_domain_is_drawn_from_and_keeps_the_tables_rows(space):
    result = synth(space, LINE, table((77, 232), (5000, 15001)), "--max-inputs=50", domain=f"x=0..{10**30}")
    assert result["holes"] == [3, 1]
    assert result["boundary"] == {"compared": 2, "skipped": 48, "exhaustive": False, "size": 10**30 + 1}


@pytest.mark.parametrize(
    ("sketch", "reference", "holes"),
    [
        ("return x * ?? + x * ?? * 3", "return 6 * x", [0, 2]),
        ("return ?? ** x if x > 0 else 0", "return (-3) ** x if x > 0 else 0", [-3]),
        ("return (x ??{<,<=} ??) == ??b", "return x > 4", ["<=", 4, False]),
        ("return x ??{*,+} 2 ??{+,*} 3", "return x + 6", ["+", "*"]),
        ('return "??" + ??{"}", "a,b", "??"}  # ??x', 'return "??a,b"', ["a,b"]),
        ("return x > ??{100, 50, 70}", "return False", [50]),
        ("return x??{and,or}5", "return x or 5", ["or"]),
        ("match x:\n        case ??: return ??\n    return 0", "return 2 * (x == -3)", [-3, 2]),
        ("return (x * ??, [??])", "return [2 * x, (5,)]", [2, 5]),
        ("return x * ?? / 10 + 0.1 + 0.2", "return x * 0.7 + 0.3", [7]),
        ("yield from (x, ??)", "return [x, 9]", [9]),
        ("K = ??\ndef f(x, by=??):\n    return x * by + K\n", "return 4 * x - 2", [-2, 4]),
        ("a = ??{[1], [2]}\n    a.append(x)\n    return a", "return [2, x]", [[2]]),
        (
            "class Solution:\n    def f(self, x):\n        return x + ??\n",
            "def g(x):\n    return x + 8\n",
            [8],
        ),
        ("return x * ??{0.0..5.0} + ??f", "return 0.3 * x - 1.25", [0.3, -1.25]),
        ("return x * ??{0..1:0.25} + ??{100..199, 7}", "return 0.75 * x + 150", [0.75, 150]),
        ("return ??{min, max}(x, ??{0, -x, x + 1} * 2)", "return max(x, 2 * x + 2)", ["max", "x + 1"]),
        ("a, b = 1, x\n    return 'aB'.??{upper, lower}() * ??{a, b}", "return 'ab' * x", ["lower", "b"]),
        ("if x < ??: raise KeyError\n    return 0", "if x < 3: raise KeyError\n    return 0", [3]),
        ("return x * 0.1 * ?? - x * 0.3 + (x == 9)", "return 1.0 * (x == 9)", [3]),
        ("print(x + ??)", "print(x - 2)", [-2]),
        (
            "seen = []\ndef f(x):\n    seen.append(x)\n    return ?? * len(seen) + ?? * x\n",
            "n = 0\ndef f(x):\n    global n\n    n += 5\n    return n - x\n",
            [5, -1],
        ),
        (
            "import random\ndef f(x):\n    return random.randrange(999) + ?? * x\n",
            "import random\ndef f(x):\n    return random.randrange(999) + 6 * x\n",
            [6],
        ),
        (
            "from types import SimpleNamespace as N\ndef f(x):\n    return N(a=x * ??)\n",
            "from types import SimpleNamespace as N\ndef f(x):\n    return N(a=x * -20)\n",
            [-20],
        ),
    ],
)
def test_the_smallest_fitting_fill_is_found(space, sketch, reference, holes):
    assert synth(space, sketch, reference)["holes"] == holes


def test_each_fill_gets_its_own_copy_of_the_arguments(space):
    lists = "x=[],[1],[3,2]"
    assert synth(space, "x.append(??)\n    return x", "return x + [7]", domain=lists)["holes"] == [7]
    assert synth(space, "x.insert(??, ??)", "x[1:1] = [-4]", domain=lists)["holes"] == [1, -4]


def test_the_sameness_options_reach_the_search(space):
    assert synth(space, "return [??, x]", "return [x, 20]", "--unordered")["holes"] == [20]
    assert synth(space, "return x * ?? / 2", "return x * 4.501", "--rtol=0.01")["holes"] == [9]


def test_a_helper_that_keeps_state_starts_afresh_for_each_fill(space):
    space.write("tally.py", "from itertools import count\nticks = count()\n")
    program = "from tally import ticks\ndef f(x):\n    return next(ticks) * {}\n"
    assert synth(space, program.format("??"), program.format(11))["holes"] == [11]


def test_a_range_may_leave_out_zero(space):
    assert synth(space, LINE, "return 105 * x + 120", "--range", "100..130")["holes"] == [105, 120]


@pytest.mark.parametrize(
    "trouble",
    [
        "raise SystemExit",
        "__import__('os')._exit(1)",
        "__import__('time').sleep(5)",
        "for _ in range(10**8): pass",
        "sum(range(10**9))",
        "bytearray(1 << 40)",
        "for _ in range(99):\n            try: sum(1 for _ in range(10**6))\n            except: pass",
    ],
)
def test_fills_that_crash_or_hang_just_do_not_fit(space, trouble):
    sketch = f"k = ??\n    if k in (2, -3):\n        {trouble}\n    return x * k"
    assert synth(space, sketch, "return 7 * x")["holes"] == [7]


def test_a_slow_fill_is_given_its_time_before_unsat(space):
    sketch = "import time\ndef f(x):\n    k = ??\n    time.sleep(0.2 * (k == 5))\n    return x * k\n"
    assert synth(space, sketch, "return 5 * x", domain="x=1..2")["holes"] == [5]
    assert (
        synth(space, sketch, "return 5 * x", "--timeout=0.05", domain="x=1..2", code=1)["status"] == "unsat"
    )


def test_a_fill_may_use_all_its_memory(space):
    hungry = "k = ??\n    {}\n    return k * len(bytes(100 << 20) * (k == 4))"
    for guard in ("pass", "try: bytes(100 << 20)\n    except MemoryError: return 0"):
        assert synth(space, hungry.format(guard), "return 400 << 20", domain="x=0..0")["holes"] == [4]


def test_unsat_comes_after_every_fill_and_writes_nothing(space):
    result = synth(space, LINE, "return x * x", "--output", "found.py", code=1)
    assert (result["status"], result["holes"], result["fills_tried"]) == ("unsat", None, 65**2)
    assert not (space.root / "found.py").exists()


def test_the_budgets_have_their_own_statuses(space):
    assert (
        synth(space, LINE, "return 3 * x + 1", "--max-iterations=1", code=1)["status"] == "budget_exhausted"
    )
    wide = "return str([??, ??, ??, ??, ??, ??, ??])"
    assert synth(space, wide, "return 'no'", "--max-time=0.5", code=1)["status"] == "timeout"
    asleep = "__import__('time').sleep(20)"
    result = synth(space, LINE, asleep, "--max-time=0.3", "--timeout=30", code=1)
    assert (result["status"], result["boundary"]["compared"]) == ("timeout", 0)


def test_a_far_threshold_takes_few_rounds(space):
    assert synth(space, "return x > ??", "return x > 700", "--range=0..999", domain="x=0..999")["holes"] == [
        700
    ]


@pytest.mark.parametrize(
    ("sketch", "reference", "hole"),
    [("x >= ??", "x >= 4999", 4999), ("x // 7 < ??", "x < 77 * 91", 1001)],
)
def test_a_threshold_that_the_draw_misses_is_found(space, sketch, reference, hole):
    result = synth(
        space, f"return {sketch}", f"return {reference}", "--range=0..10000", domain="x=0..1000000"
    )
    assert result["holes"] == [hole]


def test_a_fraction_does_not_pass_for_an_integer(space):
    domain = "x=2000000001,2000000003"
    assert synth(space, "return x ??{/,//} 2", "return x // 2", domain=domain)["holes"] == ["//"]
    assert synth(space, "return x ??{/,//} 2", table((2000000001, 1000000000)), domain="")["holes"] == ["//"]


def test_same_reaches_the_search(space):
    assert synth(space, "return ??{tuple, list}([x])", "return [x]")["holes"] == ["tuple"]
    assert synth(space, "return ??{tuple, list}([x])", "return [x]", "--same=python")["holes"] == ["list"]
    assert synth(space, "print(??)\n    return x", "print(4)\n    return x", "--same=strict")["holes"] == [4]


def test_a_range_with_decimals_makes_the_holes_floats(space):
    assert synth(space, LINE, "return 1.5 * x - 0.2", "--range=-2.0..2.0")["holes"] == [1.5, -0.2]


def test_comparing_nothing_is_inconclusive(space):
    result = synth(space, LINE, "return 1 // 0", code=1)
    assert (result["status"], result["program"], result["boundary"]["skipped"]) == ("inconclusive", None, 21)
    assert "ZeroDivisionError" in result["reason"]


def test_without_a_sandbox_it_is_refused(space):
    options = (*words(space, LINE, "return x"), "--isolation=bubblewrap")
    result = space.json(*options, env={"PATH": str(space.root)}, code=3)
    assert (result["status"], result["isolation"], result["program"]) == ("refused", None, None)


def test_the_search_itself_runs_in_the_sandbox(space):
    target = space.root / "escaped"
    sketch = f"k = ??\n    if k:\n        open({str(target)!r}, 'w')\n    return k"
    assert synth(space, sketch, "return 5", code=1)["status"] == "unsat"
    assert not target.exists()


def test_z3_solves_six_holes(space):
    reference = "def f(x, y):\n    return 17*x*x - 23*x*y + 29*y*y - 31*x + 11*y - 19\n"
    result = synth(space, QUADRATIC, reference, domain="x=-5..5 y=-5..5")
    assert (result["holes"], result["trace"][-1]["engine"]) == ([17, -23, 29, -31, 11, -19], "z3")


@pytest.mark.parametrize(
    ("sketch", "reference"),
    [
        ("return x // ?? + x % ??", "return x // -3 + x % -4"),
        ("return x * ?? ??{+,-} x * ?? if ??b else 0", "return 5 * x"),
        (LINE, "return x * x"),
        ("if x < ??: raise KeyError\n    return ??{x, -x}", "if x < 3: raise KeyError\n    return -x"),
    ],
)
def test_both_engines_give_one_answer(space, sketch, reference):
    first, second = (synth(space, sketch, reference, f"--engine={e}", code=None) for e in ("z3", "enumerate"))
    assert (first["status"], first["holes"]) == (second["status"], second["holes"])


def test_what_z3_cannot_take_is_said_and_enumerated(space):
    options = words(space, "return (x ^ ??) + ?? + ?? + ??", "return (x ^ 1) + 2")
    done = space.run(*options)
    assert "line 2" in done.stderr and "Enumerating instead" in done.stderr
    assert space.json(*options, "--engine=z3", code=1)["status"] == "inconclusive"


def test_a_spec_finds_the_input_that_a_draw_misses(space):
    sketch, reference = "return ?? if x * 2 == 246912 else x", "return 9 if x * 2 == 246912 else x"
    result = synth(
        space, sketch, reference, "--spec=(= result (ite (= x 123456) 9 x))", domain="x=0..999999999"
    )
    assert (result["holes"], result["spec"]["verdict"], result["boundary"]["compared"]) == (
        [9],
        "holds",
        2001,
    )
    assert result["counterexamples"] == [
        {"input": "f(123456)", "expected": "9", "got": "0", "from_spec": True}
    ]


def test_a_wrong_spec_is_reported_and_never_fed_back(space):
    result = synth(space, LINE, "return 3 * x + 2", "--spec", CLAIM)
    assert (result["holes"], result["spec"]["verdict"]) == ([3, 2], "oracle_breaks_it")
    assert not any(each["from_spec"] for each in result["counterexamples"])


def test_a_spec_that_is_not_settled_is_inconclusive(space):
    unanswered = synth(space, LINE, table((0, 1)), "--spec", CLAIM, code=1)
    assert (unanswered["status"], unanswered["spec"]["verdict"]) == ("inconclusive", "unconfirmed")
    untranslatable = synth(space, "return int(str(x)) * ?? + ??", "return 3 * x + 1", "--spec", CLAIM, code=1)
    assert untranslatable["status"] == "inconclusive" and "str(x)" in untranslatable["reason"]


def test_a_spec_may_be_about_a_boolean(space):
    assert (
        synth(space, "return x > ??", "return x > 2", "--spec=(= result (> x 2))")["spec"]["verdict"]
        == "holds"
    )


@pytest.mark.parametrize(
    ("sketch", "options", "message"),
    [
        ("y = 1\n    return ??{1, 2", (), "sketch.py:3: this ??{ is never closed"),
        ("return ??{}", (), "sketch.py:2: an option is missing"),
        ("return ??{1, <}", (), "sketch.py:2: < is not a literal"),
        ("return ??{5..1}", (), "from low to high"),
        ("return ??{0..1:0.000001}", (), "1,000,001 values"),
        ("return ??c", (), "sketch.py:2: ??c is not a hole"),
        ("return 1??", (), "sketch.py:2: a hole stands for a whole value"),
        ("y = ??{1,\n2}\n    return (y +", (), "sketch.py:4: with its holes filled"),
        ("return '??'", (), "has no holes"),
        (LINE, ("--range=5..1",), "--range 5..1"),
        (LINE, ("--max-time=nan",), "--max-time"),
        (LINE, ("--output=sketch.py",), "also an input"),
        (LINE, ("--spec=(= result y)",), "unknown constant y"),
        (LINE, ("--spec=true) (echo x",), "one SMT-LIB term"),
        ("def f(x, y):\n    return ??\n", (), "'y' has no domain"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(space, sketch, options, message):
    assert message in space.run(*words(space, sketch, "return x"), *options, code=2).stderr


def test_a_reference_that_does_not_load_is_the_users_error(space):
    assert "reference.py" in space.run(*words(space, LINE, "import absent\ndef f(x): pass\n"), code=2).stderr


def test_the_written_program_keeps_its_declared_encoding(space):
    options = words(space, LINE, table((0, "éé")), "")
    space.write("sketch.py", "# coding: latin-1\r\ndef f(x):\r\n    return 'é' * ??\r\n".encode("latin-1"))
    space.run(*options, "--output=found.py")
    assert (space.root / "found.py").read_bytes().endswith("'é' * 2\n".encode("latin-1"))
