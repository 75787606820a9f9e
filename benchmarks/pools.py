"""A whole pool as users have it: hanging programs, generated inputs and the usual timeout.

    python benchmarks/pools.py race POOL FIELD --against OTHER/bin/behavsel [--every N]
    python benchmarks/pools.py sharing POOL FIELD [--every N]

FIELD is what the tasks give: `examples`, `guesses` or, in a contest pool, `inputs`.
`race` times `batch --extra 100` beside another installation. `sharing` checks that every outcome is the same
when no programs share a child.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

from measure import batch_command, cost, load_pool, read_picks

from behavsel_cli import Behavsel
from behavsel_cli.errors import NoInputsError
from behavsel_cli.model.outcomes import Kind

BY_THE_CLOCK = {Kind.UNKNOWN, Kind.TIMEOUT}


def race(tasks, options):
    seconds = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours, *words = batch_command(folder, tasks, [options.field], "--extra", 100, "--jobs", 2)
        for command in filter(None, (ours, options.against)):
            seconds.append(cost([command, *words], codes=(0,)).seconds)
            pairs = zip(tasks, read_picks(folder, tasks), strict=True)
            right = sum(task["labels"][line["selected"][0]] == "1" for task, line in pairs)
            print(f"{command}: {seconds[-1]:.1f} s, right in {right} of {len(tasks)}", flush=True)
    if options.against:
        print(f"{seconds[1] / seconds[0]:.1f}x")


def outcomes(behavsel, task, field):
    """By program and call. Which calls are waited for may differ, so those that were cut are left out."""
    result = behavsel.select(task["programs"], entry=task.get("entry_point"), **{field: task[field]})
    results = result.record.results
    return {
        (index, case.call.text(None)): (it.text(), it.failure, it.printed, repr(it.changed_args))
        for index in results.places
        for case, it in zip(results.cases, results.row_of(index), strict=True)
        if it.kind not in BY_THE_CLOCK
    }


def sharing(tasks, options):
    compared = differing = 0
    with Behavsel() as behavsel:
        for task in tasks:
            try:
                together = outcomes(behavsel, task, options.field)
            except NoInputsError:
                continue
            with patch("behavsel_cli.sandbox.runner.share_children"):
                alone = outcomes(behavsel, task, options.field)
            for key in together.keys() & alone.keys():
                compared += 1
                if together[key] != alone[key]:
                    differing += 1
                    print(ascii((task["task_id"], key, together[key], alone[key]))[:400])
    print(f"{compared - differing:,} of {compared:,} outcomes are equal with and without sharing")


def main():
    parts = {part.__name__: part for part in (race, sharing)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("pool", type=Path)
    parser.add_argument("field")
    parser.add_argument("--against", help="another installation's command")
    parser.add_argument("--every", type=int, default=1, help="use every Nth task")
    options = parser.parse_args()
    parts[options.part](load_pool(options.pool)[:: options.every], options)


if __name__ == "__main__":
    main()
