"""Model replies as they come: drafts, snippets, prose, completions, demos and LeetCode's conventions."""

import random
import subprocess
import sys

import pytest

from behavsel_cli.model.programs import Completion
from behavsel_cli.source.demos import without_demo
from behavsel_cli.source.replies import program_in
from behavsel_cli.tasks.candidates import candidates_from_sources

F = "def f(x):\n    y = x * 2\n    return y\n"
DRAFT = "def f(x):\n    return x\n"
SCRIPT = "n = int(input())\nprint(n * 2)\n"
MAIN = "def main():\n    n = int(input())\n    print(n * 2)\n\nmain()\n"
HELPER = "def twice(n):\n    return n * 2\n"
FUTURE = "from __future__ import annotations\n"
LIKE_MARKERS = (
    "def f(x):\n    y = x[END]\n    y = [DONE]\n    return '<s>a</s>b', '<|endoftext|>', '</think>'\n"
)
PROMPT = 'import math\n\ndef half(x):\n    return x / 2\n\ndef f(x):\n    """Twice x."""\n'
BODY = "    y = math.floor(half(x) * 4)\n    if y:\n        return y\n    return 0\n"


def fence(code, label="python"):
    return f"\n```{label}\n{code}```\n"


def taken(sample):
    return candidates_from_sources([sample], "task")[0].program


def run(source):
    names = {}
    exec(source, names)
    return names


@pytest.mark.parametrize(
    ("reply", "program"),
    [
        (fence("# A long draft.\n" * 9 + SCRIPT.replace("2", "3")) + "Wrong. Fixed:" + fence(SCRIPT), SCRIPT),
        (fence(MAIN.replace("2", "3")) + "Wrong. Fixed:" + fence(MAIN), MAIN),
        (fence(MAIN.replace("2", "3")) + "Simpler:" + fence(SCRIPT), SCRIPT),
        (fence(SCRIPT.replace("2", "3")) + "Better:" + fence(MAIN), MAIN),
        (fence(HELPER) + "In full:" + fence(SCRIPT), SCRIPT),
        (
            fence(HELPER) + "Then:" + fence("print(twice(int(input())))\n"),
            HELPER + "print(twice(int(input())))\n",
        ),
        (fence(SCRIPT, "") + fence("This reads a number, and prints twice as much as that.\n", ""), SCRIPT),
        (fence(SCRIPT) + "Output:" + fence("1\n" * 40, ""), SCRIPT),
        (fence(SCRIPT) + "The key line:" + fence("print(n * 2)\n"), SCRIPT),
        (fence(HELPER + SCRIPT) + "Note the helper:" + fence(HELPER), HELPER + SCRIPT),
        ("The key step:" + fence("y = x * 2\n") + "Full code:" + fence(F), F),
        (fence(F) + "In outline:" + fence("def f(x):\n    ...\n"), F),
        (fence("import math\n" + DRAFT + "assert 0\n") + "Fixed:" + fence(F), F),
        (
            fence("import math\n" + DRAFT) + fence("def f(x): return math.pi\n"),
            "import math\ndef f(x): return math.pi\n",
        ),
        (
            fence("def f(x): return twice(x)\n") + "where" + fence(HELPER),
            "def f(x): return twice(x)\n" + HELPER,
        ),
        (f"<think>{fence(DRAFT)}</think>\n{F}", F),
        (f"Hmm.{fence(DRAFT)}</think>Here it is:\n\n{F}\nIt's done.", F),
        (f"Sure! Here's one:\n\n{F}\nFor example, f(2) is 4.\n- It can't fail.", F),
        (f"Try this:\n{DRAFT}That is wrong. Use this:\n{F}", F),
        (f"Here you go:\n{F}Usage:{fence('print(f(1))' + chr(10))}", F),
        (f"Read it, then print:\n\n{SCRIPT}\nThat is all.", SCRIPT),
        (f"[BEGIN]\n{F}[DONE]\n", F),
        (f"[PYTHON]\n{F}[/PYTHON]", F),
        (f"python\n{F}", F),
        (f"<|channel|>analysis<|message|>{fence(DRAFT)}<|end|><|channel|>final<|message|>{F}<|return|>", F),
        (f"analysisWe need f.{fence(DRAFT)}assistantfinal{F}", F),
        (
            f"<|begin_of_thought|>{fence(DRAFT)}<|end_of_thought|><|begin_of_solution|>{F}<|end_of_solution|>",
            F,
        ),
        (f"◁think▷{fence(DRAFT)}◁/think▷{F}", F),
        (f"<seed:think>{fence(DRAFT)}</seed:think>{F}", F),
        (f"````markdown{fence(F)}````", F),
        (fence("!pip install numpy\n" + F), F),
        (fence(F) + "A common mistake is to write:" + fence(DRAFT), F),
        (fence(F) + "**The original version, for comparison:**" + fence(DRAFT), F),
        (fence(F) + fence("# Wrong\n" + DRAFT), F),
        (fence(DRAFT) + "That was the wrong approach. Here it is again:" + fence(F), F),
        (fence(DRAFT) + "Fixing the buggy version:" + fence(F), F),
        (
            fence(SCRIPT) + "Try it:" + fence("import io, sys\nsys.stdin = io.StringIO('5')\n" + SCRIPT),
            SCRIPT,
        ),
        (f"Hmm.{fence(DRAFT).rstrip()}</think>{F}", F),
        (f"<think>{fence(DRAFT).rstrip()}</think>{fence(F).lstrip()}", F),
        (f"[BEGIN]\n{DRAFT}[DONE]\nNo, rather:\n[BEGIN]{F.rstrip()}[DONE]", F),
        (f"Sure! {F}f(2) returns 4.", F),
        (f"Steps:\n1. Double it,\n   then stop\n\n{F}", F),
        (fence(F) + "The stub was:" + fence("def f(x):\n    pass\n"), F),
        (fence(DRAFT + "print(f(int(input())))\n") + "Replace f:" + fence(F), F + "print(f(int(input())))\n"),
        (fence(F) + fence("def check():\n    assert f(1)\ncheck()\n"), F + "def check():\n    assert f(1)\n"),
        (fence(HELPER) + fence(FUTURE + F), FUTURE + HELPER + F),
        (fence(LIKE_MARKERS), LIKE_MARKERS),
        (F + "<|endoftext|>import os", F),
        (F.replace("    ", "\xa0" * 4), F),
        (fence(F.replace("    ", "\xa0 " * 2)), F),
    ],
)
def test_the_last_whole_program_is_the_answer(reply, program):
    assert taken(reply).source == program


@pytest.mark.parametrize(
    "broken",
    [
        "def f(x):\n    y = 1\n    return (y\n",
        "n = int(input())\nprint 'a'\n",
        "def f(x):\n    y = 1\nA stray line.\n    return y\n",
        'def f(x):\n    """A b c.\nD e f.\n',
    ],
)
def test_broken_code_is_not_cut_into_another_program(broken):
    assert taken(broken).source == broken
    assert taken(f"Here:{fence(HELPER)}And:{fence(broken)}").source in (HELPER + broken, HELPER)


def test_a_draft_or_a_verdict_is_no_script():
    for reply in (
        f"<think>{fence(SCRIPT)}</think>No change is needed.",
        f"<think>{fence(SCRIPT)}",
        "OK",
        "Result: correct",
    ):
        assert program_in(reply, script=True) is None
    rewritten = fence("import cv2\nprint(cv2.a())\n") + "No:" + fence("print(sum([1]))\n")
    assert program_in(rewritten, script=True).source == "print(sum([1]))\n"


def test_whatever_is_taken_keeps_its_lines():
    pieces = [
        F,
        DRAFT,
        SCRIPT,
        MAIN,
        "```\n",
        "```python\n",
        "Some more words.\n",
        "</think>\n",
        '"""\n',
        "(\n",
        "\n",
    ]
    chance = random.Random(0)
    for _ in range(400):
        reply = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        program = without_demo(taken(reply), "f")[0]
        for at, line in enumerate(program.source.rstrip().split("\n"), 1):
            assert line.strip() in reply.split("\n")[program.line_in_file(at) - 1]


@pytest.mark.parametrize(
    "completion",
    [
        BODY,
        "Sure:" + fence("def f(x):\n" + BODY),
        "Sure:\ndef f(x):\n" + BODY + "Hope that helps!",
        fence(BODY),
        "The body:" + fence(BODY.replace("\n    ", "\n").lstrip()),
        BODY + "```\nThat is all.",
        BODY + "<|endoftext|>",
        BODY + "\ndef g(a,",
        BODY + "\n@cache\ndef g(a):\n    return (",
        BODY.lstrip(),
        " " + BODY,
        BODY.lstrip() + "\nclass A",
        "    return g(x)\n\ndef g(x):\n    return x * 2\n\ndef h(",
    ],
)
def test_a_completion_continues_its_prompt(completion):
    assert run(taken(Completion(PROMPT, completion)).source)["f"](4) == 8


def test_a_completion_of_a_stub_or_of_prose():
    stub = "class Solution:\n    def f(self, x):\n        "
    for completion in (
        "y = x * 2\n        return y",
        fence("y = x * 2\nreturn y\n"),
        fence(stub + "return 8\n"),
    ):
        assert run(taken(Completion(stub, completion)).source)["Solution"]().f(4) == 8
    assert taken(Completion("Write f, which doubles x.", "Sure:" + fence(F))).source == F


def test_a_slow_demo_is_waited_for_only_if_it_can_change_results(space):
    pause = "import time\ntime.sleep(0.6)\n"
    cached = "def f(x, seen=[]):\n    seen.append(x)\n    return seen[0]\nprint(f(7))\n"
    found = space.json("cluster", space.candidates(F + pause, cached + pause, inputs="- 1"))
    assert [bool(it["left_out"]) for it in found["candidates"]] == [True, False]
    assert found["clusters"][1]["signature"] == ["7"]


def test_a_function_votes_though_its_demo_fails(space):
    demos = [
        "print(f(int(input())))\n",
        "import unittest\nclass TestF(unittest.TestCase):\n    pass\nunittest.main()\n",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\nprint(f(p.parse_args().x))\n",
        "import sys\nsys.exit(0)\n",
        "assert f(1) == 3\n",
        "while True:\n    f(1)\n",
        "assert f(1,",
        "print(f(1))\n",
    ]
    folder = space.candidates(*(F + demo for demo in demos), DRAFT, DRAFT, inputs="- 1")
    found = space.json("select", folder, "--timeout", 0.2)
    assert (found["clusters"][0]["members"], found["selected"][0]) == (list(range(8)), 7)
    assert [it["left_out"] for it in found["candidates"]][3:8] == [[4, 5], [4], [4, 5], [4], []]


def test_the_written_pick_keeps_what_the_function_needs(space):
    source = (
        "def f(x):\n    return T[x] + math.floor(K)\nimport math\nassert 0\nT = []\n"
        "def fill():\n    T.extend([1, 2])\nfill()\nK = 1\nprint(f(int(input())))\n"
    )
    folder = space.candidates(
        source, "import absent\n" + F, F + "TABLE = 1 / 0\ndef g(): return TABLE\n", inputs="- 1"
    )
    done = space.run("select", folder, "--write", "pick.py")
    assert "Left out the lines that kept 1 candidate" in done.stderr
    assert run((space.root / "pick.py").read_text())["f"](1) == 3


def test_a_solution_class_is_lent_its_imports(space):
    solution = (
        "class Solution:\n    def f(self, xs: List[int]) -> int:\n        heap = []\n"
        "        heappush(heap, -inf)\n        return Counter(xs)[1] + bisect.bisect(xs, 9) + pow(2, 2, 3) // xs[0]\n"
    )
    plain = "def f(xs):\n    return Counter(xs)[1] + 3\n"
    folder = space.candidates("Here:" + fence(solution), plain, inputs="- [[1, 1]]\n- [[0]]")
    found = space.json("select", folder, "--write", "pick.py")
    assert found["candidates"][0]["lent"] == ["Counter", "List", "bisect", "heappush", "inf"]
    assert [it["signature"][0] for it in found["clusters"]] == ["5", "error:NameError"]
    assert found["clusters"][0]["errors"][0]["line"] == 7
    assert run((space.root / "pick.py").read_text())["Solution"]().f([1, 1]) == 5


def test_a_prelude_is_not_overruled(space):
    folder = space.candidates("class Solution:\n    def f(self, x):\n        return inf\n", inputs="- 1")
    assert space.signatures(folder, "--prelude", space.write("p.py", "inf = 99")) == {0: ["99"]}


def test_nodes_are_built_from_lists_and_turned_back(space):
    invert = """
        class Solution:
            def f(self, root{}){}:
                if root:
                    root.left, root.right = self.f(root.right), self.f(root.left)
                return root
    """
    annotated = invert.format(": Optional[TreeNode]", " -> Optional[TreeNode]")
    folder = space.candidates(annotated, invert.format("", ""), inputs="- [[1, 2, 3, null, 4]]\n- [[]]")
    assert space.signatures(folder) == {index: ["[1, 3, 2, None, None, 4]", "[]"] for index in (0, 1)}
    space.run("select", folder, "--write", "pick.py")
    assert "behavsel" not in (space.root / "pick.py").read_text()
    subprocess.run([sys.executable, "-I", space.root / "pick.py"], check=True)
    join = """
        class Solution:
            def f(self, lists: List[Optional[ListNode]], first: int) -> Optional[ListNode]:
                return ListNode(first, lists[-1])
    """
    folder = space.candidates(
        join, inputs="- [[[1], [2, 3]], 0]\n- call: f(first=5, lists=[[]])", folder="lists"
    )
    assert space.signatures(folder) == {0: ["[0, 2, 3]", "[5]"]}


def test_only_a_test_that_passes_lists_gets_lists_back(space):
    source = (
        "class Solution:\n    def f(self, head: ListNode) -> ListNode:\n        return head and head.next\n"
    )
    tests = "def check(f):\n    assert f(None) is None\n    assert f([1, 2]) == [2]\n"
    space.run("select", space.candidates(source), "--entry", "f", "--tests", space.write("t.py", tests))


def test_misleading_messages_name_the_real_cause(space):
    folder = space.candidates("import absent\n" + F)
    assert "absent" in space.run("cluster", folder, "--extra", 5, code=2).stderr
    test = "import numpy as np\nwant = np.array([2])\nresult = f(np.array([1]))\nassert np.array_equal(want, result)\n"
    assert "--tests" in space.run("select", folder, "--examples", space.write("t.py", test), code=2).stderr
    space.write("old/app.py", "from core import f as gross\n")
    space.write("old/core.py", F)
    space.candidates("def gross(x):\n    return x * 2\n", folder="new")
    space.run("diff", space.write("old/ref.py", "from app import gross\n"), "new", "--domain", "x=0..3")
