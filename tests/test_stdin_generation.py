"""Generated standard input is checked by a strict reader of each usual contest format."""

import json
from random import Random
from textwrap import dedent

import pytest

from behavsel_cli import Behavsel
from behavsel_cli.harnesses.stdin import StdinHarness
from behavsel_cli.inputs.making.stdin.maker import StdinMaker
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Program

ROW = "def row(): return list(map(int, input().split()))\n"
# A name, a program that only reads, what must hold of the names that it leaves, and samples.
FORMATS = [
    (
        "cases of arrays",
        "ok = True\nfor _ in range(int(input())):\n n, k = row(); a = row(); ok &= len(a) == n >= k >= 1",
        "ok",
        ["3\n3 2\n1 2 3\n5 1\n4 6 7 8 10\n2 2\n5 9\n"],
    ),
    (
        "cases of bits",
        "cases = [(int(input()), input()) for _ in range(int(input()))]",
        "all(len(s) == n and set(s) <= set('01') for n, s in cases)",
        ["4\n3\n110\n1\n1\n5\n11000\n2\n10\n"],
    ),
    (
        "four lines a case",
        "cases = [(int(input()), input(), input(), input()) for _ in range(int(input()))]",
        "all(len(a) == len(b) == len(c) == n for n, a, b, c in cases)",
        ["3\n1\na\nb\nc\n2\naa\nbb\naa\n4\nabcd\nluck\nadho\n"],
    ),
    (
        "cases of an array and queries",
        "cases = []\nfor _ in range(int(input())):\n n = int(input()); a = row()\n"
        " cases.append((n, a, [row() for _ in range(int(input()))]))",
        "all(len(a) == n and all(1 <= l <= n >= r >= 1 for l, r in qs) for n, a, qs in cases)",
        ["2\n5\n0 8 12 15 20\n3\n1 4\n5 3\n3 2\n3\n7 9 30\n2\n1 3\n2 1\n"],
    ),
    (
        "a row's second number counts the rest",
        "rows = [row() for _ in range(int(input()))]",
        "all(len(it) == 2 + it[1] for it in rows)",
        ["3\n10000 2 1 3\n15000 3 1 2 4\n500 1 2\n"],
    ),
    (
        "a counted row with a verdict",
        "rows = [input().split() for _ in range(int(input()))]",
        "all(len(it) == 2 + int(it[0]) and it[-1] in 'ox' for it in rows)",
        ["4\n3 1 2 3 o\n2 2 3 x\n4 1 2 3 4 x\n1 2 o\n"],
    ),
    (
        "square grids",
        "n = int(input()); grid = [input() for _ in range(n)]",
        "{len(it) for it in grid} == {n}",
        ["3\n...\n.##\n.##\n", "4\n....\n....\n.#..\n###.\n"],
    ),
    (
        "a maze",
        "h, w = row(); grid = [input() for _ in range(h)]",
        "{len(it) for it in grid} == {w} and sorted(c for it in grid for c in it if c.isalpha()) == ['G', 'S']",
        ["2 4\r\nS.#.\r\n.#.G\r\n"],
    ),
    (
        "a matrix",
        "h, w = row(); m = [row() for _ in range(h)]",
        "{len(it) for it in m} == {w}",
        ["2 3\n1 2 3\n4 5 6\n"],
    ),
    (
        "a triangle",
        "n = int(input()); m = [row() for _ in range(n - 1)]",
        "[len(it) for it in m] == list(range(n - 1, 0, -1))",
        ["4\n1 5 4\n7 8\n6\n"],
    ),
    (
        "three edges of three numbers",
        "n, m = row(); edges = set()\nfor _ in range(m):\n u, v, w = row(); edges.add(frozenset((u, v)))",
        "len(edges) == m and all(len(it) == 2 and max(it) <= n for it in edges)",
        ["4 3\n1 2 5\n2 3 6\n3 4 7\n"],
    ),
    (
        "a tree",
        "n = int(input()); edges = [set(row()) for _ in range(n - 1)]; seen = {1}\n"
        "for _ in edges: seen = seen.union(*(it for it in edges if it & seen))",
        "seen == set(range(1, n + 1))",
        ["5\n1 2\n1 3\n3 4\n3 5\n"],
    ),
    (
        "two lists of rows",
        "a = [row() for _ in range(int(input()))]\nfor _ in range(int(input())): x, y = row()\n[p + q for p, q in a]",
        "all(len(it) == 2 for it in a)",
        ["2\n7 3\n4 2\n5\n1 1\n1 3\n1 4\n1 15\n2 7\n"],
    ),
    ("a permutation", "n = int(input()); p = row()", "sorted(p) == list(range(1, n + 1))", ["4\n2 1 4 3\n"]),
    (
        "ascending",
        "n, m = row(); a = row()",
        "a == sorted(set(a)) and len(a) == m and a[-1] <= n",
        ["3 2\n2 3\n", "8 5\n1 3 4 7 8\n"],
    ),
    (
        "commands",
        "lines = [input().split() for _ in range(int(input()))]",
        "all((it[0], len(it)) in (('push', 2), ('pop', 1)) for it in lines)",
        ["4\npush 3\npop\npush 5\npop\n"],
    ),
    (
        "numbers as long as their count",
        "n = int(input()); a = [int(input()) for _ in range(n)]",
        "min(a) > 0",
        ["3\n100\n250\n300\n"],
    ),
    (
        "up to a zero",
        "ok = True\nwhile n := int(input()): ok &= len(row()) == n",
        "ok",
        ["3\n1 2 3\n2\n5 1\n0\n"],
    ),
    ("a pair", "a, b = row()", "a > 0 < b", ["3 50\n"]),
]


@pytest.fixture(scope="module")
def make():
    with Behavsel(jobs=1) as behavsel, behavsel.runner() as runner:
        yield lambda samples, *sources: StdinHarness().maker(
            runner, [Case(Stdin(text)) for text in samples], list(map(Program, sources)), []
        )


def read_strictly(reader, holds, text):
    lines = text.splitlines()
    names = {"input": lambda: lines.pop(0)}
    exec(ROW + reader, names)
    assert eval(holds, names) and not lines, text
    return names


def check_format(maker, reader, holds):
    plain = [case for case in maker.make(80) if not case.strangeness]
    assert len(plain) > 50
    for case in [*plain, *(simpler for some in plain[::30] for simpler in maker.simpler(some))]:
        read_strictly(reader, holds, case.call.typed)
    return [case.call.typed for case in plain]


@pytest.mark.parametrize(
    ("reader", "holds", "samples"), [it[1:] for it in FORMATS], ids=[it[0] for it in FORMATS]
)
def test_new_and_shrunk_inputs_keep_the_format(make, reader, holds, samples):
    texts = check_format(make(samples, ROW + reader), reader, holds)
    assert len({text.split()[0] for text in texts}) > 1


NESTED = """
    for _ in range(take()):
        for _ in range(take()):
            take(), take()
        for _ in range(take()):
            take()
"""


@pytest.mark.parametrize(
    "start",
    [
        "data = iter(sys.stdin.buffer.read().split())\ndef take(): return int(next(data))",
        "data = open(0).read().strip().split()\ndef take(): return int(data.pop(0))",
        "data, at = sys.stdin.read().split(), [-1]\ndef take():\n at[0] += 1\n return int(data[at[0]])",
        "data = (token for line in sys.stdin for token in line.split())\ndef take(): return int(next(data))",
    ],
)
def test_programs_that_read_by_tokens_show_the_layout_too(make, start):
    sample = "2\n3\n1 5\n2 7\n4 4\n2\n10\n20\n1\n8 9\n4\n5\n6\n30\n7\n"
    reader = "for _ in range(int(input())):\n ok = {len(row()) for _ in range(int(input()))} == {2}\n"
    reader += " assert ok and {len(row()) for _ in range(int(input()))} == {1}"
    check_format(make([sample], f"import sys\n{start}\n{dedent(NESTED)}"), reader, "ok")


@pytest.mark.parametrize("source", ["n, m, *rest = map(int, open(0).read().split())", "raise ValueError"])
def test_usual_layouts_are_found_where_no_program_shows_one(make, source):
    reader = "n, m = row(); a = row(); pairs = [row() for _ in range(m)]"
    maker = make(["5 3\n10 20 30 40 50\n1 3\n2 2\n2 5\n"], source)
    check_format(maker, reader, "len(a) == n and all(1 <= l <= r <= n for l, r in pairs)")


@pytest.mark.parametrize(("rows", "width"), [("h", "w"), ("w", "h")])
def test_the_program_says_which_of_two_equal_numbers_counts_what(make, rows, width):
    reader = f"h, w = row()\nfor _ in range({rows}):\n a = row(); [a[at] for at in range({width})]"
    texts = check_format(make(["3 3\n1 2 3\n4 5 6\n7 8 9\n"], ROW + reader), reader, f"len(a) == {width}")
    assert any(len(set(text.split()[:2])) == 2 for text in texts)


def test_an_input_that_leaves_the_samples_is_strange_and_rare(make):
    reader = "n, k = row(); a = row()"
    made = make(["5 2\n3 1 4 1 5\n", "3 3\n9 2 6\n"], ROW + reader).make(200)
    for case in made:
        names = read_strictly(reader, "len(a) == n", case.call.typed)
        leaves = names["k"] > names["n"] or names["n"] < 2 or not set(names["a"]) <= set(range(1, 10))
        assert case.strangeness or not leaves
    assert 0 < sum(bool(case.strangeness) for case in made) < 25


@pytest.mark.parametrize(
    ("samples", "answers", "clusters"),
    [
        (["ABC", "FAC", "XYX"], ["s in ('ACE', 'BDF')", "s == 'ACE'"], [[0], [1]]),
        (["3", "7"], ["1", "1 // (int(s) > 0)", "1 + (int(s) > 9)"], [[0, 1, 2]]),
    ],
    ids=["words that the programs mention are tried", "strange inputs that scatter the programs are dropped"],
)
def test_which_inputs_split_programs(space, samples, answers, clusters):
    inputs = json.dumps([{"stdin": f"{it}\n"} for it in samples])
    folder = space.candidates(*(f"s = input()\nprint({it})" for it in answers), inputs=inputs)
    assert space.clusters(folder, "--extra", 60) == clusters


def test_any_text_can_be_a_sample():
    rng = Random(0)
    words = [*"011223", "-4", "007", "1.5", "ab", "a", "#.", "S.", "12:30", "é", "()", "9" * 40, ""]
    for _ in range(60):
        samples = [
            "\n".join(
                " ".join(rng.choices(words[: rng.choice((6, 18))], k=rng.randint(1, 3))) for _ in range(n)
            )
            for n in rng.choices(range(7), k=rng.randint(1, 2))
        ]
        maker = StdinMaker([Case(Stdin(text)) for text in samples], 0, [], [])
        for case in maker.make(2):
            assert all(
                it.call.typed.endswith("\n") for it in [case, *maker.simpler(case)] if it.call.typed
            ), samples


@pytest.mark.parametrize("samples", [["1 0", "1 1"], ["0 1 1"]])
def test_flags_stay_flags(space, samples):
    """The right programs differ on any other number, and the wrong one agrees with each in turn."""
    answers = ["max(a) == 0", "1 not in a", "max(a) > 1 and 1 not in a"]
    programs = [f"a = list(map(int, input().split()))\nprint(int({it}))" for it in answers]
    inputs = json.dumps([{"stdin": f"{it}\n", "expect": 0} for it in samples])
    document = space.json("select", space.candidates(*programs, inputs=inputs), "--extra", 100)
    assert [it["members"] for it in document["clusters"]] == [[0, 1], [2]]
    assert document["selected"][0] == 0


def test_diff_shrinks_many_cases_to_one(space):
    source = "for _ in range(int(input())):\n    input()\n    print(sum({}(map(int, input().split()))))"
    reference = space.write("reference.py", source.format("list"))
    folder = space.candidates(source.format("set"), inputs='[{stdin: "2\\n3\\n4 7 9\\n2\\n5 8\\n"}]')
    [found] = space.json("diff", reference, folder, "--extra", 30, code=1)["candidates"]
    assert found["input"] in [repr(f"1\n2\n{twice} {twice}\n") for twice in range(1, 10)]


@pytest.mark.parametrize(
    ("samples", "wrong", "right"),
    [
        # A number that every sample repeats is still a number.
        (["100 50 7", "100 50 9"], "p, q, d = row(); print(p - q + d)", "p, q, d = row(); print(q + d)"),
        # A start value that only long lists of large numbers pass.
        (
            ["3\n1 2 3", "2\n999999999 5"],
            "row(); print(min(10**10, sum(row())))",
            "row(); print(sum(row()))",
        ),
        # The samples are sorted by chance, so the inputs that show it are dropped, but they settle the pick.
        (
            ["6\n1 3 4 8 9 12", "7\n2 5 6 7 10 11 20"],
            "row(); print(row()[-1])",
            "row(); print(max(row()))",
        ),
    ],
)
def test_a_fault_that_the_samples_hide_is_not_the_pick(space, samples, wrong, right):
    sources = [ROW + wrong, ROW + right, f"{ROW}{right}; 0 or row", f"{ROW}{right}; 1 and row", ROW + wrong]
    folder = space.candidates(
        *sources[:4], sources[4] + "; row", inputs=json.dumps([{"stdin": it} for it in samples])
    )
    assert space.json("select", folder, "--extra", 100)["selected"][0] in (1, 2, 3)
