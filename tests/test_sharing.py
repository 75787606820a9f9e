"""Harmless programs share a child, and get the results that they would get alone."""

from random import Random

import pytest

from behavsel_cli import Behavsel
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.harnesses.stdin import StdinHarness
from behavsel_cli.model.calls import Arguments, Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.connection import Connection
from behavsel_cli.sandbox.setup import GLANCE, Patience

NOT_HARMLESS = "\nimport os\n"  # At the end, so that errors keep their lines.
STATEMENTS = [
    "xs.append(n)", "xs.sort(); xs.reverse()", "n = n // (len(xs) - 2)", "seen.append(n); n += len(seen)", "print(xs, end='')",
    "xs = list(map(str, xs))", "n = xs[n]", "n = down(990 + n)", "n = down(993 + n)", "xs = collections.Counter(xs)",
    "n = math.sqrt(n)", "xs = (it for it in xs)", "raise ValueError(n)", "xs = set('abc') | {n}", "n = len(bytes(1 << 40))",
    "n = sum(range(400_000))", "n = missing", "return None", "xs.clear()", "n = len(re.findall('[0-9]', str(xs)))",
]  # fmt: skip
OF_STREAMS = [
    "print(input('> '))", "sys.stdout.write(sys.stdin.read())", "exit()", "sys.exit(2)", "sys.setrecursionlimit(5000)",
    "print(n, file=sys.stderr)", "sys.stdout.buffer.write(sys.stdin.buffer.readline() + b'\\0\\1\\n\\xff')", "print(__name__)",
    "with sys.stdout: print(1)", "with sys.stderr: pass",
]  # fmt: skip
HEAD = "import collections, math, re, sys\nseen = []\ndef down(n): return n and down(n - 1)\n"


SETTINGS = {"full_timeouts": True}


@pytest.fixture
def children(monkeypatch):
    made, run = [], Connection.run
    monkeypatch.setattr(Connection, "run", lambda *words, **named: made.append(1) or run(*words, **named))
    return made


def outcomes(behavsel, sources, **options):
    results = behavsel.cluster(sources, **options).record.results
    rows = map(results.row_of, range(len(sources)))
    return [[(it.text(), it.failure, it.printed, it.changed_args) for it in row] for row in rows]


def programs(statements, tail):
    rng = Random(0)
    bodies = (
        "".join(f"    {line}\n" for line in rng.choices(statements, k=rng.randint(1, 3))) for _ in range(80)
    )
    return [f"{HEAD}def f(n, xs):\n{body}    return n, xs\n{tail}" for body in bodies]


@pytest.mark.parametrize(
    ("sources", "options"),
    [
        (programs(STATEMENTS, ""), {"entry": "f", "inputs": [(n, [3, 1, 2][:n]) for n in range(6)]}),
        (
            programs(STATEMENTS + OF_STREAMS, "print(f(int(input()), [1])[0])\n"),
            {"inputs": [{"stdin": f"{n}\r\né\n"} for n in range(6)]},
        ),
    ],
    ids=["functions", "standard input"],
)
def test_results_are_equal_with_and_without_sharing(behavsel, children, sources, options):
    together = outcomes(behavsel, sources, **options)
    sharing = len(children)
    assert together == outcomes(behavsel, [it + NOT_HARMLESS for it in sources], **options)
    assert sharing < (len(children) - sharing) * 0.7


@pytest.mark.parametrize("whole", [False, True], ids=["functions", "standard input"])
def test_a_turn_recurses_exactly_as_far_as_a_child_of_its_own(behavsel, children, whole):
    depths, tail = range(970, 1010), "print(f(int(input())))\n" if whole else ""
    sources = [f"{HEAD}def f(n): return {call}\n{tail}" for call in ("down(n)", "max(map(down, [n]))")]
    options = (
        {"inputs": [{"stdin": str(n)} for n in depths]} if whole else {"entry": "f", "inputs": [*depths]}
    )
    together = outcomes(behavsel, sources, **options)
    assert len(children) <= 2
    assert {text == "error:RecursionError" for text, *_ in together[0]} == {False, True}
    assert together == outcomes(behavsel, [it + NOT_HARMLESS for it in sources], **options)


@pytest.mark.parametrize("whole", [False, True], ids=["functions", "standard input"])
def test_a_call_that_is_cut_in_its_turn_is_not_made_again(children, whole):
    tail = "print(f(int(input())))\n" if whole else ""
    sources = [f"def f(n): return sum(range({size} if n == 1 else 0))\n{tail}" for size in (2, 10**12, 3)]
    harness = StdinHarness() if whole else FunctionHarness(entry="f")
    cases = [Case(Stdin(str(n)) if whole else Arguments((n,))) for n in range(3)]
    with Behavsel(jobs=1) as behavsel, behavsel.runner() as runner:
        rows = harness.run(runner, list(map(Program, sources)), cases, patience=Patience(GLANCE))
    assert [[it.kind.value for it in row] for row in rows] == [
        ["value"] * 3, ["value", "unknown", "value"], ["value"] * 3
    ]  # fmt: skip
    assert len(children) == (2 if whole else 3)


@pytest.mark.parametrize(
    "meddler",
    [
        "import math\nmath.pi = 3",
        "import math\nsetattr(math, 'pi', 3)",
        "import math\nvars(math)['pi'] = 3",
        "import math\nmath.__dict__['pi'] = 3",
        "import functools, math\ndef g(): pass\nfunctools.update_wrapper(math, g, ('__name__',))",
        "import sys\nsys.setrecursionlimit(30)",
        "import sys\nsys.stdout.close()",
        "__builtins__['abs'] = len",
        "def g():\n    try: yield\n    finally: print('left over')\nloop = [g()]\nnext(loop[0]); loop.append(loop)\nfor _ in range(5000): loop.append([])",
    ],
)
def test_a_program_that_meddles_reaches_no_neighbour(behavsel, meddler):
    neighbours = [
        f"import math\ndef f(x):\n    print(abs(x), math.pi, str(math)[:14], len([[] for _ in range({30_000 + n})]) > 0)"
        for n in range(3)
    ]
    sources = [f"{meddler}\ndef f(x): return x", *neighbours]
    assert outcomes(behavsel, sources, entry="f", inputs=[-1])[1:] == outcomes(
        behavsel, neighbours, entry="f", inputs=[-1]
    )
