"""Measures `synth` and `fit` through the installed command.

Run: python benchmarks/synth.py [rate] [suite] [families]
"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import islice, product
from pathlib import Path
from statistics import median

import yaml
from measure import BEHAVSEL

SUITE = Path(__file__).with_name("sketches") / "suite.yaml"
REPEATS = 3
BASELINE_FILLS = 50_000
# No fill fits, so the whole space is searched: 65^4 fills.
RATE_SKETCH = "def f(x):\n    return ((?? * x + ??) * x + ??) * x + ??\n"
RATE_INPUT, RATE_ANSWER = 3, 10**6

CURVES = {
    "linear": lambda x: 2.375 * x - 7.1,
    "polynomial": lambda x: 0.5 * x**3 - 1.25 * x**2 + math.pi * x - 4,
    "power": lambda x: 1.7 * x**2.31,
    "clamp": lambda x: min(max(3 * x - 4, 2.5), 19),
    "rational": lambda x: (2 * x + 1) / (0.7 * x + 3),
    "piecewise_linear": lambda x: 1 + 2 * x if x < 4.4 else 9.8 - 0.5 * (x - 4.4),
    "exponential": lambda x: 3.2 * math.exp(-0.45 * x) + 1.5,
    "log": lambda x: 2.2 * math.log(x) - 0.3,
    "affine_vec": lambda x: 1.5 * x[0] - 2 * x[1] + 0.125 * x[2] + 9,
    "scaled_sigmoid": lambda x: 12 / (1 + math.exp(-1.3 * (x - 5.5))),
}


def behavsel(folder: Path, files: dict[str, str], *words: str) -> tuple[dict, float]:
    """The JSON document, and the seconds that the whole process took."""
    for name, text in files.items():
        (folder / name).write_text(text)
    started = time.perf_counter()
    done = subprocess.run([BEHAVSEL, *words, "--json"], cwd=folder, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return json.loads(done.stdout), time.perf_counter() - started


def baseline_rate() -> float:
    """Writes each fill into the text, compiles it and calls it once: one core, and no sandbox."""
    template = RATE_SKETCH.replace("??", "{}")
    started = time.perf_counter()
    for fill in islice(product(range(-32, 33), repeat=4), BASELINE_FILLS):
        names: dict = {}
        exec(compile(template.format(*fill), "<fill>", "exec"), names)
        if names["f"](RATE_INPUT) == RATE_ANSWER:
            break
    return BASELINE_FILLS / (time.perf_counter() - started)


def rate(folder: Path) -> None:
    files = {
        "sketch.py": RATE_SKETCH,
        "table.json": json.dumps([{"args": [RATE_INPUT], "expect": RATE_ANSWER}]),
    }
    baseline = median(baseline_rate() for _ in range(REPEATS))
    print("| Search | Fills a second | Ratio |\n|---|---|---|")
    print(f"| Compile each fill, 1 core | {baseline:,.0f} | 1 |")
    for jobs in sorted({1, len(os.sched_getaffinity(0))}):
        words = ("synth", "sketch.py", "--inputs", "table.json", "--engine", "enumerate", "--jobs", str(jobs))
        runs = [behavsel(folder, files, *words) for _ in range(REPEATS)]
        speed = median(result["fills_tried"] / seconds for result, seconds in runs)
        print(f"| `synth --jobs {jobs}`, whole process | {speed:,.0f} | {speed / baseline:.0f} |")


def suite(folder: Path) -> None:
    print("| Sketch | Fills | Engine | Rounds | Seconds | Holes |\n|---|---|---|---|---|---|")
    for name, task in yaml.safe_load(SUITE.read_text()).items():
        files = {"sketch.py": task["sketch"], "reference.py": task["reference"]}
        options = [f"--domain={domain}" for domain in task["domains"]] + task.get("options", [])
        result, seconds = behavsel(
            folder, files, "synth", "sketch.py", "--reference", "reference.py", *options
        )
        holes = json.dumps(result["holes"] or result["status"]).replace("|", "\\|")
        engine, rounds = result["trace"][-1]["engine"], len(result["trace"])
        print(f"| {name} | {result['fills']:,} | {engine} | {rounds} | {seconds:.2f} | `{holes}` |")


def families(folder: Path) -> None:
    rng = random.Random(0)
    print("| Family | Status | Largest holdout error | Seconds |\n|---|---|---|---|")
    for family, curve in CURVES.items():
        points = [[rng.uniform(0.1, 10) for _ in range(3)] for _ in range(60)]
        inputs = points if family == "affine_vec" else [point[0] for point in points]
        cases = [{"args": [x], "expect": curve(x)} for x in inputs]
        files = {"train.json": json.dumps(cases[:40]), "holdout.json": json.dumps(cases[40:])}
        result, seconds = behavsel(
            folder, files, "fit", family, "--train=train.json", "--holdout=holdout.json"
        )
        print(f"| {family} | {result['status']} | {result['holdout']['largest_error']:.0e} | {seconds:.2f} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, suite, families)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        for wanted in sys.argv[1:] or parts:
            parts[wanted](Path(scratch))
            print()
