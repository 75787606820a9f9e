"""How valid the generated standard input is, and how well behavsel picks among contest programs.

    python benchmarks/contests.py POOL [validity] [samples] [generator] [checker] [--every N] [--first K]

A pool is as for picking.py, with samples as each task's `inputs`. Its `hooks/TASK/` folders hold a
`generator.py`, `validator.py` or `checker.py`. The validators only judge: behavsel is never given them.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import mean

from measure import load_pool

from behavsel_cli import Behavsel


def hooked(tasks, pool, role):
    found = ((task, pool / "hooks" / task["task_id"] / f"{role}.py") for task in tasks)
    return [(task, path) for task, path in found if path.exists()]


def select(behavsel, task, **options):
    return behavsel.select(
        task["programs"], inputs=task["inputs"], stdin=True, extra=100, budget=1, brief=True, **options
    )


def picks_right(task, result):
    return any(task["labels"][index] == "1" for index in result.selected)


def splits_accepted(task, result):
    passing = [cluster.members for cluster in result.record.clusters if cluster.passes_examples]
    return sum(any(task["labels"][index] == "1" for index in members) for members in passing) > 1


def share_valid(behavsel, validator, texts):
    """The validator is a stranger's code too, so it runs as a candidate."""
    cases = [(text,) for text in texts]
    [cluster] = behavsel.cluster(validator.read_text(), entry="valid", inputs=cases).clusters
    return mean(output == "True" for output in cluster.signature)


def validity(behavsel, tasks, pool):
    shares = {}
    for task, validator in hooked(tasks, pool, "validator"):
        texts = [case.call.typed for case in select(behavsel, task).record.inputs if case.generated]
        if texts:
            shares[task["task_id"]] = share_valid(behavsel, validator, texts)
            print("validity", task["task_id"], f"{shares[task['task_id']]:.0%}", file=sys.stderr)
    if shares:
        values = list(shares.values())
        halves = ", ".join(f"{mean(half):.1%}" for half in (values[::2], values[1::2]) if half)
        print(f"valid: {mean(values):.1%} over {len(values)} tasks (alternate halves: {halves})")
        print("  under 80%:", *(f"{name} {share:.0%}" for name, share in shares.items() if share < 0.8))


def report(name, results):
    total, wrong, split = 0, [], []
    for task, result in results:
        total += 1
        right, splits = picks_right(task, result), splits_accepted(task, result)
        print(
            name,
            task["task_id"],
            "right" if right else "wrong",
            "split" if splits else "whole",
            file=sys.stderr,
        )
        if not right:
            wrong.append(task["task_id"])
        if splits:
            split.append(task["task_id"])
    if total:
        print(f"{name}: {total - len(wrong)} of {total} right ({1 - len(wrong) / total:.1%}); wrong:", *wrong)
        print(f"  accepted programs in several clusters: {len(split) / total:.1%}:", *split)


def samples(behavsel, tasks, pool):
    report("samples", ((task, select(behavsel, task)) for task in tasks))


def generator(behavsel, tasks, pool):
    found = hooked(tasks, pool, "generator")
    report("generator", ((task, select(behavsel, task, generator=path)) for task, path in found))


def checker(behavsel, tasks, pool):
    found = hooked(tasks, pool, "checker")
    report("checker", ((task, select(behavsel, task, checker=path)) for task, path in found))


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
