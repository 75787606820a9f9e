"""How well behavsel picks from a task's text alone.

    python benchmarks/statements.py POOL [--prompts HumanEval.jsonl.gz] [--every N]

The pool is as for picking.py. Its tasks have a `statement`, or take their `prompt` from the file given.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from measure import load_pool, picks, read_rows


def measure(tasks, field):
    with tempfile.TemporaryDirectory() as folder:
        lines, seconds = picks(Path(folder), tasks, [field], "--extra", 100, "--budget", 1)
    right = mean(task["labels"][line["selected"][0]] == "1" for task, line in zip(tasks, lines, strict=True))
    doubted = sum("set aside the example" in line.get("message", "") for line in lines)
    print(f"{field}: pass@1 {100 * right:.1f} in {seconds:.0f} s; examples set aside in {doubted} tasks")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pool", type=Path)
    parser.add_argument("--prompts", type=Path)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    tasks = [{"entry_point": None, **task} for task in load_pool(options.pool)[:: options.every]]
    if options.prompts:
        prompts = {row["task_id"]: row["prompt"] for row in read_rows(options.prompts)}
        tasks = [{**task, "prompt": prompts[task["task_id"]]} for task in tasks]
    measure(tasks, "prompt" if options.prompts else "statement")


if __name__ == "__main__":
    main()
