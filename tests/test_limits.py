"""Every runaway here stops by itself, so a failed guard harms nothing."""

import signal
import subprocess

import pytest
from conftest import COMMAND

SPIN = "import time\ndef spin(seconds):\n    end = time.process_time() + seconds\n    while time.process_time() < end: pass\n"


def on_input_1(statement):
    return f"{SPIN}import os, sys, ctypes\ndef f(x):\n    if x == 1:\n        {statement}\n    return x\n"


@pytest.mark.parametrize(
    ("statement", "output"),
    [
        ("spin(20)", "error:Timeout"),
        ("time.sleep(20)", "error:Timeout"),
        ("sum(range(10**9))", "error:Timeout"),
        ("ctypes.string_at(0)", "error:Crash"),
        ("os._exit(0)", "error:Exit"),
        ("sys.exit(3)", "error:SystemExit"),
        ("bytes(600 << 20)", "error:MemoryError"),
        ("f(1)", "error:RecursionError"),
        ("input()", "error:EOFError"),
        ("raise KeyboardInterrupt", "error:KeyboardInterrupt"),
        ("[print('x' * 10**6) for _ in range(50)]", "1"),
    ],
)
@pytest.mark.parametrize("isolation", ["auto", "none"])
def test_a_failure_costs_one_input(space, statement, output, isolation):
    folder = space.candidates(on_input_1(statement), inputs="{entry: f, inputs: [0, 1, 2]}")
    options = ("--timeout", 0.3, "--memory", "256M", "--isolation", isolation)
    assert space.signatures(folder, *options)[0] == ["0", output, "2"]


@pytest.mark.parametrize("top", ["K = spin(20)", "import os; K = os._exit(1)", "K = 1 / 0", "K = 1; del f"])
def test_trouble_while_loading_is_a_load_failure(space, top):
    folder = space.candidates(f"{SPIN}def f(x): return K\n{top}\n", inputs="{entry: f, inputs: [0, 1]}")
    assert space.signatures(folder, "--timeout", 0.2)[0] == ["error:LoadError"] * 2


def test_a_forged_step_or_report_hurts_only_its_author(space):
    forger = """
        import sys
        def f(x):
            names = sys._getframe(1).f_locals
            names["write"](b'{"record":7}\\n![]\\n' * 5)
            names["steps"][0] = -5
            return x
    """
    folder = space.candidates(forger, "def f(x): return x", inputs="[1, 2]")
    signatures = space.signatures(folder)
    assert signatures[1] == ["1", "2"]
    assert "unreadable" in signatures[0][0]


@pytest.mark.parametrize("holder", ["kept", "own"])
def test_memory_filled_with_small_objects_costs_one_input(space, holder):
    source = f"""
        kept = [None]
        def f(x):
            own = [None]
            for n in range(5_000_000 if x == 1 else 10_000):
                {holder}[0] = ({holder}[0], str(n))
            return x
    """
    folder = space.candidates(source, inputs="[0, 1, 2]")
    assert space.signatures(folder, "--memory", "64M", "--timeout", 20)[0] == ["0", "error:MemoryError", "2"]


def test_our_own_frames_do_not_count_towards_the_recursion_limit(space):
    plain = "import sys\ndef f(x):\n    return x and f(x - 1)\n"
    folder = space.candidates(plain, plain + "sys.setrecursionlimit(1000)", inputs="[997, 1010]")
    assert space.signatures(folder) == {index: ["0", "error:RecursionError"] for index in (0, 1)}


def test_a_thread_that_waits_for_a_core_is_not_asleep(space):
    source = SPIN + "import threading\ndef f(x):\n    t = threading.Thread(target=spin, args=(0.06,))\n"
    sources = [f"{source}    t.start(); t.join()\n    return x * {n}" for n in range(12)]
    signatures = space.signatures(space.candidates(*sources, inputs="[0]"), "--jobs", 12, "--timeout", 0.15)
    assert {signature[0] for signature in signatures.values()} == {"0"}


def test_huge_results_are_compared_by_hash_past_a_programs_share(space):
    sources = [f"def f(x):\n    return ',' * 9_000_000 + str({last})" for last in ("x", "x + 0", "2 * x")]
    folder = space.candidates(*sources, inputs="[0, 1]")
    document = space.json("cluster", folder)
    assert [it["members"] for it in document["clusters"]] == [[0, 1], [2]]
    assert "SHA-256" in document["clusters"][0]["signature"][1][:40]


def test_it_runs_when_started_with_child_signals_ignored(space):
    command = [COMMAND, "cluster", space.candidates("def f(x): return x", inputs="[1]")]
    ignore = lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # noqa: E731
    assert subprocess.run(command, cwd=space.root, preexec_fn=ignore, capture_output=True).returncode == 0
