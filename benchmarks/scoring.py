"""`behavsel score` beside a pool's labels and three other evaluators: whole processes, two workers each.

    python benchmarks/scoring.py labels POOL
    python benchmarks/scoring.py evalplus POOL --peer PYTHON --tasks HumanEvalPlus.jsonl.gz --every 10
    python benchmarks/scoring.py human_eval POOL --peer PYTHON
    python benchmarks/scoring.py prime_code POOL --peer PYTHON

`labels` and `evalplus` list the verdicts that differ. The others time the programs that don't hang.
The peers have no sandbox of their own, so each runs inside one bubblewrap. To install them:

    PYTHON -m pip install numpy psutil tqdm
    PYTHON -m pip install --no-deps evalplus==0.3.1 human-eval==1.0.3 verl==0.9.1
"""

import argparse
import json
import tempfile
from pathlib import Path

from measure import BEHAVSEL, cost, jailed, load_pool, read_rows, write_rows

from behavsel_cli import Behavsel

TIMEOUT = 3  # human-eval's, with which the pools were labelled.
HANG_SECONDS = 0.2  # A contest program that needs more for a sample counts as hanging.


def our_verdicts(folder, tasks, *options):
    """The command's cost, and each sample's line."""
    samples = ({"task_id": task["task_id"], "solutions": task["programs"]} for task in tasks)
    hidden = ({key: it for key, it in task.items() if key not in ("programs", "reference")} for task in tasks)
    output = folder / "scores.jsonl"
    files = (
        write_rows(folder / "samples.jsonl", samples),
        "--tasks",
        write_rows(folder / "tasks.jsonl", hidden),
    )
    spent = cost(
        [BEHAVSEL, "score", *files, "--output", output, "--overwrite", "--jobs", 2, *options], codes=(0,)
    )
    return spent, [json.loads(line) for line in output.read_text().splitlines()]


def peer_verdicts(folder, tasks, options):
    scratch = Path(tempfile.mkdtemp(dir=folder))
    work = write_rows(scratch / "work.jsonl", tasks)
    script = Path(__file__).resolve().with_name("scoring_peers.py")
    spent = cost(jailed(scratch, options.peer, script, options.part, work, scratch / "verdicts"), codes=(0,))
    return spent, json.loads((scratch / "verdicts").read_text())


def show_agreement(lines, theirs):
    differing = [line for line, passed in zip(lines, theirs, strict=True) if line["passed"] != passed]
    for line in differing:
        print(ascii(f"{line['task_id']} {line['position']}: {line['failure'] or 'passed'}"))
    print(f"{len(lines) - len(differing):,} of {len(lines):,} agree: {1 - len(differing) / len(lines):.2%}")


def without(tasks, dropped):
    kept = (
        {
            **task,
            "programs": [
                it for at, it in enumerate(task["programs"]) if (task["task_id"], at) not in dropped
            ],
        }
        for task in tasks
    )
    return [task for task in kept if task["programs"]]


def race(folder, tasks, options):
    ours, lines = our_verdicts(folder, tasks, "--timeout", TIMEOUT)
    peer, theirs = peer_verdicts(folder, tasks, options)
    show_agreement(lines, theirs)
    print(
        f"ours {ours.seconds:.2f} s, {options.part} {peer.seconds:.1f} s: {peer.seconds / ours.seconds:.1f}x"
    )


def labels(folder, tasks, options):
    _, lines = our_verdicts(folder, tasks, *(("--timeout", options.timeout) if options.timeout else ()))
    show_agreement(lines, [label == "1" for task in tasks for label in task["labels"]])


def evalplus(folder, tasks, options):
    show_agreement(our_verdicts(folder, tasks)[1], peer_verdicts(folder, tasks, options)[1])


def not_hanging(tasks):
    """Without the programs that hang or die on any test, which both sides would only wait for."""
    with Behavsel(timeout=HANG_SECONDS) as behavsel:
        hanging = {
            (task["task_id"], verdict.index)
            for task in tasks
            for verdict in behavsel.score(task["programs"], task=task | {"reference": None}).record.verdicts
            if verdict.broke
        }
    return without(tasks, hanging)


def human_eval(folder, tasks, options):
    timing = read_rows(options.pool / "timing.jsonl.gz")
    race(folder, without(tasks, {(task["task_id"], at) for task in timing for at in task["slow"]}), options)


def prime_code(folder, tasks, options):
    race(folder, not_hanging(tasks), options)


def main():
    parts = {part.__name__: part for part in (labels, evalplus, human_eval, prime_code)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("pool", type=Path)
    parser.add_argument("--peer", help="an interpreter that has the peers")
    parser.add_argument("--tasks", type=Path, help="EvalPlus's file, whose tests replace the pool's")
    parser.add_argument("--every", type=int, default=1, help="use every Nth task")
    parser.add_argument("--first", type=int, default=0, help="the task to start from")
    parser.add_argument("--timeout", type=float, help="ours, for `labels`")
    options = parser.parse_args()
    tasks = load_pool(options.pool)
    if options.tasks:
        rows = {row["task_id"]: row for row in read_rows(options.tasks)}
        tasks = [task | rows[task["task_id"]] for task in tasks if task["task_id"] in rows]
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](Path(folder), tasks[options.first :: options.every], options)


if __name__ == "__main__":
    main()
