"""A task's own worked examples, in the ways that people write them."""

import random
import re
from pathlib import Path

import pytest

import behavsel_cli
from behavsel_cli.inputs.reading.samples import contest_samples
from behavsel_cli.inputs.reading.worked_examples import worked_examples

DOUBLE = "def f(x):\n    return x * 2\n"


def claims(text):
    return [(case.identity, case.guesses[0].value) for case in worked_examples(text, "task", "f", ("a", "b"))]


@pytest.mark.parametrize(
    "text",
    [
        '    >>> f([1], "a)")\n    2\n    """',
        '>>> xs = [1]\n>>> f(xs,\n...   "a)")  # Why.\n2',
        '>>> f([1], "a)") == 2\nTrue',
        'assert f([1], "a)") == 2, "no"',
        *(
            f'* f([1], "a)") {sign} 2'
            for sign in ("==>", "=>", "->", "➞", "→", "=", "==", "# =>", "# returns", "#")
        ),
        'So `f([1], "a)")` should return `2`.',
        'f([1], "a)") returns 2, because it must.',
        'f([\n  1\n], "a)") -> 5 - 3 = 2',
        'Solution().f([1], "a)") is 2 (the length)',
        'Input: a = [1], b = "a)"\nOutput: 2\nExplanation: 3',
        '**Input:** b = "a)", a = [1]\n\n**Output:** `2`',
        'Input:\n  xs : [1]\n  s : "a)"\nOutput: 2 # Why.',
        'Input: [1], "a)"\nOutput: 2.',
        '| Call | Result |\n|---|---|\n| `f([1], "a)")` | `2` |\n',
        'Currently f([1], "a)") returns 9.\nBug: f([1], "a)") should return 2.',
        'Define f(0, 0) = 0.\nInput: a = [1], b = "a)"\nOutput: 2\nExplanation: as f(1, 1) = 1.',
        'For a = [1] and b = "a)", the result should be 2.',
    ],
)
def test_each_spelling(text):
    assert claims(text) == [("f([1], 'a)')", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "def f(a=1) -> None:",
        "f(n) = f(n - 1) + 1",
        "f(2) = 2 * f(1)",
        "f(2) + f(1) = 5",
        "len(f(2)) == 5",
        "f(2) returns 1 if it can",
        "f(2) is a number",
        "f(2) returns 1,000",
        "f(2) >= 1",
        "g(1) ==> 2",
        "f(2) returns 5 instead of 4",
        "| f(2) | 5 | 4 |",
        "Input: a list of numbers\nOutput: 2",
    ],
)
def test_prose_and_formulas_are_not_examples(text):
    assert claims(text) == []


def test_no_reader_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches `(?:ab)*+` wrongly. `(?>(?:ab)*)` means the same."""
    package = Path(behavsel_cli.__file__).parent
    paths = [
        path for part in ("features", "inputs", "source", "tasks") for path in (package / part).rglob("*.py")
    ]
    assert [path.name for path in paths if re.search(r"\)[*+?]\+", path.read_text())] == []


def test_random_values_read_back():
    chance = random.Random(0)
    atoms = [0, -7, 2.5, True, None, "", "a, b", "it's", "x) -> 1", "#", (1,), {"k": [1]}]
    for _ in range(200):
        given, answer = (chance.choice([chance.choice(atoms), chance.sample(atoms, 3)]) for _ in range(2))
        form = chance.choice([">>> f({!r})\n{!r}", "f({!r}) ==> {!r}.", "Input: a = {!r}\nOutput: {!r}"])
        assert claims(form.format(given, answer)) == [(f"f({given!r})", answer)]


@pytest.mark.parametrize(
    "text",
    [
        "Input\n\nN\n\nOutput\n\nPrint it.\n\nSample Input 1\n\n2\n1 2\n\nSample Output 1\n\n3\n4\n\nBecause.",
        "Input\n\nOne line.\n\nOutput\n\nOne.\n\nExample\n\nInput\n\n    2\n    \n    1 2\n\nOutput\n\n    3\n    4\n    \nNote\n\nSo.",
        "-----Input-----\nN\n-----Output-----\nM\n-----Examples-----\nInput\n2\n1 2\n\nOutput\n3\n4\n\n-----Note-----\nSo.",
        "### Sample Input\n```\n2\n1 2\n```\n### Sample Output\n```text\n3\n4\n```\nSo.",
        "SAMPLE INPUT:\n2\n1 2\nSAMPLE OUTPUT:\n3\n4",
    ],
)
def test_each_layout_of_samples(text):
    assert [(it.call.typed, it.examples[0].value) for it in contest_samples(text, "task")] == [
        ("2\n1 2\n", "3\n4\n")
    ]


def select(space, statement, *sources, code=0, more=()):
    words = ("select", space.candidates(*sources), "--statement", space.write("task.md", statement), *more)
    return space.run(*words, "--write", "pick.py", code=code).stderr, space.root / "pick.py"


def test_examples_outweigh_the_majority(space):
    wrong = DOUBLE.replace("2", "3")
    said, pick = select(space, "f(1) ==> 2\r\nf(1, 2, 3) ==> 0\r\nf(2) ==> 4", wrong, wrong, DOUBLE)
    assert "Found 2 examples" in said
    assert pick.read_text() == DOUBLE


def test_a_wrong_example_is_set_aside_and_named(space):
    said, pick = select(
        space, "f(1) -> 2\nf(2) -> 5\nf(3) -> 6", *[DOUBLE.replace("x * 2", "x + 1")] * 2, DOUBLE
    )
    assert "task.md:2: set aside the example for f(2)" in " ".join(said.split())
    assert pick.read_text() == DOUBLE


def test_most_examples_and_the_users_own_are_never_set_aside(space):
    select(space, "f(1) -> 3\nf(2) -> 5\nf(3) -> 6", DOUBLE, code=1)
    select(space, "f(1) -> 2", DOUBLE, code=1, more=("--examples", space.write("e.txt", "assert f(1) == 3")))


def test_samples_make_it_a_task_of_standard_input(space):
    right = "def main():\n    print(int(input()) * 2)\nmain()\n"
    _, pick = select(space, "Sample Input 1\n\n4\n\nSample Output 1\n\n8\n", *["print(input())"] * 2, right)
    assert pick.read_text() == right


@pytest.mark.parametrize(
    ("statement", "result", "right"),
    [
        (
            "<pre><strong>Input:</strong> x = [2,1]\n<strong>Output:</strong> 0.33333</pre>",
            "",
            "return 1 / 3",
        ),
        ("Return them in any order.\nInput: x = [2,1]\nOutput: [1,2]", "", "return x"),
        ("Input: x = [2,1]\nOutput: [1,2]\nInput: x = [1]\nOutput: [1]", " -> None", "x.sort()"),
    ],
)
def test_leetcodes_conventions(space, statement, result, right):
    method = f"class Solution:\n    def f(self, x){result}:\n        "
    said, pick = select(space, statement, *[method + "x.append(0.4); return x[2:]"] * 2, method + right)
    assert right in pick.read_text()
    assert "set aside" not in said
