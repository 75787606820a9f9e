"""Times whole processes, and reads a pool's files."""

import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

BEHAVSEL = Path(sys.executable).with_name("behavsel")


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest single process.


def cost(words, cwd=None, repeats=1, codes=(0, 1)):
    """The median of `repeats` runs, each in a fresh process."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, words)),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        with process.stderr as errors:
            complaint = errors.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in codes:
            sys.exit(f"{words} exited {process.returncode}:\n{complaint.decode()[-2000:]}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return Cost(*map(median, zip(*costs, strict=True)))


def jailed(scratch, *words):
    """A command for a peer that has no sandbox of its own. No network, and it writes only to `scratch`."""
    jail = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev"]
    return [*jail, "--proc", "/proc", "--bind", scratch, scratch, "--setenv", "TMPDIR", scratch, *words]


def read_rows(path):
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def write_rows(path, rows):
    with path.open("w") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def load_pool(folder, tasks_file="tasks.jsonl.gz"):
    """The tasks of `tasks_file`, each with its `programs`, `labels` and `reference`."""
    tasks = {row["task_id"]: {**row, "programs": []} for row in read_rows(folder / tasks_file)}
    for row in read_rows(folder / "answers.jsonl.gz"):
        tasks.get(row["task_id"], {}).update(row)
    for row in read_rows(folder / "samples.jsonl.gz"):
        if row["task_id"] in tasks:
            tasks[row["task_id"]]["programs"].append(row["solution"])
    return list(tasks.values())


def batch_command(folder, tasks, fields, *options):
    """Writes the tasks' samples and `fields`, and returns a command that picks into `picks.jsonl`."""
    samples = ({"task_id": task["task_id"], "solution": text} for task in tasks for text in task["programs"])
    given = ({key: task[key] for key in ("task_id", "entry_point", *fields) if key in task} for task in tasks)
    files = (
        write_rows(folder / "samples.jsonl", samples),
        "--tasks",
        write_rows(folder / "tasks.jsonl", given),
    )
    return [BEHAVSEL, "batch", *files, "--output", folder / "picks.jsonl", "--overwrite", *options]


def picks(folder, tasks, fields, *options):
    """Each task's line from `batch`, and the seconds that it took."""
    seconds = cost(batch_command(folder, tasks, fields, *options), codes=(0,)).seconds
    return read_picks(folder, tasks), seconds


def read_picks(folder, tasks):
    lines = map(json.loads, (folder / "picks.jsonl").read_text().splitlines())
    by_task = {line["task_id"]: line for line in lines}
    return [by_task[task["task_id"]] for task in tasks]
