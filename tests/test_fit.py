"""`fit`, through the command; and each family's recovery from seeded data."""

import json
import math
import random

import pytest
from conftest import SAMPLES

from behavsel_cli.errors import UsageError
from behavsel_cli.features.fit.freezing import freeze_curve
from behavsel_cli.features.fit.records import Family
from behavsel_cli.features.fit.spreadsheets import read_sheet
from behavsel_cli.model.sameness import Sameness

TRAIN, HOLDOUT = range(1, 13), (1.5, 6.5, 14)


def words(space, family, curve, train=TRAIN, holdout=HOLDOUT):
    for name, inputs in (("train", train), ("holdout", holdout)):
        rows = [list(x) if isinstance(x, tuple) else [x] for x in inputs]
        space.write(f"{name}.json", json.dumps([{"args": row, "expect": curve(*row)} for row in rows]))
    return ("fit", family, "--train=train.json", "--holdout=holdout.json")


@pytest.mark.parametrize(
    ("family", "curve", "coefficients"),
    [
        ("linear", lambda x: 3 * x - 3, {"a": 3, "b": -3}),
        ("polynomial", lambda x: 0.5 * x * x - 2, {"a": 0.5, "b": 0, "c": -2}),
        ("power", lambda x: 2 * x**1.5, {"a": 2, "b": 1.5}),
        ("clamp", lambda x: min(max(x, 3), 9), {"low": 3, "high": 9}),
        ("rational", lambda x: (2 * x + 1) / (x + 3), {"a": 2, "b": 1, "c": 1, "d": 3}),
        ("piecewise_linear", lambda x: abs(x - 4.5), {"x0": 4.5, "y0": 0, "left": -1, "right": 1}),
        ("exponential", lambda x: 3 * math.exp(-0.5 * x) + 1, {"a": 3, "b": -0.5, "c": 1}),
        ("log", lambda x: 2 * math.log(x), {"a": 2, "b": 0}),
        ("scaled_sigmoid", lambda x: 5 / (1 + math.exp(6 - x)), {"a": 5, "k": 1, "x0": 6}),
    ],
)
def test_each_family_is_recovered(space, family, curve, coefficients):
    result = space.json(*words(space, family, curve))
    assert (result["status"], result["family"], result["coefficients"]) == ("passed", family, coefficients)
    assert result["holdout"]["passed"] and not result["control"]["passed"]


def test_affine_vec_takes_a_list_or_several_arguments_and_may_give_a_list(space):
    train, holdout = [[0, 0], [1, 0], [0, 1], [2, 5]], [[7, 3], [-1, 2]]
    packed = space.json(*words(space, "affine_vec", lambda v: 2 * v[0] - v[1] + 4, train, holdout))
    assert packed["coefficients"] == {"w0": 2, "w1": -1, "b": 4}
    spread = space.json(
        *words(space, "affine_vec", lambda a, b: [b, a + 1], map(tuple, train), map(tuple, holdout))
    )
    assert list(spread["coefficients"].values()) == [0, 1, 0, 1, 0, 1]


def test_the_written_program_is_plain_python(space):
    files = (f"--{name}={SAMPLES / 'fit' / name}.yaml" for name in ("train", "holdout"))
    shown = space.run("fit", "power", *files, "--entry=period", "--output=period.py").stdout
    program, names = (space.root / "period.py").read_text(), {}
    exec(program, names)
    assert names["period"](49) == 686 and shown.startswith(program)


def test_a_miss_on_the_holdout_exits_1_and_writes_nothing(space):
    result = space.json(*words(space, "linear", lambda x: min(x, 12)), "--output=f.py", code=1)
    assert (result["status"], result["train"]["passed"]) == ("missed", True)
    assert result["holdout"]["misses"] == [{"input": "f(14)", "expected": "12", "got": "14.0"}]
    assert not (space.root / "f.py").exists()


@pytest.mark.parametrize("family", ["exponential", "clamp", "scaled_sigmoid", "rational", "power", "log"])
def test_the_wrong_family_is_a_miss(space, family):
    options = words(space, family, lambda x: math.sin(x) * x, range(-6, 7))
    assert space.json(*options, code=1)["status"] == "missed"


def test_the_degree_can_be_fixed(space):
    assert space.json(*words(space, "polynomial", lambda x: x**3), "--degree=2", code=1)["status"] == "missed"


def test_noisy_data_needs_a_tolerance_that_the_mean_does_not_meet(space):
    options = words(space, "linear", lambda x: 2 * x + 0.01 * math.sin(9 * x))
    assert space.json(*options, code=1)["status"] == "missed"
    assert space.json(*options, "--atol=0.05")["status"] == "passed"
    assert space.json(*options, "--atol=100", code=1)["status"] == "inconclusive"


@pytest.mark.parametrize(
    ("family", "curve", "train", "holdout", "message"),
    [
        ("linear", abs, [1, 2, 3], [4, 2.0], "is in both files"),
        ("linear", abs, [1, 1], [4], "too few cases"),
        ("linear", abs, [1, 2], [], "too few cases"),
        ("linear", str, [1, 2], [3], "'1' is not a finite number"),
        ("linear", max, [(1, 2)], [(3, 4)], "use affine_vec"),
        ("clamp", lambda x: max(x, 3), TRAIN, HOLDOUT, "past the upper bound"),
        ("piecewise_linear", lambda x: 2 * x, TRAIN, HOLDOUT, "one straight line"),
        ("piecewise_linear", lambda x: max(x, 11.5), TRAIN, HOLDOUT, "two inputs on each side"),
        ("rational", lambda x: 4, TRAIN, HOLDOUT, "all the same"),
        ("affine_vec", sum, [[1, 2], [2, 4], [3, 6], [4, 8]], [[1, 1]], "follows from the others"),
        ("affine_vec", sum, [[1, 2], [2, 1], [3, 6]], [[1]], "another shape"),
    ],
)
def test_unusable_cases_are_refused(space, family, curve, train, holdout, message):
    assert message in space.run(*words(space, family, curve, train, holdout), code=2).stderr


def test_rmse_and_r2_are_given_for_both_sets(space):
    space.write("train.csv", "x,y\n0,0\n1,2\n2,1\n")  # The best line is 0.5 * x + 0.5.
    space.write("holdout.csv", "y,x\n3,3\n1,5\n")
    result = space.json("fit", "linear", "--train=train.csv", "--holdout=holdout.csv", code=1)
    figures = [result[name][figure] for name in ("train", "holdout") for figure in ("rmse", "r2")]
    assert figures == pytest.approx([0.5**0.5, 0.25, 2.5**0.5, -1.5])


@pytest.mark.parametrize(
    "text",
    [
        "1,-0.5\n2,1234.5",
        "\ufeffsep=;\r\nGröße;Preis;\r\n1;-0,5;\r\n;;\r\n2;1.234,50 €;\r\n",
        'Prices, by size\n\nname,size,price\na,1,($0.50)\nb,2,"$1,234.50"\nTotal,3,1234\nSource: us\n',
        "\texpect\tsize\n0\t\u22125E-1\t100%\n1\t1\xa0234.5\t200%\n",
    ],
)
def test_csv_is_read_as_spreadsheets_save_it(space, text):
    assert [row for _, row in read_sheet(space.write("a.csv", text.encode())).rows] == [
        [1, -0.5],
        [2, 1234.5],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n1;1.234\n", "a.csv:2: 1.234 could be 1234 or 1.234"),
        ("x,y\n1,2\n2,#N/A\n", "a.csv:3: '#N/A' is not a number"),
        ("x,y\n1,2\n2,\n", "a.csv:3: a cell is empty"),
        ("x\n1\n", "too few columns"),
    ],
)
def test_csv_that_is_unclear_is_refused_with_its_line(space, text, message):
    with pytest.raises(UsageError, match=message):
        read_sheet(space.write("a.csv", text))


def test_any_numbers_come_back_from_csv(space):
    rng = random.Random(0)
    for delimiter, mark in (",.", ";,", "\t.", "\t,") * 10:
        rows = [[rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20) for _ in range(3)] for _ in range(4)]
        text = "\n".join(delimiter.join(repr(it).replace(".", mark) for it in row) for row in rows)
        assert [row for _, row in read_sheet(space.write("a.csv", text)).rows] == rows


def test_a_name_cannot_carry_code(space):
    assert "can't be named" in space.run(*words(space, "linear", abs), "--entry=f(): pass #", code=2).stderr


def test_without_a_sandbox_it_is_refused(space):
    options = (*words(space, "linear", abs), "--isolation=bubblewrap")
    assert space.json(*options, env={"PATH": str(space.root)}, code=3)["status"] == "refused"


# From a size, a rate, a place among the inputs and an offset.
CURVES = {
    Family.POLYNOMIAL: lambda x, a, k, at, c: a * x**3 + k * x * x + at * x + c,
    Family.POWER: lambda x, a, k, at, c: a * x ** (2 * k) + c,
    Family.CLAMP: lambda x, a, k, at, c: a * min(max(x, at - 1.5), at + 1.5) + c,
    Family.RATIONAL: lambda x, a, k, at, c: (a * x + c) / (k * x + at),
    Family.PIECEWISE_LINEAR: lambda x, a, k, at, c: c + (a if x < at else k) * (x - at),
    Family.EXPONENTIAL: lambda x, a, k, at, c: a * math.exp(k * x) + c,
    Family.LOG: lambda x, a, k, at, c: a * math.log(x + at) + c,
    Family.SCALED_SIGMOID: lambda x, a, k, at, c: a / (1 + math.exp(-k * (x - at))) + c,
}


def recovers(family, seed):
    rng = random.Random(seed)
    size, rate = (rng.choice((1, -1)) * value for value in (10 ** rng.uniform(-1, 3), rng.uniform(0.2, 2)))
    coefficients = (size, rate, rng.uniform(3, 7), rng.choice((0, rng.uniform(-20, 20))))
    stretch = rng.choice((1, 1e-3, 1e4))
    pairs = [
        (x * stretch, CURVES[family](x, *coefficients)) for x in (rng.uniform(0.1, 10) for _ in range(60))
    ]
    names = {}
    exec(freeze_curve(family, None, pairs[:50], "f", Sameness(atol=1e-12), "train").program, names)
    return all(math.isclose(names["f"](x), y, rel_tol=1e-9, abs_tol=1e-12) for x, y in pairs)


@pytest.mark.parametrize("family", CURVES)
def test_random_members_of_a_family_are_recovered(family):
    assert [seed for seed in range(8) if not recovers(family, seed)] == []
