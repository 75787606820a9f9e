"""Inputs written as Python, and arguments that are not literals."""

import collections
import datetime
import decimal
import fractions
import json
import pathlib
import random
import re
import uuid
import zoneinfo
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from behavsel_cli.child.recipes.building import Builder, DataBuilder
from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.making.arguments.maker import ArgumentsMaker
from behavsel_cli.inputs.making.objects.maker import ObjectsMaker
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.recipes import _written, as_recipes

LIBRARIES = {
    "np": np,
    "pd": pd,
    **{it.__name__: it for it in (collections, datetime, decimal, fractions, pathlib, uuid, zoneinfo)},
}
FRAME = pd.DataFrame(
    {"k": ["a", "b", None], "n": np.array([1, 2, 3], "int8"), "t": pd.date_range("2024", periods=3, tz="UTC")}
)
DATA = [
    np.arange(6, dtype="uint8").reshape(2, 3),
    np.array([1.5, np.nan, np.inf], "float32"),
    np.zeros((0, 3)),
    np.array(["a", "bc"]),
    np.array(["2024-01-05"], "datetime64[D]"),
    np.array([(1, 2.0)], [("a", "i4"), ("b", "f8")]),
    np.ma.array([1, 2], mask=[0, 1]),
    np.int16(3),
    np.bool_(True),
    FRAME,
    FRAME.set_index("t"),
    FRAME.astype({"k": "category"}).set_index(["n", "t"]),
    FRAME.groupby("k").agg({"n": ["min", "max"]}),
    FRAME.iloc[:0],
    pd.DataFrame(np.eye(2)),
    pd.Series([1, None], dtype="Int64", name="x", index=[5, 7]),
    datetime.datetime(2024, 3, 1, 2, tzinfo=datetime.UTC),
    datetime.time(1, 2, 3, 4),
    datetime.timedelta(-1, 5),
    decimal.Decimal("1.50"),
    fractions.Fraction(1, 3),
    collections.defaultdict(list, a=[1]),
    collections.Counter("aab"),
    collections.deque([1], 3),
    pathlib.PurePosixPath("a/b"),
    uuid.UUID(int=5),
    range(1, 9, 2),
    bytearray(b"a\xff"),
    {1: 2}.items(),
]


def assert_alike(copy, value):
    assert type(copy) is type(value)
    if isinstance(value, pd.DataFrame | pd.Series):
        (pd.testing.assert_frame_equal if value.ndim == 2 else pd.testing.assert_series_equal)(copy, value)
    assert repr(copy) == repr(value)


@pytest.mark.parametrize("value", DATA, ids=lambda it: type(it).__name__)
def test_data_is_rebuilt_and_shown_as_code_that_makes_it(value):
    assert_alike(DataBuilder(None, frozenset()).read(json.loads(json.dumps(_written(value, True)))), value)
    assert_alike(eval(repr(as_recipes(value)), dict(LIBRARIES)), value)


def test_random_literals_keep_their_sharing():
    rng = random.Random(0)
    for _ in range(300):
        made = [None, True, -(2**9000), 0.5, "\ud800", b"\xff", 1j, frozenset({1, "a"})]
        for _ in range(5):
            parts = rng.sample(made, rng.randrange(4))
            made.append(rng.choice((list, tuple, lambda it: dict(enumerate(it))))(parts))
        value = [*made[-5:], row := [1], row]
        copy = Builder().read(json.loads(json.dumps(_written(value, True))))
        assert copy == value and copy[-1] is copy[-2]


@pytest.mark.parametrize(
    "wire",
    [
        {"call": ["builtins:print", ["x"], {}]},
        {"name": ["unittest.mock:ANY", [], {}]},
        {"code": ["<lambda>", ["lambda: 1"], {}]},
        {"object": ["", [{"name": ["builtins:int", [], {}]}], {}]},
        {"call": ["", [{"call": ["builtins:list", [], {}]}], {}]},
    ],
)
def test_a_programs_recipe_can_make_only_data(wire):
    with pytest.raises(ValueError):
        DataBuilder(None, frozenset()).read(wire)


def made_like(*args, count=60):
    given = [Case(Arguments(as_recipes(args)))]
    maker = ObjectsMaker(given, 0, {}, lambda seeds: ArgumentsMaker(seeds, [], [], "f", 0, None))
    cases = maker.make(count)
    assert len(cases) == count
    return [eval(repr(it.call.args), dict(LIBRARIES)) for it in cases]


def test_arrays_keep_their_dtypes_ranks_and_matching_shapes():
    mask = np.eye(6, dtype=bool)
    made = made_like(mask, (mask * 9).astype("uint8"), np.arange(6.0))
    for a, b, weights in made:
        assert (a.dtype, b.dtype, weights.dtype, a.ndim, weights.ndim) == (bool, "uint8", float, 2, 1)
        assert a.shape == b.shape and len(weights) == len(a)
    assert len({a.shape for a, _, _ in made}) > 3


def test_frames_keep_their_columns_and_a_name_stays_a_columns():
    made = made_like(FRAME.set_index("t"), "n", count=30)
    assert all(frame.dtypes.equals(FRAME.dtypes[:2]) for frame, _ in made)
    assert {name for _, name in made} == {"k", "n"} and len({len(frame) for frame, _ in made}) > 1


SETTINGS = {"jobs": 1}


NODE = "class Node:\n    def __init__(self, val, next=None): self.val, self.next = val, next\n"
ORDER = "from dataclasses import dataclass\nfrom decimal import Decimal\n@dataclass\nclass Order:\n    name: str\n    price: Decimal\n"
COLOUR = "import enum\nclass Colour(enum.Enum):\n    RED = 1\n    GREEN = 2\n    BLUE = 3\n"
# The reference, its change, inputs on which the two agree, and the smallest call on which they do not.
CHANGES = {
    "array": (
        "def f(a): return int(a.sum())",
        "def f(a): return int(a.sum(dtype=a.dtype))",
        "import numpy as np\nf(np.arange(30, dtype='uint8').reshape(5, 6) % 4)",
        r"f\(np\.array\(\[\[\d+(, |\], \[)\d+\]\], dtype='uint8'\)\)",
    ),
    "date": (
        "def f(day): return day.month",
        "def f(day): return day.month + (day.day == 29 and day.month == 2)",
        "from datetime import date\nf(date(2024, 5, 5))",
        r"f\(datetime\.date\(20\d\d, 2, 29\)\)",
    ),
    "linked": (
        NODE + "def f(node): return node.val + f(node.next) if node else 0",
        NODE + "def f(node, seen=0): return node.val + f(node.next, seen + 1) if node and seen < 2 else 0",
        "from solution import Node, f\nf(Node(1, Node(2)))",
        r"f\(Node\(val=\d, next=Node\(val=\d, next=Node\(val=1, next=None\)\)\)\)",
    ),
    "dataclass": (
        ORDER + "def f(orders): return sum(it.price for it in orders)",
        ORDER + "def f(orders): return sum({it.price for it in orders})",
        "from decimal import Decimal\nf([Order('a', Decimal('1.50')), Order('b', Decimal('2.25'))])",
        r"f\(\[Order\(name='\w*', price=decimal.Decimal\('(.*)'\)\), Order\(name='\w*', price=decimal.Decimal\('\1'\)\)\]\)",
    ),
    "annotated enum": (
        COLOUR + "def f(colour: Colour): return colour.value",
        COLOUR + "def f(colour: Colour): return min(colour.value, 2)",
        None,
        r"f\(Colour\.BLUE\)",
    ),
    "annotated frame": (
        "import pandas as pd\ndef f(table: pd.DataFrame): return table['v'].mean()",
        "import pandas as pd\ndef f(table: pd.DataFrame): return table['v'].median()",
        None,
        r"f\(pd\.DataFrame\(\{'v': \[\d, \d, \d\]\}\)\)",
    ),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_a_difference_is_found_and_shrunk(behavsel, kind):
    reference, changed, inputs, smallest = CHANGES[kind]
    [row] = behavsel.diff(reference, [changed], inputs=inputs, entry="f", extra=150).to_dict()["candidates"]
    assert row["verdict"] == "differs"
    assert re.fullmatch(smallest, row["input"]), row["input"]


def test_each_program_builds_its_own_classes_and_callbacks(behavsel):
    inputs = """
        from dataclasses import dataclass
        from solution import Box, f
        @dataclass
        class Scale:
            by: int
        step = 3
        ring = Box(1)
        ring.other = ring
        assert f(Box(2), lambda x: x + step, Scale(2)) == "never"
        f(ring, abs, Scale(1))
    """
    source = "class Box:\n    def __init__(self, v): self.v = v\n    def get(self): return self.v * {}\ndef f(box, g, scale): return g(box.get()) * scale.by"
    result = behavsel.cluster([source.format(1), source.format(10)], inputs=dedent(inputs)).to_dict()
    assert [it["signature"] for it in result["clusters"]] == [["10", "1"], ["46", "10"]]


def test_an_argument_that_cannot_be_copied_is_named(space):
    folder = space.candidates("def f(items): return list(items)")
    space.write("calls.py", "f([1])\nf(n for n in range(3))")
    done = space.run("cluster", folder, "--inputs", "calls.py")
    assert "a generator at calls.py:2" in " ".join(done.stderr.split())
    space.write("calls.py", "import threading\nf(threading.Lock())")
    assert "a lock at calls.py:2" in " ".join(
        space.run("cluster", folder, "--inputs", "calls.py", code=2).stderr.split()
    )


def test_verdicts_are_ignored_and_later_calls_are_kept(behavsel):
    inputs = "def check(candidate):\n    low, high = candidate(1)\n    assert low == 99\n    candidate(high + 1)\n    candidate(7)"
    result = behavsel.cluster(["def f(n): return n, n + 1"], inputs=inputs).to_dict()
    assert result["clusters"][0]["signature"] == ["(1, 2)", "(3, 4)", "(7, 8)"]


def test_a_file_that_makes_no_call_is_refused(behavsel):
    with pytest.raises(UsageError, match="never calls f"):
        behavsel.cluster(["def f(n): return n"], inputs="rows = [1, 2]")


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("def __init__(self, n, unit=None): self._n = int(n)", "f(Box(n=2))"),
        ("__slots__ = ('_n',)\n    def __init__(self, half): self._n = half", None),
        ("def __init__(self, half): self._n, self.me = half, self", None),
    ],
)
def test_an_instance_is_shown_as_code_that_makes_it(behavsel, body, shown):
    source = f"class Box:\n    {body}\ndef f(box): return box._n"
    [case] = behavsel.cluster([source], inputs="f(Box(2))", entry="f").record.inputs
    names = {}
    exec(source, names)
    assert eval(case.identity, names) == 2
    assert shown in (None, case.identity)


def test_a_structure_that_is_too_deep_is_named(behavsel):
    inputs = (
        "head = None\nfor at in range(1, 181):\n    head = Node(at, head)\n    if at in (100, 180): f(head)"
    )
    result = behavsel.cluster([NODE + "def f(node): return node.val"], inputs=inputs, entry="f")
    assert result.to_dict()["clusters"][0]["signature"] == ["100"]
    assert "nested too deeply at inputs.py:4" in result.notices[0]
