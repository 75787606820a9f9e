"""Programs run as one only where that cannot change an answer."""

import builtins
import types
from importlib import import_module

import pytest

from behavsel_cli.model.programs import Program
from behavsel_cli.source.fingerprint import fingerprint
from behavsel_cli.source.harmless import (
    ATTRIBUTES,
    BUILTINS,
    PURE_MODULES,
    is_harmless,
    may_hide_a_limit,
    may_run_when_collected,
)


@pytest.mark.parametrize(
    "source",
    [
        "def f(s): return s[1:], s[::-1], sorted(s.split(), key=len)",
        "from typing import List\nclass Solution:\n    def f(self, xs: List[int]) -> int: return _g(xs)",
        "from math import *\ndef f(x): return sqrt(x)",
        "import functools\n@functools.lru_cache(None)\ndef f(n): return n and f(n - 1)",
        "def f(x): return type(x) in (int, float) and '{:.2f} {a}'.format(x, a=1)",
        "if __name__ == '__main__': print(undefined(1))",
    ],
)
def test_plain_programs_are_harmless(source):
    assert is_harmless(Program(source))


@pytest.mark.parametrize(
    "source",
    [
        "import os",
        "import random",
        "import math; math.pi = 3",
        "import math; del math.pi",
        "import re; re.functools",
        "from sys import modules",
        "from operator import *; attrgetter('a')",
        "from typing import *; get_type_hints(f)",
        "from typing import Type",
        "from functools import wraps",
        "def f(): return locals()",
        "def f(eval=eval): pass",
        "class A:\n    x = getattr",
        "__builtins__['len'] = 0",
        "f.__code__",
        "(x for x in ()).gi_frame",
        "df.query('v > @lo')",
        "'{0.__code__}'.format(f)",
        "'{0:{1[a]}}'.format(f, g)",
        "(text if f else '{}').format(f)",
        "str.format(text, f)",
        "text.format_map(f)",
        "type('A', (), {})",
        "type(int)('A', (), {}) == 1",
        "type(*parts) == 1",
        "class A(int):\n    def __hash__(self): return 1",
        "match f:\n    case object(__globals__=names): pass",
        "\n".join(f"name{n}" for n in range(256)) + "\neval",
        "def f(:",
    ],
)
def test_a_way_to_look_around_or_change_what_is_shared_is_not(source):
    assert not is_harmless(Program(source))


def test_nothing_listed_leads_to_another_module_a_metaclass_or_shared_state():
    waiting = [*map(import_module, PURE_MODULES), *(getattr(builtins, name) for name in BUILTINS)]
    for _ in range(3):
        values = {id(it): it for it in waiting}.values()
        for value in values:
            assert not isinstance(value, list | dict | set | bytearray | types.FrameType | types.CodeType)
            assert not isinstance(value, types.ModuleType) or value.__name__ in PURE_MODULES
            assert not (isinstance(value, type) and issubclass(value, type))
        waiting = [getattr(value, name) for value in values for name in ATTRIBUTES.intersection(dir(value))]


def test_what_could_outlast_a_turn_or_feel_a_neighbour_is_found():
    assert may_run_when_collected(Program("def f():\n    try: yield\n    finally: print(1)"))
    assert may_run_when_collected(Program("def f(closable): yield from closable"))
    assert not may_run_when_collected(Program("def f(): yield sum(x for x in ())"))
    for clause in ("except:", "except (KeyError, Exception):", "finally:"):
        assert may_hide_a_limit(Program(f"try: pass\n{clause} pass"))
    assert not may_hide_a_limit(Program("try: pass\nexcept (KeyError, ValueError): pass"))


def merged(template, *names):
    return len({fingerprint(Program(template.replace("NAME", name)), exact=False) for name in names}) == 1


def test_local_names_are_ignored_only_where_they_cannot_show():
    assert merged("def f(s):\n    NAME = s[1:, 2]  # NAME\n    return NAME[:-1]", "a", "b")
    assert not merged("def f(NAME): return NAME", "a", "b")
    assert not merged("def f(s): return s[NAME:]", "1", "True")
    assert not merged("def f():\n    try: NAME += 1\n    except Exception as e: return str(e)", "a", "b")
    assert not merged("import inspect\ndef f(): return inspect.getsource(f)  # NAME", "a", "b")


def test_a_library_that_reads_local_names_gives_each_program_its_own_result(space):
    query = "import pandas\ndef f(x):\n    {} = x\n    return len(pandas.DataFrame(dict(v=[1, 2])).query('v > @lo'))"
    folder = space.candidates(query.format("limit"), query.format("lo"), inputs="[1]")
    assert space.signatures(folder) == {0: ["error:UndefinedVariableError"], 1: ["1"]}


def test_so_does_a_prelude_that_reads_them(space):
    prelude = space.write("prelude.py", "import sys\ndef names(): return sorted(sys._getframe(1).f_locals)")
    folder = space.candidates(
        *(f"def f(x):\n    {name} = 1\n    return names()" for name in "ab"), inputs="[1]"
    )
    assert space.clusters(folder, "--prelude", prelude) == [[0], [1]]
