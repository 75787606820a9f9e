"""The user's generator, validator and checker."""

import ast

import pytest

from behavsel_cli.errors import UsageError

READ = "n = int(input())\na = list(map(int, input().split()))\n"
SUM, SUM_OF_DISTINCT = READ + "print(sum(a))", READ + "print(sum(set(a)))"
SIZED = """
def generate(rng, size):
    a = [rng.randint(10, 14) for _ in range(1 + int(size * 3000))]
    return f"{len(a)}\\n{' '.join(map(str, a))}"
"""
SCRIPT = """
import random, sys
def generate(count, top):
    return [random.randint(10, top) for _ in range(count)]
assert int(sys.argv[1]) > 0
a = generate(random.randint(1, 6), 14)
print(len(a))
print(*a)
"""
LISTS = "def generate(rng, size):\n    return ([rng.randint(1, 9) for _ in range(1 + int(size * 2000))],)"
DIVISOR = (
    "def check(given, expected, got):\n    return 1 < int(got) < int(given) and int(given) % int(got) == 0"
)
DIVISORS = [
    "n = int(input())\nprint(next(d for d in range(2, n) if n % d == 0))",
    "n = int(input())\nprint(max(d for d in range(2, n) if n % d == 0))",
    "print('none')",
    "print(input())",
]


SETTINGS = {"jobs": 1, "timeout": 0.5}


@pytest.mark.parametrize("generator", [SIZED, SCRIPT], ids=["function", "script"])
def test_a_stress_test_needs_no_sample(space, generator):
    files = space.write("brute.py", SUM), space.write("fast.py", SUM_OF_DISTINCT)
    options = "--stdin", "--generator", space.write("g.py", generator), "--extra", 20
    [found] = space.json("diff", *files, *options, code=1)["candidates"]
    count, first, second = ast.literal_eval(found["input"]).split()
    assert (count, first) == ("2", second) and 10 <= int(first) <= 14


def test_shrinking_stays_within_the_validator(behavsel):
    valid = (
        "def valid(text):\n    n, *a = map(int, text.split())\n    return n == len(a) >= 4 and min(a) >= 5"
    )
    result = behavsel.diff(SUM, [SUM_OF_DISTINCT], stdin=True, generator=SIZED, validator=valid, extra=20)
    count, *numbers = map(int, ast.literal_eval(result.candidates[0].input).split())
    assert count == 4 and min(numbers) >= 5


def test_a_generator_replaces_the_usual_one_and_implies_extra_inputs(behavsel):
    result = behavsel.cluster(["def f(a): return sum(a)"], generator=LISTS)
    lists = [ast.literal_eval(call[1:]) for call in result.inputs]
    assert len(lists) == 100 and {number for items in lists for number in items} == set(range(1, 10))
    assert min(map(len, lists)) == 1 and max(map(len, lists)) < 1000


def test_a_generator_may_return_objects(behavsel):
    generator = (
        "from fractions import Fraction\ndef generate(rng, size): return (Fraction(rng.randint(1, 9), 7),)"
    )
    programs = ["def f(x): return x.denominator", "def f(x): return 7"]
    result = behavsel.cluster(
        programs, generator=generator, validator="def valid(x): return x.numerator < 3", extra=20
    )
    assert [it.members for it in result.clusters] == [[0], [1]] and result.generated == 3


def test_a_generator_may_return_instances_of_its_own_class(behavsel):
    generator = "class Box:\n    def __init__(self, n): self.n = n\n"
    generator += "def generate(rng, size): return (Box(rng.randint(1, 3)),)"
    result = behavsel.cluster(["def f(box): return box.n"], generator=generator, extra=20)
    assert sorted(result.clusters[0].signature) == ["1", "2", "3"]


def test_a_validator_drops_what_it_refuses_or_fails_on(behavsel):
    programs = ["def f(a, b): return a // b", "def f(a, b): return int(a / b)"]
    valid = "def valid(a, b):\n    1 / b\n    return a >= 0 <= b"
    result = behavsel.cluster(
        programs, inputs=[(7, 2), (0, 3)], guesses=["assert f(-1, 2) == 0"], validator=valid, extra=40
    )
    assert [it.members for it in result.clusters] == [[0, 1]] and result.generated == 40


@pytest.mark.parametrize(
    ("role", "source", "message"),
    [
        (
            "generator",
            "def generate(rng, size):\n    return 1 / 0",
            "generator:2: the generator failed on size 0: Zero",
        ),
        ("generator", "def generate(rng, size):\n    return [1]", "Return the arguments as a tuple"),
        ("generator", "def make(rng, size): pass", "must define generate(rng, size)"),
        ("generator", "def generate(rng, size:", "does not load: SyntaxError"),
        ("validator", "def valid(a):\n    return len(a) > 2", "rejects the given input f([1, 2])"),
        (
            "validator",
            "def valid(a):\n    return a == [1, 2] or typo",
            "validator:2: the validator failed: NameError",
        ),
        ("validator", "def allowed(a): pass", "does not define 'valid'"),
        ("checker", "def check(given, expected, got): pass", "rejects the given answer to f([1, 2])"),
        ("checker", "def check(expected, got): return True", "TypeError"),
    ],
)
def test_a_hooks_fault_is_the_users(behavsel, role, source, message):
    with pytest.raises(UsageError) as raised:
        behavsel.select(
            ["def f(a): return sum(a)"], examples=["assert f([1, 2]) == 3"], extra=5, **{role: source}
        )
    assert message in str(raised.value)


def test_a_validator_and_a_generator_that_disagree_are_refused(behavsel):
    with pytest.raises(UsageError, match="rejects every input that the generator makes"):
        behavsel.select([SUM], stdin=True, generator=SIZED, validator="def valid(text): return False")


def test_a_checker_that_always_fails_makes_no_difference_up(behavsel):
    with pytest.raises(UsageError, match="the checker failed: TypeError"):
        behavsel.diff(
            DIVISORS[0], DIVISORS[1:2], inputs=[{"stdin": "12\n"}], checker="def check(a): pass", extra=0
        )


def test_a_hook_is_confined(space):
    secret = space.write("private/secret.txt", "3\n")
    generator = space.write("g.py", f"def generate(rng, size):\n    return open({str(secret)!r}).read()")
    done = space.run("select", space.candidates(SUM), "--stdin", "--generator", generator, code=2)
    assert "g.py:2: the generator failed" in done.stderr


def test_several_answers_need_a_checker_and_the_message_says_so(space):
    folder = space.candidates(*DIVISORS, inputs='[{stdin: "12\\n", expect: 3}, {stdin: "35\\n"}]')
    assert "--checker" in space.run("select", folder, code=1).stderr
    document = space.json("select", folder, "--checker", space.write("check.py", DIVISOR))
    assert [it["members"] for it in document["clusters"] if it["passes_examples"]] == [[0, 1]]


def test_diff_and_score_ask_the_checker(behavsel):
    options = {"inputs": [{"stdin": "12\n", "expect": "3"}], "checker": DIVISOR}
    verdicts = [
        it.verdict == "differs"
        for it in behavsel.diff(DIVISORS[0], DIVISORS[1:], extra=0, **options).candidates
    ]
    assert verdicts == [False, True, True]
    assert behavsel.score(DIVISORS, **options).passed == [True, True, False, False]


def test_a_functions_checker_gets_arguments_and_plain_values(behavsel):
    check = "def check(given, expected, got):\n    return all(given[0][at] == max(given[0]) for at in got)"
    programs = ["def f(a): return [0]", "def f(a): return iter([2])", "def f(a): return [1]"]
    result = behavsel.select(programs, examples=["assert f([5, 1, 5]) == [0, 2]"], checker=check)
    assert [it.members for it in result.clusters if it.passes_examples] == [[0, 1]]


@pytest.mark.parametrize(
    "strained",
    [
        "def f(a): return a[0] + f(a[1:]) if a else 0",
        "def f(a):\n    for _ in range(len(a) ** 3 if len(a) > 1500 else 0): pass\n    return sum(a)",
        "def f(a): return sum(a[:1500])",
    ],
    ids=["too deep", "too slow", "wrong"],
)
def test_a_program_that_cannot_bear_the_largest_inputs_is_not_the_pick(behavsel, strained):
    programs = [strained, "def f(a): return sum(a)", "def f(a): return sum(reversed(a))"]
    result = behavsel.select(programs, generator=LISTS, extra=10)
    assert result.clusters[0].members == [0, 1, 2] and result.selected[0] != 0
