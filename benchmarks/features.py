"""Jobs that `commands.py` times both ways. Each gives a method of `Behavsel`, arguments and options."""

from difflib import unified_diff

from measure import write_rows
from programs import functions, lists, write_programs

# The same function for any number, so that every program passes and none is spared a run.
SUMS = ["return sum(a) + {0} - {0}", "return sum(sorted(a, key=lambda x: x % {0}))"]
STACK = """class Stack:
    def __init__(self): self.items = []
    def push(self, x: int): self.items.append(x)
    def pop(self): return self.items.pop() if self.items else None
    def top(self, count: int): return self.items[-count:][:{0}]
"""


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def pool(folder, sources):
    (folder / "pool").mkdir()
    return write_programs(folder / "pool", sources)


def asserts(count, indent=""):
    return "".join(f"{indent}assert f({a}) == {sum(a)}\n" for [a] in lists(count))


def score(folder, scale):
    test = f"def check(f):\n{asserts(10, '    ')}"
    names = range(20 * scale)
    samples = write_rows(
        folder / "samples.jsonl", ({"task_id": n, "solutions": functions(50, SUMS)} for n in names)
    )
    tasks = write_rows(
        folder / "tasks.jsonl", ({"task_id": n, "entry_point": "f", "test": test} for n in names)
    )
    return "score_samples", samples, {"tasks": tasks, "output": folder / "scores.jsonl", "overwrite": True}


def tests(folder, scale):
    cases = [(a, sum(a)) for [a] in lists(20)]
    source = (
        f"import pytest\nfrom solution import f\n\n@pytest.mark.parametrize('a, total', {cases})\n"
        "def test_sum(a, total):\n    assert f(a) == total\n"
    )
    return (
        "select",
        pool(folder, functions(20 * scale, SUMS)),
        {"tests": written(folder / "test_f.py", source)},
    )


def python_inputs(folder, scale):
    calls = f"import numpy\nfrom solution import f\nfor n in range({20 * scale}): f(numpy.arange(n * 9))\n"
    sources = functions(20, ["return a[a % {0} > 0] * 0.5"])
    return "cluster", pool(folder, sources), {"inputs": written(folder / "calls.py", calls)}


def classes(folder, scale):
    return "select", pool(folder, [STACK.format(n + 1) for n in range(20 * scale)]), {"entry": "Stack"}


def project(folder, scale):
    before = "def f(a):\n    return 0\n"
    written(folder / "project/package/sums.py", before)
    for name in ("__init__", *(f"other_{n}" for n in range(200))):
        written(folder / f"project/package/{name}.py", "SIZE = 1\n" * 200)
    for index, after in enumerate(functions(5 * scale)):
        lines = unified_diff(
            before.splitlines(True), after.splitlines(True), "a/package/sums.py", "b/package/sums.py"
        )
        written(folder / f"patches/attempt_{index}.patch", "".join(lines))
    options = {"project": folder / "project", "entry": "package.sums:f"}
    return "cluster", folder / "patches", options | {"inputs": write_rows(folder / "inputs.jsonl", lists(20))}


def generator(folder, scale):
    source = (
        "def generate(rng, size):\n    n = round(10_000**size)\n"
        "    return f\"{n}\\n{' '.join(str(rng.randrange(99)) for _ in range(n))}\\n\"\n"
    )
    sources = [
        f"input()\nprint(sum(int(x) % {n + 90} for x in input().split()))\n" for n in range(10 * scale)
    ]
    return (
        "select",
        pool(folder, sources),
        {"generator": written(folder / "generator.py", source), "stdin": True},
    )


def statement(folder, scale):
    examples = (f"Example {n}:\n\nInput: a = {a}\nOutput: {sum(a)}\n\n" for n, [a] in enumerate(lists(3), 1))
    text = written(folder / "statement.md", "Add up `a`.\n\n" + "".join(examples))
    replies = [
        f"Here it is:\n\n```python\n{it}```\n\nIt adds them up.\n" for it in functions(100 * scale, SUMS)
    ]
    return "select", pool(folder, replies), {"statement": text, "extra": 100}


def search(folder, scale):
    reference = written(folder / "reference.py", "def f(a: list[int]):\n    return sum(a)\n")
    return "diff", reference, pool(folder, functions(10 * scale, SUMS)), {}


FEATURES = {
    "`score`, 20 tasks x 50 samples": score,
    "`select --tests`, 20 candidates x 20 pytest cases": tests,
    "`cluster --inputs calls.py`, 20 arrays x 20 candidates": python_inputs,
    "`select --entry Class`, 20 candidates": classes,
    "`cluster --project`, 5 patches of 200 files": project,
    "`select --generator`, 10 whole programs": generator,
    "`select --statement --extra 100`, 100 replies": statement,
    "`diff`, 10 candidates, all right": search,
}
