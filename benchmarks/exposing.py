"""How many wrong programs `diff` exposes, and how many right ones it flags, on a pool of labelled programs.

    python benchmarks/exposing.py POOL [--every N] [--same loose] [--label 0] [--list]

It takes the distinct programs that pass a task's examples, and compares them with the pool's reference.
`picking.py` gives a pool's layout.
"""

import argparse
import signal
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean

from measure import load_pool

from behavsel_cli import Behavsel


def findings(behavsel, hasty, task, same, wanted="01"):
    """Each program's label, with its row of the report."""
    labels = dict(zip(task["programs"], task["labels"], strict=True))
    labels = {source: label for source, label in labels.items() if label in wanted}
    given = {"entry": task["entry_point"], "examples": task["examples"]}
    sources = list(labels)
    clusters = hasty.cluster(sources, **given).clusters if sources else []
    passing = [sources[index] for it in clusters if it.passes_examples for index in it.members]
    rows = behavsel.diff(task["reference"], passing, same=same, **given).candidates if passing else []
    return [(labels[passing[row.index]], row) for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pool", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use every Nth task")
    parser.add_argument("--same", default="loose", help="the labels come from tests that compare loosely")
    parser.add_argument("--label", default="01", help="0: only wrong programs; 1: only right ones")
    parser.add_argument("--list", action="store_true", help="show the verdicts that the labels contradict")
    options = parser.parse_args()
    wrong, right, start = [], [], time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A run that is stopped reports on what it did.
    # Examples are small, so a program that is slow on them hangs.
    with suppress(KeyboardInterrupt), Behavsel() as behavsel, Behavsel(timeout=0.2) as hasty:
        for task in [it for it in load_pool(options.pool) if it["examples"]][:: options.every]:
            for label, row in findings(behavsel, hasty, task, options.same, options.label):
                (right if label == "1" else wrong).append(row)
                if options.list and (
                    row.verdict != "differs" if label == "0" else row.input and not row.unusual
                ):
                    print(
                        task["task_id"], row.verdict, row.input, row.expected, row.got, sep="\t", flush=True
                    )
    print(f"{len(wrong)} wrong and {len(right)} right programs in {time.monotonic() - start:.0f} s")
    for name, rows in (("wrong", wrong), ("right", right)):
        flagged = [row.verdict == "differs" for row in rows]
        plainly = [row.verdict == "differs" and not row.unusual for row in rows]
        if rows:
            print(f"{name}: {mean(flagged):.1%} differ, {mean(plainly):.1%} without the mark `unusual`")


if __name__ == "__main__":
    main()
