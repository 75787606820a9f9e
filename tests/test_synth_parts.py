"""Seeded property tests: the order of fills, the sieve's judgement, the reader and the translation."""

import math
import random
from collections import Counter, deque
from fractions import Fraction
from itertools import islice, product

import pytest
import z3

from behavsel_cli.behaviour.sameness import same_values
from behavsel_cli.child.encoding.encode import encode
from behavsel_cli.child.sifting.fill_order import FillOrder
from behavsel_cli.child.sifting.mismatch import Mismatch
from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.ranges import parse_range
from behavsel_cli.features.synth.sifting import plain_expectation
from behavsel_cli.features.synth.sketch import parse_sketch
from behavsel_cli.features.synth.terms import UntranslatableError, as_int, known
from behavsel_cli.features.synth.translate import translate
from behavsel_cli.model.sameness import Same, Sameness
from behavsel_cli.sandbox.decode import decode


def fills_from(order, start):
    return ((variant, fill) for variant, fills in order.runs(start) for fill in fills)


def test_every_fill_comes_once_smallest_first_from_any_start():
    rng = random.Random(0)
    for _ in range(150):
        low = rng.randint(-4, 3)
        high, integers, variants = low + rng.randint(0, 5), rng.randint(0, 4), rng.randint(1, 2)
        pools = [range(rng.randint(1, 3)) for _ in range(rng.randint(0, 2))]
        everything = product(range(variants), product(product(range(low, high + 1), repeat=integers), *pools))
        expected = sorted(
            everything,
            key=lambda each: (
                sum(map(abs, each[1][0])),
                each[0],
                [(abs(v), v < 0) for v in each[1][0]],
                each[1][1:],
            ),
        )
        order = FillOrder(low, high, integers, variants, pools)
        for start in (0, *(rng.randrange(len(expected)) for _ in range(3))):
            assert list(fills_from(order, start)) == expected[start:]


def test_a_far_position_is_reached_without_counting_up_to_it():
    order = FillOrder(-32, 32, 9, 1, [])
    assert list(islice(fills_from(order, 65**9 - 1), 2)) == [(0, ((-32,) * 9,))]


def random_value(rng, depth=2):
    scalars = [
        0,
        1,
        True,
        1.0,
        1 + 1e-12,
        1e-13,
        1.1,
        math.nan,
        "1",
        b"1",
        None,
        Fraction(11, 10),
        10**400,
        1 + 0j,
    ]
    if not depth or rng.random() < 0.4:
        return rng.choice(scalars)
    kind = rng.choice([list, tuple, deque, set, frozenset, Counter, dict])
    size = rng.randint(0, 2)
    if kind is dict:
        return {rng.choice(scalars): random_value(rng, depth - 1) for _ in range(size)}
    return kind(random_value(rng, depth - 1 if kind in (list, tuple, deque) else 0) for _ in range(size))


@pytest.mark.parametrize(
    "sameness", [Sameness(), Sameness(rtol=0.2, unordered=True, stated=True), Sameness(same=Same.PYTHON)]
)
def test_the_sieve_drops_most_wrong_results_and_never_a_right_one(sameness):
    rng = random.Random(1)
    values = [random_value(rng) for _ in range(250)]
    received = [decode(encode(value).encode()).value for value in values]
    mismatch, wrong, dropped = Mismatch(sameness.rtol, sameness.atol), 0, 0
    for (got, as_received), expected in product(zip(values, received, strict=True), received):
        right = same_values(as_received, expected, sameness, written=True)
        drops = mismatch(got, plain_expectation(expected), sameness.unordered)
        assert not (right and drops), (got, expected)
        wrong, dropped = wrong + (not right), dropped + drops
    assert dropped > 0.7 * wrong


def test_any_text_is_a_sketch_that_compiles_or_a_usage_error():
    rng = random.Random(2)
    pieces = [
        "??",
        "??b",
        "??{0..",
        "??{",
        "}",
        ",",
        "<",
        "+",
        "1",
        "x",
        "'",
        '"',
        "#",
        " ",
        "(",
        ")",
        "\n",
        "\\",
        "?",
        "\0",
    ]
    accepted = 0
    for _ in range(5000):
        try:
            sketch = parse_sketch(
                "y = " + "".join(rng.choices(pieces, k=rng.randint(1, 6))), "s.py", parse_range("-2..2")
            )
        except UsageError as error:
            assert str(error).startswith("s.py:")
        else:
            accepted += 1
            assert len(sketch.parts) == len(sketch.holes) + 1
    assert accepted > 50


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "x", "y", "0", "2", "(-3)", "True"])
    forms = [f"({{}} {op} {{}})" for op in ("+", "-", "*", "//", "%", "//", "%", "<", "==", "and", "or")]
    forms += ["({} if {} else {})", "({} < {} <= {})", "(not {})", "(~int({}))", "abs({})", "min({}, {})"]
    forms += ["max({}, {}, {})", "({} ** 2)", "({} >> 1)", "({} << 2)", "({} in (1, {}))", "g({})"]
    return rng.choice(forms).format(*(random_expression(rng, rng.randrange(depth)) for _ in range(3)))


PROGRAM = """
def g(a, by=2):
    if a > 1:
        return 6 // (a - 3)
    return a * by
def f(x, y):
    if {}:
        x, y = y, {}
        if {}:
            return {}
    elif {}:
        raise ValueError
    for i in range(2):
        y -= {} + i
    return {}
"""


def test_the_translation_means_what_python_means():
    rng = random.Random(3)
    variables = z3.Ints("x y")
    for _ in range(60):
        program = PROGRAM.format(*(random_expression(rng, 3) for _ in range(7)))
        names = {}
        exec(program, names)
        terms = translate(program, "f", variables, {}, {})
        for args in product((-5, 0, 3), (-2, 0, 1, 4)):
            pairs = list(zip(variables, map(z3.IntVal, args), strict=True))
            result, returns = (known(as_int(z3.substitute(term, *pairs))) for term in terms)
            try:
                assert (names["f"](*args), True) == (result, returns), (program, args)
            except (ZeroDivisionError, ValueError):
                assert returns == 0, (program, args)


def test_a_long_loop_is_translated_and_a_deep_expression_is_refused():
    loop = "def f(x):\n    for i in range(600): x += i\n    return x * 2"
    assert known(translate(loop, "f", [z3.IntVal(1)], {}, {})[0]) == 2 * (1 + sum(range(600)))
    with pytest.raises(UntranslatableError, match="nested"):
        translate("def f(x): return x" + " + x" * 600, "f", [z3.Int("x")], {}, {})


@pytest.mark.parametrize(
    "body",
    [
        "return x / 2",
        "return x & 3",
        "for _ in range(12): x *= x\n    return x",
        "return 2 ** x",
        "return x * 1.5",
        "while x: x -= 1",
        "if x: y = 1\n    return y",
        "abs = 3\n    return abs(x)",
        "return f(x - 1) if x else 0",
        "return 1\n    yield",
    ],
)
def test_what_has_no_exact_translation_is_refused(body):
    with pytest.raises(UntranslatableError, match="line"):
        translate(f"y = 5\ndef f(x):\n    {body}\n", "f", [z3.Int("x")], {}, {})
