"""Times every command, whole process, on a small job and on one ten times as large.

    python benchmarks/commands.py [WORD...]     # only the rows whose names hold a word

Each time is also given as a ratio to the start of a bare interpreter, measured in the same run.
A second table times jobs both through the command and through a warm `Behavsel`.
"""

import json
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

from features import FEATURES
from measure import BEHAVSEL, batch_command, cost
from programs import BODIES, functions, lists, write_programs

from behavsel_cli import Behavsel

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "sample_candidates"


def on_folder(folder, sources, inputs, *words):
    write_programs(folder, sources)
    (folder / "inputs.yaml").write_text("".join(f"- {json.dumps(item)}\n" for item in inputs))
    return [BEHAVSEL, *words, folder]


def whole_programs(folder, scale):
    sources = [f"input()\nprint(sum(int(x) % {n + 2} for x in input().split()))\n" for n in range(20 * scale)]
    cases = [{"stdin": f"{len(a)}\n{' '.join(map(str, a))}\n"} for [a] in lists(20)]
    return on_folder(folder, sources, cases, "cluster", "--stdin")


def diff(folder, scale):
    (folder / "reference.py").write_text("def f(a):\n    return [x * 2 for x in a]\n")
    return on_folder(folder, functions(20 * scale, BODIES[2:3]), lists(3), "diff", "reference.py")


def batch(folder, scale):
    task = {"entry_point": "f", "programs": functions(50), "inputs": lists(50)}
    return batch_command(folder, [{**task, "task_id": str(n)} for n in range(20 * scale)], ["inputs"])


def synth(folder, scale):
    (folder / "sketch.py").write_text("def f(x):\n    return (x * ?? + ??) % 97 + x // ??\n")
    (folder / "reference.py").write_text("def f(x):\n    return (x * 23 + 11) % 97 + x // 7\n")
    domain = ("--domain", f"x=1..{1000 * scale}", "--max-inputs", 1000 * scale)
    return [BEHAVSEL, "synth", "sketch.py", "--reference", "reference.py", *domain]


def fit(folder, scale):
    for name, offset in (("train", 0), ("holdout", 0.5)):
        points = [n + offset for n in range(1000 * scale)]
        (folder / f"{name}.json").write_text(json.dumps([{"args": [x], "expect": 3 * x + 1} for x in points]))
    return [BEHAVSEL, "fit", "linear", "--train", "train.json", "--holdout", "holdout.json"]


def scripts(folder, scale):
    write_programs(folder, [f"import numpy as np\nnp.eye(300) * (1 + {n}e-13)\n" for n in range(9 * scale)])
    return [BEHAVSEL, "consistency", folder]


def generate(folder, scale):
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    message = {"role": "assistant", "content": "```python\nsum(range(10))\n```"}
    reply = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + reply)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = ("--base-url", f"http://127.0.0.1:{server.server_port}", "--model", "any")
    words = [BEHAVSEL, "generate", "Add up.", "--output", "runs", "--runs", 9 * scale, *endpoint]
    return ["env", "OPENAI_API_KEY=unused", "sh", "-c", 'rm -rf runs; exec "$@"', "sh", *words]


def driver(folder, scale):
    probe = "def probe_{0}(candidate):\n    return float(np.mean([candidate.f([{0}, 2, 5])]))\n"
    (folder / "driver.py").write_text("import numpy as np\n" + "".join(map(probe.format, range(5))))
    on_folder(folder, functions(20 * scale), [])
    return [BEHAVSEL, "cluster", folder, "--driver", "driver.py"]


def api(folder, scale):
    programs = f"[lambda a, n=n: [x % (n + 1) for x in a] for n in range({100 * scale})]"
    return [sys.executable, "-c", f"import behavsel_cli; behavsel_cli.select({programs}, {lists(100)}, 1)"]


def table(folder, candidates, inputs, *words):
    return on_folder(folder, functions(candidates), lists(inputs), *words)


JOBS = {
    "`cluster`, 100 candidates x 100 inputs": lambda at, k: table(at, 100 * k, 100, "cluster"),
    "`cluster`, 1,000 inputs x 20 candidates": lambda at, k: table(at, 20, 1000 * k, "cluster"),
    "`cluster`, outputs of 10,000 floats x 20 x 5": lambda at, k: on_folder(
        at,
        functions(20, [f"n = {{0}}; return [x * 0.1 + n % 3 + len(a) for x in range({10_000 * k})]"]),
        lists(5),
        "cluster",
    ),
    "`cluster`, 100 candidates that import NumPy": lambda at, k: on_folder(
        at, functions(100 * k, ["return np.array(a) % {0}"], "import numpy as np\n"), lists(20), "cluster"
    ),
    "`cluster --stdin`, 20 programs x 20 cases": whole_programs,
    "`cluster --driver`, 20 candidates x 5 probes": driver,
    "`cluster --html`, 100 candidates": lambda at, k: table(
        at, 100 * k, 100, "cluster", "--html", "page.html"
    ),
    "`select --extra 100`, 100 candidates": lambda at, k: table(at, 100, 3, "select", "--extra", 100 * k),
    "`select --rank consensus`, 1,000 candidates": lambda at, k: table(
        at, 1000 * k, 100, "select", "--rank=consensus"
    ),
    "`show`, 100 candidates": lambda at, k: table(at, 100 * k, 100, "show", 1),
    "`diff`, 20 candidates, all wrong": diff,
    "`batch`, 20 tasks x 50 x 50": batch,
    "`synth`, 1,000 inputs, three holes": synth,
    "`fit`, 1,000 cases in each file": fit,
    "`consistency`, 9 scripts that return images": scripts,
    "`generate`, 9 runs, instant endpoint": generate,
    "Python API, 100 programs x 100 inputs": api,
}


def chosen(jobs):
    return {name: it for name, it in jobs.items() if any(word in name for word in sys.argv[1:] or [""])}


def both_ways(job, scale, behavsel):
    """Seconds through the command, and through `Behavsel` once its servers are warm."""
    with tempfile.TemporaryDirectory() as scratch:
        method, *given, options = job(Path(scratch), scale)
        words = [f"--{name}={value}".removesuffix("=True") for name, value in options.items()]
        command = [BEHAVSEL, method.removesuffix("_samples"), *given, *words]
        seconds = cost(command, cwd=scratch, codes=(0, 1) if method == "diff" else (0,)).seconds
        for _ in range(2 if scale == 1 else 1):
            start = time.perf_counter()
            getattr(behavsel, method)(*given, **options)
        return seconds, time.perf_counter() - start


def time_features():
    print("\n| Job | Command | `Behavsel` | Tenfold: command | Tenfold: `Behavsel` |\n" + "|---" * 5 + "|")
    with Behavsel() as behavsel:
        for name, job in chosen(FEATURES).items():
            times = [f"{it:.2f}" for scale in (1, 10) for it in both_ways(job, scale, behavsel)]
            print(f"| {name} | {' | '.join(times)} |", flush=True)


def main():
    bare = cost([sys.executable, "-c", "pass"], repeats=9).seconds
    print(f"A bare interpreter starts in {bare * 1000:.0f} ms.\n")
    print("| Job | Seconds | Starts | Tenfold: seconds | Growth | Tenfold: MB |\n" + "|---" * 6 + "|")
    folder = Path(tempfile.mkdtemp())
    for words in () if sys.argv[1:] else (["--version"], ["cluster", SAMPLES], ["doctor"]):
        seconds = cost([BEHAVSEL, *words], cwd=folder, repeats=5).seconds
        print(
            f"| `{words[0]}`{', the samples' * len(words[1:])} | {seconds:.2f} | {seconds / bare:.0f} | | | |"
        )
    for name, job in chosen(JOBS).items():
        costs = []
        for scale, repeats in ((1, 3), (10, 1)):
            shutil.rmtree(folder)
            folder.mkdir()
            costs.append(cost(job(folder, scale), cwd=folder, repeats=repeats, codes=(int(job is diff),)))
        small, large = costs
        print(
            f"| {name} | {small.seconds:.2f} | {small.seconds / bare:.0f} | {large.seconds:.2f} "
            f"| {large.seconds / small.seconds:.1f}x | {large.megabytes:.0f} |",
            flush=True,
        )
    shutil.rmtree(folder)
    time_features()


if __name__ == "__main__":
    main()
