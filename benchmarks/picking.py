"""How well behavsel picks, on pools of labelled programs.

    python benchmarks/picking.py POOL [SETTING...] [--every N] [--against-full] [--timeout SECONDS]

A pool is a folder of `samples.jsonl.gz` (task_id, solution), `tasks.jsonl.gz` (task_id, entry_point,
examples, guesses) and `answers.jsonl.gz` (task_id, labels, reference).
"""

import argparse
import ast
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import mean

from measure import load_pool, picks

SETTINGS = {
    "inputs": (["inputs"], []),
    "guesses": (["guesses"], []),
    "examples": (["examples"], []),
    "ask": (["examples", "reference"], ["--ask", 3]),
}
LEVELS = [0, 0.2, 0.4, 0.6, 0.8, 1.01]


def right(task, index):
    return task["labels"][index] == "1"


def percent(shares):
    return f"{100 * mean(shares):.1f}"


class Scorer:
    def __init__(self, tasks, folder, options):
        self.tasks, self.folder, self.options = tasks, folder, options
        for task in tasks:
            task["inputs"] = [ast.unparse(ast.parse(line).body[0].test.left) for line in task["examples"]]

    def pick(self, fields, *options):
        return picks(self.folder, self.tasks, fields, "--budget", 1, *self.options, *options)

    def score(self, setting, against_full):
        fields, options = SETTINGS[setting]
        lines, seconds = self.pick(fields, "--extra", 100, *options)
        pairs = list(zip(self.tasks, lines, strict=True))
        print(
            f"{setting}, in {seconds:.0f} s: pass@1",
            percent(right(it, line["selected"][0]) for it, line in pairs),
        )
        if setting != "ask":
            allowed = [line["passed_examples"] if setting == "examples" else [] for line in lines]
            largest = (
                right(task, next((it[0] for it in line["clusters"] if not kept or it[0] in kept), 0))
                for (task, line), kept in zip(pairs, allowed, strict=True)
            )
            print(f"  largest cluster {percent(largest)}")
        if setting == "examples":
            shares = (
                mean([right(task, index) for index in kept] or [0])
                for task, kept in zip(self.tasks, allowed, strict=True)
            )
            print(f"  filter alone {percent(shares)}")
        if against_full:
            self.compare(setting, lines)
        for low, high in pairwise(LEVELS):
            level = [
                right(task, line["selected"][0]) for task, line in pairs if low <= line["agreement"] < high
            ]
            print(f"  agreement from {low:.0%}: right in {sum(level)} of {len(level)}")

    def compare(self, setting, quick):
        """Whether the shortcuts in time change any pick."""
        fields, options = SETTINGS[setting]
        full, seconds = self.pick(fields, "--extra", 100, "--full-timeouts", *options)
        other = [
            it["task_id"] for it, line in zip(quick, full, strict=True) if it["selected"] != line["selected"]
        ]
        print(
            f"  the pick of --full-timeouts ({seconds:.0f} s) in {len(full) - len(other)} of {len(full)}",
            *other,
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pool", type=Path)
    parser.add_argument("settings", nargs="*", default=list(SETTINGS), help=", ".join(SETTINGS))
    parser.add_argument("--every", type=int, default=1, help="use every Nth task")
    parser.add_argument("--against-full", action="store_true", help="compare with --full-timeouts")
    parser.add_argument("--timeout", help="a short one makes --against-full bearable")
    options = parser.parse_args()
    tasks = load_pool(options.pool)[:: options.every]
    print(f"random pick {percent(task['labels'].count('1') / len(task['labels']) for task in tasks)}")
    print(f"best possible {percent('1' in task['labels'] for task in tasks)}")
    with tempfile.TemporaryDirectory() as folder:
        scorer = Scorer(tasks, Path(folder), ["--timeout", options.timeout] if options.timeout else [])
        for setting in options.settings:
            if setting != "guesses" or any(task["guesses"] for task in tasks):
                scorer.score(setting, options.against_full)


if __name__ == "__main__":
    main()
