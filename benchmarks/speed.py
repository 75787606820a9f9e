"""behavsel's runner beside EvalPlus's `untrusted_check`: whole processes, two workers each, one timeout.

    python benchmarks/speed.py POOL PEER_PYTHON [PART...]

POOL holds `timing.jsonl.gz`. PEER_PYTHON has evalplus 0.3.1, NumPy and psutil. The peer has no sandbox
of its own, so it runs inside one bubblewrap, which costs it a few milliseconds in all.
For whole pools, see `pools.py`.
"""

import argparse
import ast
import json
import pickle
import tempfile
from pathlib import Path
from statistics import median

from measure import BEHAVSEL, batch_command, cost, jailed, load_pool

from behavsel_cli import Behavsel
from behavsel_cli.behaviour.flatten import bare
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Program

TIMEOUT = 1
OPTIONS = ("--jobs", 2, "--timeout", TIMEOUT)


def without_slow(tasks):
    return [
        {**task, "programs": [text for at, text in enumerate(task["programs"]) if at not in task["slow"]]}
        for task in tasks
    ]


def count(tasks):
    return sum(len(task["programs"]) for task in tasks)


class Bench:
    def __init__(self, tasks, peer_python, folder):
        self.tasks, self.peer_python, self.folder = tasks, peer_python, folder

    def peer(self, tasks, repeats=1):
        work = []
        with Behavsel() as behavsel, behavsel.runner() as runner:
            for task in tasks:
                calls = [ast.parse(call).body[0].value.args for call in task["inputs"]]
                inputs = [list(map(ast.literal_eval, call)) for call in calls]
                given, harness = (
                    [Case(Arguments(tuple(args))) for args in inputs],
                    FunctionHarness(entry=task["entry_point"]),
                )
                [row] = harness.run(runner, [Program(task["reference"])], given)
                work.append((task["entry_point"], inputs, [bare(it.value) for it in row], task["programs"]))
        (self.folder / "work").write_bytes(pickle.dumps((TIMEOUT, work)))
        script = Path(__file__).resolve().with_name("evalplus_peer.py")
        scratch = tempfile.mkdtemp(dir=self.folder)  # On the same file system as ours.
        words = jailed(scratch, self.peer_python, script)
        return cost([*words, self.folder / "work"], repeats=repeats, codes=(0,))

    def ours(self, tasks, repeats=3):
        return cost(batch_command(self.folder, tasks, ["inputs"], *OPTIONS), repeats=repeats, codes=(0,))

    def compare(self, name, tasks, repeats=3):
        ours, peer = self.ours(tasks, repeats), self.peer(tasks)
        print(
            f"{name}: {count(tasks):,} programs, ours {ours.seconds:.2f} s, EvalPlus {peer.seconds:.1f} s, "
            f"{peer.seconds / ours.seconds:.1f}x"
        )

    def cluster_command(self, task):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for index, text in enumerate(task["programs"]):
            (folder / f"solution_{index}.py").write_text(text, encoding="utf-8")
        calls = "".join(f"  - call: {json.dumps(call)}\n" for call in task["inputs"])
        (folder / "inputs.yaml").write_text(f"entry: {task['entry_point']}\ninputs:\n{calls}")
        return [BEHAVSEL, "cluster", folder, *OPTIONS]

    def one_task(self):
        ratios = []
        for task in without_slow(self.tasks[::12]):
            ours = cost(self.cluster_command(task), cwd=self.folder, repeats=5)
            ratios.append((self.peer([task], repeats=3).seconds / ours.seconds, ours.seconds))
        print(
            f"cluster on each of {len(ratios)} tasks: median {median(it[1] for it in ratios):.3f} s, "
            f"{median(it[0] for it in ratios):.1f}x (from {min(ratios)[0]:.1f}x to {max(ratios)[0]:.1f}x)"
        )

    def fast(self):
        self.compare("without the slow programs", without_slow(self.tasks))

    def slow(self):
        self.compare("with the slow programs, every 23rd task", self.tasks[::23], repeats=1)

    def distinct(self):
        tasks = [
            {**task, "programs": list(dict.fromkeys(task["programs"]))} for task in without_slow(self.tasks)
        ]
        self.compare("with duplicates removed beforehand", tasks)

    def tenfold(self):
        tasks = without_slow(self.tasks)
        many = [{**task, "task_id": f"{task['task_id']}#{copy}"} for copy in range(10) for task in tasks]
        once, tenfold = self.ours(tasks), self.ours(many, repeats=1)
        print(
            f"ten times the tasks: {tenfold.seconds / once.seconds:.1f}x the time, {tenfold.megabytes:.0f} MB"
        )

    def wide(self):
        for size in (1_000, 10_000):
            programs = [f"def f(x):\n    return [x * {number} + x % 7, x > 50]\n" for number in range(size)]
            task = {"entry_point": "f", "programs": programs, "inputs": [f"f({x})" for x in range(100)]}
            spent = cost(self.cluster_command(task), cwd=self.folder)
            print(f"{size:,} candidates that all differ: {spent.seconds:.1f} s, {spent.megabytes:.0f} MB")


def main():
    parts = ["one_task", "fast", "distinct", "slow", "tenfold", "wide"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pool", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(load_pool(options.pool, "timing.jsonl.gz"), options.peer_python, Path(folder))
        for part in options.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
