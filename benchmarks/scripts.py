"""Times `behavsel consistency` against running the same scripts one by one with `python`.

    python benchmarks/scripts.py [--repeats N]

The target for nine scripts is the plain time, divided by the cores, plus 20%. Ten times as many
scripts, and images with ten times the pixels, show how time and memory grow.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import BEHAVSEL

BLOBS = Path(__file__).resolve().parent.parent / "sample_candidates" / "blobs"
ALLOWANCE = 1.2
IMAGE = "import numpy as np\nimage = np.zeros(({side}, {side}), 'uint8')\nimage[-1, -1] = {shade}\nimage\n"
NOISE = "import numpy as np\nnp.random.default_rng({seed}).integers(256, size=(2056, 2056), dtype='uint8')\n"


def measure(words: list[str | Path], folder: Path) -> tuple[float, float, bytes]:
    """Seconds, the largest process's peak MiB, and the output."""
    start = time.perf_counter()
    process = subprocess.Popen(
        words, cwd=folder, stdout=subprocess.PIPE, env={**os.environ, "MPLBACKEND": "Agg"}
    )
    assert process.stdout
    with process.stdout:
        output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def compare(name: str, sources: list[str], repeats: int, cores: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(BLOBS / "data", folder / "data")
        scripts = [folder / f"solution_{number}.py" for number in range(len(sources))]
        for script, source in zip(scripts, sources, strict=True):
            script.write_text(source)
        plain, ours = [], []
        for _ in range(repeats):
            plain.append(sum(measure([sys.executable, script], folder)[0] for script in scripts))
            seconds, memory, output = measure(
                [BEHAVSEL, "consistency", ".", "--data", "data", "--json"], folder
            )
            ours.append(seconds)
            if json.loads(output)["kinds"]["error"]:
                sys.exit(f"{name}: a script failed in the sandbox")
    ratio = median(ours) / (median(plain) / cores * ALLOWANCE)
    print(f"| {name} | {median(plain):.2f} | {median(ours):.2f} | {ratio:.2f} | {memory:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    cores = len(os.sched_getaffinity(0))
    precise = [max(run.glob("step_*.py")).read_text() for run in sorted(BLOBS.glob("precise/run_*"))]
    vague = [script.read_text() for script in sorted(BLOBS.glob("vague/*.py"))]
    print(f"{cores} cores. A ratio of 1 or less meets the target.\n")
    print("| Scripts | python, s | behavsel, s | Ratio to target | Peak MiB |\n|---|---|---|---|---|")
    compare("9 precise", precise, repeats, cores)
    compare("9 vague", vague, repeats, cores)
    compare("90 vague", vague * 10, 1, cores)
    for side in (650, 2056):
        images = [IMAGE.format(side=side, shade=number % 5) for number in range(9)]
        compare(f"9 images of {side} x {side}", images, repeats, cores)
    compare("9 images of noise, 2056 x 2056", [NOISE.format(seed=it % 5) for it in range(9)], repeats, cores)


if __name__ == "__main__":
    main()
