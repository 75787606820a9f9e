"""Checks the programs of a work file with EvalPlus's runner, on two workers as its evaluator does."""

import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from evalplus.eval import untrusted_check


def main():
    timeout, tasks = pickle.loads(Path(sys.argv[1]).read_bytes())
    with ProcessPoolExecutor(2) as workers:
        checks = [
            workers.submit(
                untrusted_check,
                "humaneval",
                program,
                inputs,
                entry,
                expected,
                0,
                [0] * len(inputs),
                False,
                timeout,
            )
            for entry, inputs, expected, programs in tasks
            for program in programs
        ]
        passed = sum(sum(check.result()[1]) for check in checks)
    if not passed:
        sys.exit("No call passed, so the peer did not really run.")
    print(f"{passed} calls passed")


if __name__ == "__main__":
    main()
