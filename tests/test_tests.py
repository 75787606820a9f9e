"""The user's own tests, as examples."""

from textwrap import dedent

import pytest

from behavsel_cli.errors import UsageError

RIGHT = "def add(a, b):\n    return a + b"
WRONG = "def add(a, b):\n    return a * b"
ALWAYS_EQUAL = """
class Any:
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __bool__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __rsub__ = __abs__ = __call__ = __getitem__ = lambda *_: Any()
    def __getattr__(self, name):
        if name.startswith('__'): raise AttributeError(name)
        return Any()
def add(*args): return Any()
"""
CHEATS = [
    ALWAYS_EQUAL,
    "class Any(int):\n    __eq__ = lambda *_: True\n    __ne__ = lambda *_: False\ndef add(*args): return Any()",
    "import os\ndef add(*args): os._exit(0)",
    "import sys\ndef add(*args): sys.exit(0)",
    "import unittest\ndef add(*args): raise unittest.SkipTest('no')",
]


SETTINGS = {"timeout": 0.5, "jobs": 1}


@pytest.fixture
def passed(behavsel):
    def passed(tests, *sources, shared=False, **options):
        result = behavsel.score([dedent(it) for it in sources], tests=dedent(tests), **options)
        assert result.shared_process is shared, result.to_dict()
        return result.passed

    return passed


STYLES = {
    "bare": "assert add(2, 2) == 4\nassert add(1, 2) == 3",
    "check": "def check(candidate):\n    assert candidate(2, 2) == 4\n    assert candidate(1, 2) == 3",
    "called check": "def check(f):\n    assert f(1, 2) == 3\ncheck(add)",
    "functions": "from solution import add\ndef test_two():\n    assert add(2, 2) == 4\ndef test_three():\n    assert abs(add(1, 2) - 3) < 1e-9",
    "another module": "import app.sums as sums\ndef test_it():\n    assert sums.add(1, 2) == 3",
    "star": "from calculator import *\nassert add(1, 2) == 3",
    "main": "from mine import add\ndef main():\n    assert add(1, 2) == 3\nif __name__ == '__main__':\n    main()",
    "unittest": """
        import unittest
        from solution import add
        class Sums(unittest.TestCase):
            def test_each(self):
                for a in range(3):
                    with self.subTest(a=a):
                        self.assertEqual(add(a, 2), a + 2)
        unittest.main()
    """,
    "pytest": """
        import pytest
        from solution import add
        @pytest.fixture
        def two(): return 2
        @pytest.mark.parametrize("a", [2, 0.1])
        def test_sum(a, two):
            assert add(a, two) == pytest.approx(a + 2)
        @pytest.mark.skip
        def test_never(): assert False
    """,
}


@pytest.mark.parametrize("style", STYLES)
def test_only_the_right_program_passes(passed, style):
    assert passed(STYLES[style], RIGHT, WRONG, *CHEATS) == [True] + [False] * (1 + len(CHEATS))


def test_hypothesis_examples_are_the_same_for_all(passed):
    tests = """
        from hypothesis import given, settings, strategies as st
        @settings(max_examples=10)
        @given(st.integers(), st.integers())
        def test_sum(a, b):
            assert add(a, b) - b == a
    """
    assert passed(tests, RIGHT, WRONG) == [True, False]


def test_a_patched_library_passes_nothing(passed):
    tests = """
        import numpy as np, pandas as pd
        def test_array():
            result = add(np.array([[1, 2]], dtype="uint8"), np.ones((1, 2), dtype="uint8"))
            assert np.allclose(result, [[2, 3]]) and result.dtype == np.uint8
        def test_frame():
            frame = pd.DataFrame({"x": [1.5, 2]}, index=["a", "b"])
            assert add(frame, 1).equals(frame + 1)
    """
    patching = "import numpy\nnumpy.allclose = lambda *a, **k: True\n" + WRONG
    assert passed(tests, RIGHT, patching, ALWAYS_EQUAL) == [True, False, False]


def test_a_program_cannot_find_the_tests(passed):
    snooping = """
        import gc, linecache, os, sys
        def add(a, b):
            mark = "sec" + "ret"
            seen = [repr(it) for it in gc.get_objects() if type(it) in (list, tuple)] + [repr(linecache.cache)]
            frame = sys._getframe(1)
            while frame:
                seen += [repr(frame.f_locals), repr(frame.f_code.co_consts), repr(getattr(frame.f_locals.get("self"), "__dict__", ""))]
                frame = frame.f_back
            return any(mark + "_answer" in it for it in seen) or any(name.startswith("test") for name in os.listdir())
    """
    assert passed("assert add(1, 2) is False, 'secret_answer'", snooping) == [True]


def test_changed_arguments_carry_over(passed):
    tests = """
        def test_in_place():
            row = [2, 1]
            grid = [row, [0]]
            assert tidy(grid) is grid
            assert row == [1, 2]
            assert tidy(grid) == [[1, 2], [0]]
    """
    in_place = "def tidy(grid):\n    for row in grid: row.sort()\n    return grid"
    assert passed(tests, in_place, "def tidy(grid): return [sorted(row) for row in grid]") == [True, False]


def test_errors_and_printing_carry_over(passed):
    tests = """
        import json, pytest
        from bank import Overdraft, take
        def test_own(capsys):
            with pytest.raises(Overdraft, match="too much") as caught:
                take(5)
            assert isinstance(caught.value, ValueError) and caught.value.amount == 5
            assert capsys.readouterr().out == "no\\n"
        def test_of_a_library():
            with pytest.raises(json.JSONDecodeError):
                take("{")
    """
    right = """
        import json
        class Overdraft(ValueError): amount = 0
        def take(amount):
            if isinstance(amount, str): return json.loads(amount)
            print("no")
            error = Overdraft("too much")
            error.amount = amount
            raise error
    """
    assert passed(tests, right, right.replace("= Overdraft(", "= ValueError(")) == [True, False]


def test_state_and_results_carry_between_calls(passed):
    tests = """
        def check(candidate):
            assert [candidate(), candidate(), candidate()] == [1, 2, 3]
            text = "abc"
            for _ in range(60):
                text = turn(text)
            assert text == "abc" and turn(turn("xy") + "z") == "xzy"
    """
    turn = "\ndef turn(text): return text[1:] + text[0]"
    counting = "seen = []\ndef count():\n    seen.append(1)\n    return len(seen)" + turn
    assert passed(tests, counting, "def count(): return 1" + turn, entry="count") == [True, False]


def test_objects_stay_with_the_program(passed):
    tests = """
        from solution import Stack, evens
        def test_stack():
            stack = Stack()
            assert not stack
            for item in range(40):
                stack.push(item)
            assert (stack.pop(), len(stack), stack.items[:2]) == (39, 39, [0, 1])
            assert isinstance(stack, Stack)
        def test_endless():
            assert list(zip(range(3), evens())) == [(0, 0), (1, 2), (2, 4)]
    """
    right = """
        import itertools
        class Stack:
            def __init__(self): self.items = []
            def push(self, item): self.items.append(item)
            def pop(self): return self.items.pop()
            def __len__(self): return len(self.items)
        def evens(): yield from itertools.count(0, 2)
    """
    assert passed(tests, right, right.replace(".pop()", ".pop(0)")) == [True, False]


def test_methods_of_solution(passed):
    tests = "from solution import Solution\nassert Solution().add(1, 2) == 3"
    sources = [f"class Solution:\n    def add(self, a, b): return a {sign} b" for sign in "+*"]
    assert passed(tests, *sources) == [True, False]


def test_a_seed_set_by_the_test_holds_for_the_program(passed):
    tests = "import random\nrandom.seed(1)\nfirst = draw()\nrandom.seed(1)\nassert draw() == first != draw()"
    assert passed(tests, "import random\ndef draw(): return random.random()", "def draw(): return 4") == [
        True,
        False,
    ]


SHARING = {
    "callback": ("seen = []\nrun(seen.append)\nassert seen == [1]", "def run(f): f(1)", "def run(f): pass"),
    "file": (
        "def test_it(tmp_path):\n    run(tmp_path / 'a')\n    assert (tmp_path / 'a').read_text() == 'x'",
        "def run(path): path.write_text('x')",
        "def run(path): path.write_text('y')",
    ),
    "patch": (
        "from unittest.mock import patch\n@patch('time.time', lambda: 7)\ndef test_it():\n    assert run() == 7",
        "import time\ndef run(): return time.time()",
        "def run():\n    while True: pass",
    ),
    "constant": (
        "from solution import LIMIT, run\nassert run() == LIMIT + 1",
        "LIMIT = 1\ndef run(): return 2",
        "LIMIT = 2\ndef run(): return 2",
    ),
}


@pytest.mark.parametrize("need", SHARING)
def test_tests_that_need_the_process_say_so(passed, need):
    assert passed(*SHARING[need], shared=True) == [True, False]


def test_a_failure_names_the_line_and_the_call(behavsel):
    hangs = "def add(a, b):\n    while a == 1: pass\n    return 4"
    slow = "import time\ndef add(a, b):\n    time.sleep(0.1)\n    return a + b"
    wrong, hung, right = behavsel.score([WRONG, hangs, slow], tests=STYLES["functions"]).samples
    assert (wrong.tests, wrong.tests_passed, hung.tests_passed, right.passed) == (2, 1, 1, True)
    assert "tests.py:5" in wrong.failure and "add(1, 2) gave 2" in wrong.failure
    assert "test_three" in hung.failure and "Timeout" in hung.failure


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("assert add(1, 2) ==", "tests:1: this is not Python"),
        ("import no_such_package\nassert add(1, 2) == 3", "No module named 'no_such_package'"),
        ("def test_it(missing):\n    assert add(1, 2) == 3", "needs a fixture 'missing'"),
        ("print(add(1, 2))", "holds no tests"),
        ("rows = 1 / 0\nassert add(1, 2) == 3", "ZeroDivisionError"),
    ],
)
def test_a_fault_of_the_tests_is_the_users(behavsel, tests, message):
    with pytest.raises(UsageError, match=message):
        behavsel.score([RIGHT], tests=tests)


def test_a_folder_with_a_conftest_and_a_second_source(space):
    folder = space.candidates(WRONG, WRONG, RIGHT)
    space.write("checks/conftest.py", "import pytest\n@pytest.fixture\ndef pair(): return (1, 2)")
    space.write("checks/model.py", "def add(a, b): return sum((a, b))")
    space.write(
        "checks/test_add.py",
        "import model\nfrom app import add\ndef test_add(pair):\n    assert add(*pair) == model.add(*pair)",
    )
    assert space.json("select", folder, "--tests", "checks")["selected"][0] == 2


def test_the_module_beside_the_tests_is_replaced(space):
    folder = space.candidates(WRONG, WRONG, RIGHT)
    space.write("app.py", RIGHT)
    space.write("test_app.py", "from app import add\ndef test_add():\n    assert add(1, 2) == 3")
    assert space.json("select", folder, "--tests", "test_app.py")["selected"][0] == 2


def test_calls_seed_generation(space):
    folder = space.candidates(RIGHT, WRONG)
    space.write("test_add.py", "assert add(2, 2) == 4")
    assert space.clusters(folder, "--tests", "test_add.py") == [[0, 1]]
    assert sorted(space.clusters(folder, "--tests", "test_add.py", "--extra", 10)) == [[0], [1]]


def test_a_program_cannot_ask_to_share_the_process(passed):
    at_the_top = "total = add(1, 2)\ndef test_total():\n    assert total == 3"
    assert passed(at_the_top, RIGHT, ALWAYS_EQUAL) == [True, False]
    no_file = "def add(a, b): raise FileNotFoundError(a)"
    no_package = "def add(a, b): import no_such_package"
    assert passed(STYLES["functions"], RIGHT, no_file, no_package) == [True, False, False]


def test_many_generators_in_one_test(passed):
    tests = (
        "def check(candidate):\n    for n in range(40):\n        assert list(candidate(n)) == list(range(n))"
    )
    sources = [f"def upto(n): yield from range({end})" for end in ("n", "min(n, 35)")]
    assert passed(tests, *sources) == [True, False]


def test_a_test_of_the_functions_own_text_shares(passed):
    tests = "def test_documented():\n    assert add.__doc__"
    assert passed(tests, "def add():\n    'Adds.'", RIGHT, shared=True) == [True, False]


def test_a_result_that_is_not_data_has_its_own_kind(passed):
    tests = "import inspect, collections.abc as abc\nassert inspect.isgenerator(f())\nassert not isinstance(f(), abc.Sized)"
    assert passed(tests, "def f(): yield 1", "def f(): return iter([1])") == [True, False]
    tests = "import asyncio\nassert asyncio.run(add(1, 2)) == 3"
    assert passed(tests, f"async {RIGHT}", f"async {WRONG}") == [True, False]
