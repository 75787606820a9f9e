"""Time limits may save time, but never change an answer. Every slow call here stops by itself."""

import itertools

import pytest
from test_limits import SPIN

SIEVE = """
known = []
def is_prime(n):
    if n < 10:
        return n in (2, 3, 5, 7)
    if not known:
        sieve = [True] * 400_000
        for p in range(2, 633):
            for multiple in range(2 * p, len(sieve), p):
                sieve[multiple] = False
        known.extend(sieve)
    return known[n] if n < len(known) else n % {} > 0
"""


def slow(seconds, result="x"):
    return f"{SPIN}def f(x):\n    spin({seconds})\n    return {result}\n"


def picks(space, *words):
    document = space.json("select", *words)
    return document["selected"], round(document["agreement"], 2)


def test_a_cache_built_on_first_need_is_not_heaviness(space):
    wrong = "def is_prime(n):\n    return n == 2 or n > 2 and n % 2 == 1 and n != 9\n"
    folder = space.candidates(wrong, wrong, *(SIEVE.format(k) for k in (2, 3, 5)), inputs="[2, 4, 7]")
    document = space.json("select", folder, "--extra", 40)
    assert document["selected"][0] >= 2
    assert [0, 1] in [it["members"] for it in document["clusters"]]


def test_identical_programs_are_one_cluster_whatever_the_order_of_inputs(space):
    counter = slow("{0: 5, 1: 0.05}.get(x, 0)")
    for order in ([0, 1, 2], [2, 1, 0]):
        sources = [counter, f"# A copy.\n{counter}", counter, "def f(x): return -x", "def f(x): return 0 - x"]
        folder = space.candidates(*sources, inputs=str(order))
        document = space.json("select", folder, "--timeout", 0.2)
        assert (document["selected"], document["clusters"][0]["members"]) == ([0], [0, 1, 2])
        assert sorted(document["clusters"][0]["signature"]) == ["1", "2", "error:Timeout"]


def test_generated_inputs_do_not_depend_on_the_order_of_the_given_ones(space):
    made = set()
    for order in itertools.islice(itertools.permutations([3, 10, 25]), 0, 6, 5):
        folder = space.candidates("def f(x): return x", inputs=str(list(order)))
        made.add(tuple(space.json("cluster", folder, "--extra", 10)["inputs"][3:]))
    assert [len(inputs) for inputs in made] == [10]


def test_a_generated_input_that_is_too_heavy_is_dropped_for_all(space):
    naive = [
        f"def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2) + {k} - {k}\n" for k in range(5)
    ]
    folder = space.candidates(*naive, "def fib(n): return n", "def fib(n): return 1", inputs="[1, 5, 10]")
    assert picks(space, folder, "--extra", 100) == ([0], 0.71)


def test_a_guess_is_dropped_only_if_it_takes_most_programs_long(space):
    sums = [f"def f(n):\n    return sum(i + {k} - {k} for i in range(n))\n" for k in range(3)]
    guesses = space.write("guesses.txt", "assert f(3) == 3\nassert f(20000) == 1\nassert f(100000000) == 2\n")
    done = space.run("cluster", space.candidates(*sums), "--guesses", guesses)
    assert "2 inputs, 1 cluster" in done.stdout
    assert "Skipped 1 guess" in done.stderr


@pytest.mark.parametrize(
    ("start", "end", "given"),
    [
        ("def f(x):\n    ", "    return {}\n", "[1, 2]"),
        ("x = int(input())\n", "print({})\n", "[{stdin: '2'}]"),
    ],
)
def test_programs_that_are_slow_on_everything_keep_their_inputs(space, start, end, given):
    busy = f"{start}sum(1 for _ in range(200_000))\n{end}"
    folder = space.candidates(
        busy.format("min(abs(x), 2)"), busy.format("x"), busy.format("+x"), inputs=given
    )
    document = space.json("select", folder, "--extra", 6)
    assert (document["generated"], document["selected"]) == (6, [1])


def test_an_input_that_is_heavy_for_a_large_minority_is_dropped_too(space):
    naive = [f"def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2) + {k} - {k}" for k in range(3)]
    wrong = [f"def fib(n): return {result}" for result in ("n", "+n", "1", "n * n")]
    document = space.json("select", space.candidates(*wrong, *naive, inputs="[1, 5, 10]"), "--extra", 100)
    assert document["selected"] == [4]
    assert "error:Timeout" not in document["clusters"][0]["signature"]


def test_a_hang_that_a_minority_shares_is_not_dropped_as_heavy(space):
    hanging = [f"def f(x):\n    while x > 20:\n        x += {k}\n    return x\n" for k in (1, 2)]
    folder = space.candidates(
        *hanging, *(f"def f(x): return {it}" for it in ("x", "+x", "x * 1")), inputs="[9]"
    )
    assert picks(space, folder, "--extra", 100, "--timeout", 0.1) == ([2], 0.6)


@pytest.mark.parametrize("fast", [0, 4])
def test_slow_programs_get_few_generated_inputs_but_those_that_tell_others_apart(space, fast):
    quick = [f"def f(x): return {it}" for it in ("x", "+x", "x * 1", "x - (x == 77)")][:fast]
    # A fixed amount of work: a loop that watches the clock runs fewer lines on a busy machine.
    busy = [f"def f(x):\n    sum(1 for _ in range(2_500_000))\n    return {it}\n" for it in ("x", "+x")]
    folder = space.candidates(*busy, *quick, inputs="[5]")
    documents = [space.json("select", folder, "--extra", 100, *more) for more in ([], ["--full-timeouts"])]
    assert documents[0]["inputs"] == documents[1]["inputs"]
    assert 8 <= documents[0]["generated"] <= 10
    assert documents[0]["clusters"][0]["members"] == ([0, 1, 2, 3, 4] if fast else [0, 1])


def test_many_slow_programs_are_waited_for_though_each_is_a_small_share(space):
    right = [slow("0.25 if x == 3 else 0", f"x + {k} - {k}") for k in range(8)]
    wrong = [f"def f(x): return x if x != 3 else {-1 if k < 6 else 100 + k}" for k in range(24)]
    folder = space.candidates(*wrong, *right, inputs="[1]")
    guesses = space.write("guesses.txt", "assert f(3) == 0\n")
    assert space.json("select", folder, "--guesses", guesses, "--timeout", 0.5)["selected"] == [24]


def test_slow_programs_outvote_fast_ones(space):
    right = [slow("0.04 if x else 0", result) for result in ("x", "x + 0", "x * 1")]
    folder = space.candidates("def f(x): return -x", "def f(x): return 0 - x", *right, inputs="[0, 1, 2]")
    assert picks(space, folder) == picks(space, folder, "--rank", "consensus") == ([2], 0.6)


def test_a_program_that_cannot_matter_is_not_waited_for(space):
    sources = [
        "def f(x): return x",
        "def f(x): return +x",
        slow("5 if x else 0", 7),
        slow("5 if x else 0", 8),
    ]
    folder = space.candidates(*sources, inputs="[0, 1]")
    assert "Not run to the end" in space.run("select", folder).stderr
    clusters = space.json("select", folder)["clusters"]
    assert [(it["signature"][1], it["finished"]) for it in clusters] == [
        ("1", True),
        *[("error:Unknown", False)] * 2,
    ]
    for words in (("cluster",), ("select", "--full-timeouts")):
        clusters = space.json(*words, folder, "--timeout", 0.1)["clusters"]
        assert [it["signature"][1] for it in clusters] == ["1", "error:Timeout", "error:Timeout"]


def test_one_that_misses_an_example_runs_no_further_except_in_cluster(space):
    folder = space.candidates("def f(x): return x", "def f(x): return 7", inputs="[{args: [1], expect: 1}]")
    assert space.json("cluster", folder, "--extra", 2)["clusters"][1]["signature"] == ["7"] * 3
    assert "reused" in space.run("select").stderr
    assert space.json("select")["clusters"][1]["signature"] == ["7", "error:Unknown", "error:Unknown"]


def test_a_slow_member_counts_towards_the_gate(space):
    folder = space.candidates(*["def f(x): return x"] * 2, slow(0.05), slow(5), inputs="[1, 2]")
    assert picks(space, folder, "--timeout", 0.2, "--min-agreement", 0.75) == ([0], 0.75)


def test_a_slow_loader_is_judged_like_any_other(space):
    slow_loader = f"{SPIN}READY = spin(0.2) or True\ndef f(x): return READY and x"
    folder = space.candidates(slow_loader, "def f(x): return x", inputs="[1, 2]")
    assert picks(space, folder) == ([0], 1)


def test_one_that_hangs_everywhere_is_not_waited_for_on_every_input(space):
    folder = space.candidates(*["def f(x): return x"] * 30, slow(5), inputs=str(list(range(20))))
    assert space.signatures(folder, "--timeout", 0.1)[30] == ["error:Timeout"] + ["error:Unknown"] * 19


ENDLESS = [
    "while x != 1:\n        x = x // 2 if x % 2 == 0 else 3 * x + 1",
    "found = []\n    while x:\n        found.append(x % 10)\n        x //= 10",
    "def odd(n): return abs(n) % 2\n    steps = 0\n    while odd(x):\n        steps += 1",
    "import math\n    while x != 3:\n        x = math.copysign(x / 2, 1)",
]
ENDING = [
    "n = 0\n    while n < 2_000_000:\n        n += 1",
    "items = iter(range(2_000_000))\n    while next(items, None) is not None:\n        pass",
    "left = []\n    def full(): return len(left) > 1_000_000\n    while not full():\n        left.append(0)",
    "a = b = []\n    while len(b) < 2_000_000:\n        a.append(0)",
    "import time\n    end = time.time() + 0.1\n    while time.time() < end:\n        pass",
    "def tick(seen=[0]):\n        seen[0] += 1\n        return seen[0]\n    while tick() < 1_000_000:\n        pass",
]


def test_only_a_loop_that_returns_to_a_state_is_called_endless(space):
    sources = [f"def f(x):\n    {body}\n    return 1\n" for body in ENDLESS + ENDING]
    clusters = space.json("cluster", space.candidates(*sources, inputs="[-5]"), "--timeout", 5)["clusters"]
    assert [(it["members"], it["signature"]) for it in clusters] == [
        ([4, 5, 6, 7, 8, 9], ["1"]),
        ([0, 1, 2, 3], ["error:Timeout"]),
    ]
    assert "never ends" in clusters[1]["errors"][0]["message"]


@pytest.mark.parametrize("body", ENDLESS[1:])
def test_each_endless_loop_is_proved_and_not_waited_for(space, body):
    folder = space.candidates(f"def f(x):\n    {body}\n", inputs="[-5]")
    assert "never ends" in space.run("cluster", folder).stdout


def test_a_whole_program_can_prove_a_loop_but_not_one_that_reads(space):
    reader = "import sys\nwhile sys.stdin.read(1):\n    pass\nprint('end')\n"
    folder = space.candidates("n = len(input())\nwhile n:\n    print(n)\n", reader)
    space.write("given/1.in", "a" * 900_000 + "\n")
    clusters = space.json("cluster", folder, "--inputs", "given")["clusters"]
    assert ("never ends" in clusters[0]["errors"][0]["message"], clusters[1]["errors"]) == (True, [])


def test_a_loop_that_fills_the_memory_is_not_called_endless(space):
    folder = space.candidates(
        "def f(x):\n    kept = []\n    while x:\n        kept.append(x)\n", inputs="[1]"
    )
    assert space.signatures(folder, "--memory", "32M", "--timeout", 20)[0] == ["error:MemoryError"]
