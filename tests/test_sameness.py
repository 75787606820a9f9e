"""What counts as the same, through the command: each list is one cluster, and no two lists merge."""

import pytest

PRELUDE = """
import collections, dataclasses, datetime, enum, itertools, pathlib, re, types
from decimal import Decimal
from fractions import Fraction

class Point:
    def __init__(self, x): self.x = x
    def __eq__(self, other): return True
    def __repr__(self): return "same"

class Slotted:
    __slots__ = ("x",)
    def __init__(self, x): self.x = x

class Sly(int):
    def __eq__(self, other): return True
    def __repr__(self): return "2"

Colour = enum.Enum("Colour", "RED BLUE")
Pair = collections.namedtuple("Pair", "a b")

def chain(length, last):
    node = Point(last)
    for _ in range(length): node = Point(node)
    return node

def loop(x):
    items = [x]; items.append(items)
    return items
"""
PLAIN = [
    ["2", "2.0", "Fraction(2)", "Decimal('2.0')", "2 + 0j", "2.0000000001"],
    ["Sly(3)", "3"],
    ["True", "1"],
    ["'2'"],
    ["b'2'", "bytearray(b'2')"],
    [
        "[1, 2]",
        "(1, 2)",
        "iter([1, 2])",
        "range(1, 3)",
        "collections.deque([1, 2])",
        "{1: 0, 2: 0}.keys()",
        "Pair(1, 2)",
    ],
    ["[2, 1]"],
    ["{1, 2}", "frozenset([2, 1])", "{2.0, 1}"],
    [
        "{'a': 1, 'b': 2}",
        "{'b': 2, 'a': 1}",
        "collections.Counter('abb')",
        "collections.OrderedDict(b=2, a=1)",
    ],
    ["float('nan')", "Decimal('NaN')"],
    ["[float('nan'), {0.1 + 0.2: [0.3]}]", "(float('nan'), {0.3: (0.1 + 0.2,)})"],
    ["float('inf')"],
    ["10**30"],
    ["10**30 + 1"],
    ["7**20000", "49**10000"],
    ["7**20000 + 1"],
    ["Fraction(1, 3)", "1 / 3"],
    ["itertools.count()", "(n for n in itertools.count())"],
    ["itertools.count(1)"],
    ["list(range(200_000))"],
    ["[*range(199_999), 0]"],
    ["datetime.date(2020, 1, 2)", "datetime.date.fromisoformat('2020-01-02')"],
    ["datetime.date(2020, 1, 3)"],
    ["pathlib.Path('a/b')", "pathlib.PurePosixPath('a') / 'b'"],
    ["Colour.RED", "Colour(1)"],
    ["Colour.BLUE"],
    ["re.match('a+', 'aab')", "re.search('aa', 'aab')"],
    ["re.match('a', 'aab')"],
    ["Point(1)", "Point(1.0)"],
    ["Point(2)"],
    ["Slotted(1)", "Slotted(True)"],
    ["Slotted(2)"],
    ["types.SimpleNamespace(x=1)"],
    ["types.SimpleNamespace(x=2)"],
    ["chain(2000, 1)", "chain(2000, 1.0)"],
    ["chain(2000, 2)"],
    ["loop(1)", "loop(1.0)"],
    ["loop(2)"],
    ["'error:ValueError'"],
    ["int('x')", "float('x')"],
    ["lambda: 1"],
    ["lambda: 1 + 0 * x"],
    ["iter(range(10_001))", "list(range(10_001))", "(n for n in range(10_001))"],
    ["iter([*range(10_000), 0])"],
    ["1000000000", "1000000000.0", "1000000000.0000001"],
    ["1000000000.5"],
    ["500000001500000001"],
    ["5.000000015e17"],
]
SCIENTIFIC = [
    ["np.int64(2)", "np.float32(2)", "2", "np.array(2)"],
    ["np.array([[1, 2], [3, 4]])", "[[1, 2], (3, 4)]", "np.array([[1.0, 3], [2, 4]]).T"],
    ["np.array([1, 2, 3, 4])", "pd.Series([1, 2, 3, 4])"],
    ["np.array(['a', 'b'])", "['a', 'b']"],
    ["np.array([np.nan, 0.1 + 0.2])", "[float('nan'), 0.3]"],
    ["pd.DataFrame({'a': [1, 2]})", "pd.DataFrame({'a': [1.0, 2.0]})"],
    ["pd.DataFrame({'b': [1, 2]})"],
]


def groups_of(space, expressions, *options, head=""):
    sources = (f"{head}def f(x):\n    return {expression}\n" for expression in expressions)
    clusters = space.clusters(space.candidates(*sources, inputs="[0]"), "--entry", "f", *options)
    return sorted(sorted(expressions[index] for index in members) for members in clusters)


@pytest.mark.parametrize(
    ("groups", "head"),
    [(PLAIN, PRELUDE), (SCIENTIFIC, "import numpy as np, pandas as pd\n")],
    ids=["plain", "scientific"],
)
def test_values_fall_into_their_groups(space, groups, head):
    expressions = [expression for group in groups for expression in group]
    assert groups_of(space, expressions, head=head) == sorted(map(sorted, groups))


def test_tolerances_widen_floats_but_never_join_integers(space):
    values = ["100", "101", "5.0", "5.2"]
    assert groups_of(space, values, "--rtol", 0.1) == [["100"], ["101"], ["5.0", "5.2"]]
    assert groups_of(space, values, "--atol", 0.1) == [["100"], ["101"], ["5.0"], ["5.2"]]


def test_a_float_between_two_integers_does_not_join_them(space):
    assert len(groups_of(space, ["10**20", "1e20", "10**20 + 1"])) == 2


def test_unordered_ignores_only_the_outer_order(space):
    values = ["[1, [2, 3]]", "([2, 3], 1)", "[[3, 2], 1]", "[1, 1, [2, 3]]"]
    assert groups_of(space, values, "--unordered")[0] == ["([2, 3], 1)", "[1, [2, 3]]"]
    assert len(groups_of(space, values, "--unordered")) == 3


def test_in_place_and_printing_solutions_are_told_apart(space):
    bodies = ["x.sort()", "x[:] = sorted(x)", "x.reverse()", "print(x)", "print(x, end='  \\n')", "pass"]
    folder = space.candidates(*(f"def f(x):\n    {body}\n" for body in bodies), inputs="[[[2, 3, 1]]]")
    assert space.clusters(folder) == [[0, 1], [3, 4], [2], [5]]


def test_seeds_are_fixed_whatever_the_jobs(space):
    bodies = [
        "list(set('abcdefgh'))",
        "random.random()",
        "random.Random().random(), random.Random().random()",
        "random.seed(), random.random()",
        "np.random.rand()",
        "np.random.default_rng().random()",
    ]
    sources = [
        f"import random, numpy as np\nk = {k}\ndef f(x):\n    return {body}\n"
        for body in bodies
        for k in range(3)
    ]
    folder = space.candidates(*sources, inputs="[0, 1]")
    once = space.signatures(folder, "--jobs", 1)
    assert once == space.signatures(folder, "--jobs", 3) != space.signatures(folder, "--seed", 1)
    assert len(set(map(tuple, once.values()))) == len(bodies)


def test_endless_generators_of_large_items_are_compared_by_their_start(space):
    values = [f"({it} * (500_000 + n) for n in range(5000))" for it in ("'a'", "chr(97)", "chr(98)")]
    assert groups_of(space, values, "--memory", "512M") == [values[:2], values[2:]]


def test_printing_counts_however_stdout_was_replaced_and_however_long(space):
    heads = [
        "",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach())",
        "sys.stdout = io.StringIO(); sys.stdout = sys.__stdout__",
    ]
    sources = [f"import io, sys\n{head}\ndef f(x): print(x)" for head in heads]
    sources += [f"def f(x): print('a' * 2_000_000, {last})" for last in ("x", "x + 0", "-x")]
    assert space.clusters(space.candidates(*sources, inputs="[1, 2]")) == [[0, 1, 2, 3], [4, 5], [6]]


def test_another_programs_imports_do_not_rescue_a_forgotten_one(space):
    folder = space.candidates(
        "import json, pathlib, urllib.parse\ndef f(x): return urllib.parse.quote(x)",
        "import json, urllib\ndef f(x): return urllib.parse.quote(x)",
        "import json, pathlib\ndef f(x): return x",
        inputs="[a]",
    )
    assert space.signatures(folder, "--jobs", 1) == {0: ["'a'"], 1: ["error:AttributeError"], 2: ["'a'"]}
