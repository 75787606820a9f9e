"""Candidates as people have them: their names, Markdown, entry function and helpers."""

import os
from textwrap import dedent

import pytest

from behavsel_cli.errors import UsageError
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Origin
from behavsel_cli.tasks.candidates import candidates_from_sources, load_candidates
from behavsel_cli.tasks.entry import check_entry, find_entry, fit_inputs, parameter_names
from behavsel_cli.tasks.helpers import find_helpers

CODE = "def f(x):\n    return x + 1\n"


def pool(*sources):
    return candidates_from_sources([dedent(source) for source in sources], "task")


@pytest.mark.parametrize(
    ("glob", "indices"),
    [
        (
            "solution_*.py",
            {"solution_2.py": 2, "solution_010.py": 10, "solution_3_old.py": 11, "solution_v2.py": 12},
        ),
        ("solution_1*.py", {"solution_1.py": 1, "solution_12.py": 12}),
        ("gpt4_*.py", {"gpt4_5.py": 5, "gpt4_best.py": 6}),
        ("*.py", {"a2b.py": 0, "a10b.py": 1, "B.py": 2}),
        ("*.md", {"3.md": 3, "reply-7.md": 7}),
    ],
)
def test_the_index_is_the_number_in_the_name(space, glob, indices):
    for name in [*indices, "._solution_5.py", "solution_6.py/solution_7.py"]:
        space.write(name, CODE)
    found = load_candidates(space.root, glob)
    assert [(os.path.basename(c.path), c.index) for c in found] == list(indices.items())
    assert len({candidate.program for candidate in found}) == 1


def test_a_repeated_number_or_no_match_is_an_error(space):
    space.write("cands/try_1.py", CODE)
    space.write("cands/try_01.py", CODE)
    with pytest.raises(UsageError, match=r"try_1\.py.*--glob"):
        load_candidates(space.root / "cands")
    with pytest.raises(UsageError, match=r"try_01\.py and try_1\.py"):
        load_candidates(space.root / "cands", "*.py")


def test_a_wide_glob_leaves_out_the_users_own_files(space):
    space.write("a.py", CODE)
    assert len(load_candidates(space.root, "*.py", [space.write("reference.py", CODE)])) == 1


def test_source_is_read_as_python_reads_it(space):
    code = "def f(x):\n    return 'é'\n"
    forms = [
        code.encode(),
        code.replace("\n", "\r\n").encode("utf-8-sig"),
        f"# coding: latin-1\n{code}".encode("latin-1"),
    ]
    folder = space.candidates(*forms, code.encode("latin-1"), inputs="- 1")
    assert space.clusters(folder) == [[0, 1, 2], [3]]
    assert "UTF-8" in space.run("cluster", folder).stdout


def test_odd_files_fail_to_load_and_leak_nothing(space):
    folder = space.root / space.candidates(CODE, "", inputs="- 1")
    os.truncate(folder / "solution_1.py", 1 << 30)
    os.mkfifo(folder / "solution_2.py")
    (folder / "solution_3.py").symlink_to(space.write("private/settings.py", "hunter2 hunter2"))
    (folder / "solution_4.py").symlink_to(space.write("cands/.env", "hunter2 hunter2"))
    (folder / "solution_5.py").symlink_to(space.write("earlier/solution_9.py", CODE))
    assert [bool(c.program.unreadable) for c in load_candidates(folder)] == [False, *[True] * 4, False]
    done = space.run("cluster", folder)
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "reply",
    [
        f"Here's the code:\n\n```python\n{CODE}```\n\nIt adds one.",
        f"```\n{CODE}",
        f"Sure: ```Python3\n{CODE.rstrip()}```",
        f"~~~py\n{CODE}~~~".replace("\n", "\r\n"),
        f"{CODE}```\nThat's all.\n```python\nprint(f(1))\n```",
        "1. Write it:\n    ```python\n    def f(x):\n        return x + 1\n    ```\n",
        f"```bash\npip install x\n```\n```python\n{CODE}```\nUse:\n```python\nprint(f(1))\n```\n```\n2\n```",
        f"```python\n{CODE}```\n```python\nfrom solution import f\ndef test_f():\n    assert f(1)\n```",
        f"<think>\n```python\ndef draft(): pass\n```\n</think>\n```python\n{CODE}```",
        f"```python\n{CODE}```\nOr:\n```python\ndef f(x):\n    return (",
    ],
)
def test_the_code_is_taken_from_a_reply_at_its_own_lines(reply):
    (candidate,) = candidates_from_sources([reply], "task")
    assert candidate.from_markdown
    assert candidate.program.source.strip() == CODE.strip()
    before = candidate.program.as_in_file.partition("def f")[0]
    assert before.count("\n") == reply.partition("def f")[0].count("\n")


@pytest.mark.parametrize(
    "source",
    [
        'def f(x):\n    """\n    ```python\n    f(1)\n    ```\n    """\n',
        'def f(x):\n    """\n    ```python\n    def f(x): return 1\n    ```\n',
        '"""\n```python\ndef f(x): return 1\n```\n"""\ndef f(x):\n    return (',
        "```java\nclass A {}\n```",
    ],
)
def test_other_source_is_never_rewritten(source):
    assert pool(source)[0].program.source == source


def test_blocks_are_joined_and_errors_show_the_replys_line(space):
    joined = "```python\nimport math\n```\nA helper:\n```python\ndef g(x):\n    return math.floor(x)\n```\n"
    joined += 'Then:\n```python\ndef f(x):\n    """\n    ```\n    """\n    return g(x) + 1\n```'
    folder = space.candidates(CODE, joined, "Here:\n\n```python\ndef f(x)\n    pass\n```", inputs="- 1")
    assert space.clusters(folder) == [[0, 1], [2]]
    done = space.run("cluster", folder)
    assert "Markdown" in done.stderr
    assert "line 4" in done.stdout


def test_every_kind_of_definition_is_the_entry(space):
    folder = space.candidates(
        "class Solution:\n    def f(self, x):\n        return self.g(x)\n    g = lambda self, x: x",
        "async def f(x):\n    return x",
        "f = lambda x: x",
        "import functools\n@functools.cache\ndef f(x):\n    return x",
        "def g(x):\n    return x\ndef f(x):\n    return g(x)\ndef main():\n    print(f(1))\nmain()",
        inputs="- 1",
    )
    assert space.clusters(folder) == [[0, 1, 2, 3, 4]]


def test_shared_helpers_and_demos_are_not_the_entry():
    source = """
        def is_prime(n): ...
        def count(n): return is_prime(n) + count(n - 1)
        def test_count(case): count(1)
        def show(): count(2)
    """
    assert find_entry(pool(source, source, "def (")) == "count"


def test_an_ambiguous_entry_lists_the_choices_unless_the_calls_settle_it():
    candidates = pool(*["def encode(s): ...\ndef decode(s): ..."] * 2)
    with pytest.raises(UsageError, match=r"encode, decode.*--entry"):
        find_entry(candidates)
    assert find_entry(candidates, {"decode", "len"}) == "decode"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ndef f(:", r"task\[0\]:2"),
        ("print(input())", "--stdin"),
        ("class A:\n  def go(self): ...", r"A\.go"),
    ],
)
def test_no_function_is_explained(source, message):
    with pytest.raises(UsageError, match=message):
        find_entry(pool(source))


@pytest.mark.parametrize(
    ("source", "entry"),
    [
        ("total = sum", "total"),
        ("from math import gcd", "gcd"),
        ("from math import *", "gcd"),
        ("try:\n  from x import y\nexcept ImportError:\n  def go(): ...", "go"),
        ("class A:\n  def go(self): ...", "A.go"),
        ("class B:\n  def go(self): ...\nclass Solution(B): ...", "go"),
        ("def broken(:", "anything"),
    ],
)
def test_a_named_entry_may_be_bound_in_any_way(source, entry):
    check_entry(pool(source), entry)


def test_a_misspelt_entry_gets_the_close_choices():
    with pytest.raises(UsageError, match="Did you mean absolute"):
        check_entry(pool("def absolute(x): ...\ndef other(): ..."), "absolut")


def test_parameter_names_are_the_commonest():
    candidates = pool(
        "def f(x): ...", "def f(a, b=1, *, c): ...", "class Solution:\n  def f(self, a, b): ..."
    )
    assert parameter_names(candidates, "f") == ("a", "b")


def test_an_input_that_fits_no_candidate_gets_the_nested_list_hint(space):
    folder = space.candidates("def f(xs):\n    return xs", inputs="- [[1]]\n- [1, 2, 3]")
    message = " ".join(space.run("cluster", folder, code=2).stderr.split())
    assert "inputs.yaml:2" in message
    assert "[[1, 2, 3]]" in message


@pytest.mark.parametrize("rare", ["def f(*args): ...", "@wrap\ndef f(x): ...", "def f(x): ...\nf = wrap(f)"])
def test_one_candidate_is_enough_for_an_input_but_not_for_a_guess(rare):
    trusted, guess = Case(Arguments((1, 2))), Case(Arguments((1, 2)), origin=Origin.GUESSED)
    assert fit_inputs([trusted, guess], pool(*[CODE] * 40, rare), "f") == ([trusted], 1)


def test_helpers_are_what_is_imported_and_never_the_answers(space):
    shared = {
        "util.py": "import deep.er.leaf, reference, secret",
        "deep/er/leaf.py": "from .. import top",
        "deep/top.py": "",
        "pkg/__init__.py": "from .part import x",
        "pkg/part.py": "",
    }
    hidden = [
        "unused",
        "secret",
        "solution_1",
        "reference",
        "test_f",
        "f_test",
        "tests/a",
        "conftest",
        "examples",
    ]
    for name, text in (shared | {f"{name}.py": "" for name in hidden}).items():
        space.write(f"cands/{name}", text)
    folder = space.root / "cands"
    (folder / "outside.py").symlink_to(space.write("private.py", ""))
    (folder / "alias.py").symlink_to("reference.py")
    source = "import util, pkg, outside, alias, " + ", ".join(hidden[1:]).replace("/", ".")
    assert [name for name, _ in find_helpers(folder, [source], [folder / "secret.py"])] == sorted(shared)
