import json
import sys

import pytest

SUMS = [
    "input()\nprint(sum(map(int, input().split())))",
    "import sys\nprint(sum(map(int, sys.stdin.buffer.read().split()[1:])), end='  \\n\\n')",
    "n, *a = map(int, open(0).read().split())\nout = open(1, 'w')\nout.write(f'{sum(a):.3f}')",
    "print(sum(map(int, open('/dev/stdin').read().split()[1:])), file=open('/dev/stdout', 'w'), flush=True)",
    "def main():\n    input()\n    print(sum(map(int, input().split())))\n    exit()\nif __name__ == '__main__':\n    main()",
    "import os\na = os.read(0, os.fstat(0).st_size).split()\nos.write(1, b'%d' % sum(map(int, a[1:])))\nos._exit(0)",
    """
    import functools, sys, threading
    sys.setrecursionlimit(10**6)
    threading.stack_size(256 << 20)
    @functools.cache
    def down(n): return n and down(n - 1)
    threading.Thread(target=lambda: print(down(20_000) + sum(map(int, sys.stdin.read().split()[1:])))).start()
    """,
    """
    import atexit, sys
    sys.setrecursionlimit(10**6)
    def down(n): return n and down(n - 1)
    atexit.register(print, down(200_000) + sum(map(int, sys.stdin.read().split()[1:])))
    """,
]
CASES = '[{stdin: "3\\n1 2 3\\n", expect: 6}, {stdin: "2\\n5 7\\n"}]'


def test_the_usual_contest_idioms_all_agree(space):
    folder = space.candidates(*SUMS, "print(6)", "print(6); exit(1)", "print(6", inputs=CASES)
    document = space.json("select", folder, "--stdin")
    assert document["clusters"][0]["members"] == list(range(len(SUMS)))
    assert [it["signature"][0] for it in document["clusters"][1:]] == [
        "'6'",
        "error:SystemExit",
        "error:LoadError",
    ]


def test_a_folder_of_in_and_out_files_serves_as_inputs(space):
    space.write("cases/1.in", "2\r\n1 1\r\n")
    space.write("cases/1.out", "2\r\n")
    assert (
        space.run("select", space.candidates("print(3)", SUMS[0]), "--stdin", "--inputs", "cases").stdout
        == "1\n"
    )


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("Yes", ["YES", "yes"], ["No", "Yes."]),
        ("Alice", ["Alice "], ["ALICE"]),
        ("4\n8\n14", ["4 8 14", "4  8\n\n14"], ["4 8", "4 814", "04 8 14"]),
        ("0.666667", ["0.6666666666666666"], ["0.66667"]),
        ("1000000000", ["1000000000.0"], ["1000000000.5", "1000000001"]),
        ("500000001500000001", ["500000001500000001"], ["5.000000015e+17"]),
    ],
)
def test_output_is_judged_by_tokens(space, expected, right, wrong):
    inputs = json.dumps([{"stdin": "", "expect": expected}])
    folder = space.candidates(*(f"print({it!r})" for it in right + wrong), inputs=inputs)
    clusters = space.json("cluster", folder)["clusters"]
    passing = sorted(index for it in clusters if it["passes_examples"] for index in it["members"])
    assert passing == list(range(len(right)))


def test_strict_sameness_compares_the_text(space):
    folder = space.candidates(*(f"print({it!r})" for it in ("1 No", "1\nNo", "1 NO")), inputs='[{stdin: ""}]')
    assert space.clusters(folder) == [[0, 1, 2]]
    assert len(space.clusters(folder, "--same", "strict")) == 3


def test_the_end_of_a_long_output_counts(space):
    folder = space.candidates("print(*range(10**5))", "print(*range(10**5 - 1), 0)", inputs='[{stdin: ""}]')
    assert space.clusters(folder) == [[0], [1]]


def test_generated_input_keeps_its_counts_true(space):
    checker = "n = int(input())\na = list(map(int, input().split()))\nassert len(a) == n\nprint(sum(a))"
    folder = space.candidates(checker, checker.replace("sum(a)", "sum(set(a))"), inputs=CASES)
    document = space.json("cluster", folder, "--stdin", "--extra", 30)
    assert len(document["inputs"]) == 32
    assert [it["members"] for it in document["clusters"]] == [[0], [1]]
    assert not any(output.startswith("error") for output in document["clusters"][0]["signature"])


def test_another_interpreter_is_sent_the_source(space):
    folder = space.candidates(SUMS[0], "print(", inputs=CASES)
    signatures = space.signatures(folder, "--stdin", "--python", sys.executable)
    assert (signatures[0], signatures[1][0]) == (["'6'", "'12'"], "error:LoadError")


def test_outputs_that_differ_only_past_the_limit_do_not_agree(space):
    folder = space.candidates(*(f"print('a' * (65 << 20), {n})" for n in (1, 2)), inputs='[{stdin: ""}]')
    assert space.clusters(folder, "--stdin", "--timeout", 20) == [[0], [1]]
