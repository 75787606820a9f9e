"""How valid the generated standard input is, and how well behavsel picks among contest programs.

    python benchmarks/contests.py POOL [validity] [samples] [generator] [checker] [--every N] [--first K]

A pool is as for picking.py, with samples as each task's `inputs`. Its `hooks/TASK/` folders hold a
`generator.py`, `validator.py` or `checker.py`. The validators only judge: behavsel is never given them.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from measure import load_pool, picks

from behavsel_cli import Behavsel


def hooked(tasks, pool, role):
    found = ((task, pool / "hooks" / task["task_id"] / f"{role}.py") for task in tasks)
    return [(task, path) for task, path in found if path.exists()]


def share_valid(behavsel, validator, texts):
    """The validator is a stranger's code too, so it runs as a candidate."""
    cases = [(text,) for text in texts]
    [cluster] = behavsel.cluster(validator.read_text(), entry="valid", inputs=cases).clusters
    return mean(output == "True" for output in cluster.signature)


def validity(behavsel, tasks, pool):
    shares = {}
    for task, validator in hooked(tasks, pool, "validator"):
        result = behavsel.select(task["programs"], inputs=task["inputs"], stdin=True, extra=100, brief=True)
        texts = [case.call.typed for case in result.record.inputs if case.generated]
        if texts:
            shares[task["task_id"]] = share_valid(behavsel, validator, texts)
            print("validity", task["task_id"], f"{shares[task['task_id']]:.0%}", file=sys.stderr)
    if shares:
        values = list(shares.values())
        halves = ", ".join(f"{mean(half):.1%}" for half in (values[::2], values[1::2]) if half)
        print(f"valid: {mean(values):.1%} over {len(values)} tasks (alternate halves: {halves})")
        print("  under 80%:", *(f"{name} {share:.0%}" for name, share in shares.items() if share < 0.8))


def splits_accepted(task, line):
    accepted = {index for index in line["passed_examples"] if task["labels"][index] == "1"}
    return sum(not accepted.isdisjoint(members) for members in line["clusters"]) > 1


def report(name, tasks, *fields):
    if not tasks:
        return
    with tempfile.TemporaryDirectory() as folder:
        lines, _ = picks(Path(folder), tasks, ["inputs", *fields], "--budget", 1, "--extra", 100)
    pairs = list(zip(tasks, lines, strict=True))
    wrong = [task["task_id"] for task, line in pairs if task["labels"][line["selected"][0]] != "1"]
    split = [task["task_id"] for task, line in pairs if splits_accepted(task, line)]
    total = len(tasks)
    print(f"{name}: {total - len(wrong)} of {total} right ({1 - len(wrong) / total:.1%}); wrong:", *wrong)
    print(f"  accepted programs in several clusters: {len(split) / total:.1%}:", *split)


def samples(behavsel, tasks, pool):
    report("samples", tasks)


def with_hook(role, tasks, pool):
    report(role, [task | {role: path.read_text()} for task, path in hooked(tasks, pool, role)], role)


def generator(behavsel, tasks, pool):
    with_hook("generator", tasks, pool)


def checker(behavsel, tasks, pool):
    with_hook("checker", tasks, pool)


MEASURES = {measure.__name__: measure for measure in (validity, samples, generator, checker)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pool", type=Path)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--every", type=int, default=1, help="use every Nth task")
    parser.add_argument("--first", type=int, default=0, help="the position of the first task to use")
    options = parser.parse_args()
    tasks = load_pool(options.pool)[options.first :: options.every]
    with Behavsel() as behavsel:
        for name in options.measures or MEASURES:
            start = time.monotonic()
            MEASURES[name](behavsel, tasks, options.pool)
            print(f"  {name} took {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
