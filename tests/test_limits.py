"""Every runaway here stops by itself, so a failed guard harms nothing."""

import pytest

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


@pytest.mark.parametrize("top", ["spin(20)", "import os; os._exit(1)", "1 / 0", "del f"])
def test_trouble_while_loading_is_a_load_failure(space, top):
    folder = space.candidates(f"{SPIN}def f(x): return x\n{top}\n", inputs="{entry: f, inputs: [0, 1]}")
    assert space.signatures(folder, "--timeout", 0.2)[0] == ["error:LoadError"] * 2


def test_calls_after_a_timeout_are_cut_short_and_agree_with_nothing(space):
    hang = f"{SPIN}def f(x):\n    spin(1)\n"
    folder = space.candidates(hang, hang, inputs="[0, 1, 2]")
    document = space.json("cluster", folder, "--timeout", 0.2)
    assert [it["signature"] for it in document["clusters"]] == [["error:Timeout"] + ["error:Unknown"] * 2] * 2
    assert space.signatures(folder, "--timeout", 0.2, "--full-timeouts")[1] == ["error:Timeout"] * 3


def test_a_slow_candidate_is_never_cut_short_even_on_generated_inputs(space):
    folder = space.candidates(
        f"{SPIN}def f(x):\n    spin(0.1)\n    return x\n", "def f(x): return x", inputs="[1, 2]"
    )
    assert space.clusters(folder, "--extra", 3) == [[0, 1]]


def test_after_a_timeout_the_limit_follows_the_peers(space):
    slow = f"{SPIN}def f(x):\n    spin(0.1)\n    return x\n"
    folder = space.candidates(slow.replace("0.1", "0.1 if x else 20"), slow, inputs="[0, 1]")
    assert space.signatures(folder, "--timeout", 0.5)[0] == ["error:Timeout", "1"]


def test_an_example_keeps_its_full_time_after_a_timeout(space):
    folder = space.candidates(
        f"{SPIN}def f(x):\n    spin(0.1 if x else 20)\n    return x\n", inputs="[0, {args: [1], expect: 1}]"
    )
    assert space.signatures(folder, "--timeout", 0.5)[0] == ["error:Timeout", "1"]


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
