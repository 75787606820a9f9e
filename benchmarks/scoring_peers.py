"""Judges a work file's programs with another evaluator, on two workers. `scoring.py` runs it in a jail."""

import copy
import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

_given = []  # Forked workers inherit it: some answers are too large to send with each program.


def human_eval(tasks):
    from human_eval.execution import check_correctness

    with ThreadPoolExecutor(2) as workers:  # As its evaluator does.
        checks = [
            workers.submit(check_correctness, {**task, "prompt": ""}, program, 3.0)
            for task in tasks
            for program in task["programs"]
        ]
        return [check.result()["passed"] for check in checks]


def evalplus(tasks):
    """As its evaluator has it: base and plus inputs both, with limits from the reference's times."""
    import_module("evalplus.eval")  # Once, and not in each task's workers.
    verdicts = []
    for task in tasks:
        inputs, entry, names = task["base_input"] + task["plus_input"], task["entry_point"], {}
        exec(task["prompt"] + task["canonical_solution"], names)
        expected, seconds = [], []
        for args in copy.deepcopy(inputs):
            start = time.perf_counter()
            expected.append(names[entry](*args))
            seconds.append(time.perf_counter() - start)
        _given[:] = inputs, entry, expected, task["atol"], seconds, True
        distinct = list(dict.fromkeys(task["programs"]))
        with ProcessPoolExecutor(2, get_context("fork")) as workers:
            passed = dict(zip(distinct, workers.map(_passes_evalplus, distinct), strict=True))
        verdicts += map(passed.get, task["programs"])
    return verdicts


def _passes_evalplus(program):
    from evalplus.eval import PASS, untrusted_check

    return untrusted_check("humaneval", program, *_given)[0] == PASS


def prime_code(tasks):
    # The package is imported by itself, since the rest of verl needs PyTorch and Ray.
    sys.path.append(str(Path(find_spec("verl").origin).parent / "utils" / "reward_score"))
    from prime_code.utils import check_correctness

    checks = []
    with ProcessPoolExecutor(2) as workers:
        for task in tasks:
            table = {
                "inputs": [it["stdin"] for it in task["inputs"]],
                "outputs": [it["expect"] for it in task["inputs"]],
            }
            checks += [
                workers.submit(_passes_prime_code, check_correctness, table, it) for it in task["programs"]
            ]
        return [check.result() for check in checks]


def _passes_prime_code(check_correctness, table, program):
    """The first step of its `compute_score`, which is all that a verdict needs."""
    return all(result is True for result in check_correctness(table, program, timeout=5, debug=False)[0])


def main():
    peer, work, output = sys.argv[1:]
    tasks = [json.loads(line) for line in Path(work).read_text().splitlines()]
    verdicts = {"human_eval": human_eval, "evalplus": evalplus, "prime_code": prime_code}[peer](tasks)
    if not any(verdicts):
        sys.exit("No program passed, so the peer did not really run.")
    Path(output).write_text(json.dumps(verdicts))


if __name__ == "__main__":
    main()
