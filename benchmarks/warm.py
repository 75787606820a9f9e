"""A warm `Behavsel` beside the command on the same small task, and what ten thousand calls leave behind."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import BEHAVSEL, cost, write_rows

from behavsel_cli import Behavsel

CALLS = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
BODIES = [
    "sum(x * K for x in xs)", "K * sum(xs)", "sum(xs) + K", "max(xs) * K",
    "sum(map(lambda x: K * x, xs))", "K * sum(sorted(xs))", "K * len(xs)", "K * sum(set(xs))",
]  # fmt: skip


def task(number):
    """Each number gives other programs and inputs, so that nothing can be remembered."""
    sources = [f"def scale(xs):\n    return {body.replace('K', str(number))}\n" for body in BODIES]
    lists = [[number, size, *range(size)] for size in range(10)]
    return sources, [{"args": [xs], "expect": number * sum(xs)} for xs in lists]


def held():
    """Megabytes and descriptors, of this process and its servers."""
    servers = [
        pid for it in Path("/proc/self/task").iterdir() for pid in (it / "children").read_text().split()
    ]
    folders = [Path("/proc", pid) for pid in ("self", *servers)]
    pages = sum(int((it / "statm").read_text().split()[1]) for it in folders)
    descriptors = sum(len(os.listdir(it / "fd")) for it in folders)
    return f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.1f} MB, {descriptors} descriptors"


def seconds_of(call, numbers):
    times = []
    for number in numbers:
        sources, inputs = task(number)
        start = time.perf_counter()
        call(sources, inputs)
        times.append(time.perf_counter() - start)
    return median(times)


with tempfile.TemporaryDirectory() as scratch, Behavsel() as behavsel:
    folder, (sources, inputs) = Path(scratch), task(2)
    for index, source in enumerate(sources):
        (folder / f"solution_{index}.py").write_text(source)
    samples = write_rows(folder / "samples.jsonl", ({"task_id": 0, "solution": it} for it in sources))
    tasks = write_rows(folder / "tasks.jsonl", [{"task_id": 0, "inputs": inputs}])
    commands = {
        "select": ["select", folder, "--inputs", write_rows(folder / "inputs.jsonl", inputs), "--json"],
        "score": ["score", samples, "--tasks", tasks, "--output", folder / "scores.jsonl", "--overwrite"],
    }
    calls = {
        "select": lambda sources, inputs: behavsel.select(sources, inputs=inputs).selected,
        "score": lambda sources, inputs: behavsel.score(sources, inputs=inputs).passed,
    }
    for name, call in calls.items():
        cold = cost([BEHAVSEL, *commands[name]], cwd=folder, repeats=15, codes=(0,)).seconds
        warm = seconds_of(call, range(2, 302))
        print(f"{name}: the command {cold * 1000:.0f} ms, warm {warm * 1000:.2f} ms, {cold / warm:.0f}x")
    print(f"At the start: {held()}")
    for tenth in range(10):
        seconds_of(
            calls["select" if tenth % 2 else "score"], range(tenth * CALLS // 10, (tenth + 1) * CALLS // 10)
        )
    print(f"After {CALLS:,} more calls: {held()}")
