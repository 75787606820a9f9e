"""`--driver`: probes as the columns of a signature."""

import pytest

DRIVER = ("--driver", "driver.py")


def set_up(space, driver, *sources):
    space.write("driver.py", driver)
    return space.candidates(*sources), *DRIVER


def words(text):
    return " ".join(text.split())


def test_each_probe_is_a_column_and_one_that_raises_is_a_missed_example(space):
    driver = """
        def probe_size(candidate):
            return candidate.Box().size

        def probe_opens(candidate):
            candidate.Box().open()
    """
    stuck = "class Box:\n    size = 1\n    def open(self):\n        raise SystemExit\n"
    run = set_up(space, driver, stuck, stuck, "class Box:\n    size = 2\n    def open(self): pass\n")
    found = space.json("select", *run)
    assert found["inputs"] == ["probe_size", "probe_opens"]
    assert [(it["signature"], it["passes_examples"]) for it in found["clusters"]] == [
        (["1", "error:SystemExit"], False),
        (["2", "None"], True),
    ]
    assert found["selected"] == [2]
    space.run("cluster", *run)
    assert space.run("select").stdout == "2\n"


def test_a_probe_has_its_own_timeout_and_tolerance(space):
    driver = """
        def probe_ends(candidate):
            for _ in range(candidate.steps):
                pass

        def probe_loose(candidate):
            return candidate.loose

        def probe_tight(candidate):
            return candidate.tight

        probe_ends.timeout = 0.1
        probe_loose.atol = 0.05
    """
    values = ("1, 0.90, 1.0", "1, 0.93, 1.0", "1, 0.90, 1.01", "10**9, 0.90, 1.0")
    found = space.json("cluster", *set_up(space, driver, *(f"steps, loose, tight = {it}" for it in values)))
    assert [it["members"] for it in found["clusters"]] == [[0, 1], [2], [3]]
    assert found["clusters"][2]["signature"] == ["error:Timeout", "0.9", "1.0"]
    assert not found["clusters"][2]["passes_examples"]


def test_a_faulty_candidates_score_does_not_split_those_that_pass(space):
    driver = "def probe_ok(c): assert c.ok\ndef probe_score(c): return c.score\nprobe_score.atol = 0.03"
    run = set_up(space, driver, "ok, score = 1, 0.95", "ok, score = 1, 0.96", "ok, score = 0, 0.925")
    assert space.clusters(*run) == [[0, 1], [2]]


def test_printing_does_not_split_candidates_that_pass_the_same_asserts(space):
    noisy = "import random\ndef f():\n    print(random.random())\n    return 1\n"
    run = set_up(space, "def probe_one(c):\n    assert c.f() == 1\n", "def f(): return 1", noisy)
    found = space.json("cluster", *run, "--repeat", 1)
    assert [it["members"] for it in found["clusters"]] == [[0, 1]]
    assert not any(it["unstable"] for it in found["candidates"])
    assert "printed:" in space.run("show", 1).stdout


def test_a_probe_sees_nothing_that_another_changed(space):
    driver = """
        import os, random
        import numpy as np
        DATA = []

        def probe_first(candidate):
            DATA.append(1)
            candidate.calls += 1
            seen = os.path.exists("left")
            open("left", "w").close()
            return len(DATA), candidate.calls, seen, random.random(), np.random.default_rng().random()

        probe_second = probe_first
    """
    run = set_up(space, driver, "calls = 0", "calls = 1 - 1; other = 1")
    signatures = space.signatures(*run)
    assert len({*signatures[0], *signatures[1]}) == 1 and signatures[0][0].startswith("(1, 1, False, ")
    assert space.signatures(*run, "--seed", 1) != signatures


def test_the_driver_loads_once_for_all_the_candidates_of_a_worker(space):
    driver = "import os\nLOAD = os.urandom(16)\ndef probe_a(c):\n    return LOAD\nprobe_b = probe_a\n"
    signatures = space.signatures(*set_up(space, driver, "a = 1", "import json", "c = 3"), "--jobs", 1)
    assert len({output for signature in signatures.values() for output in signature}) == 1


def test_a_failed_assert_shows_its_message_or_else_its_line(space):
    driver = """
        def probe_checks(candidate):
            assert candidate.n > 0, f"{candidate.n} is not positive"
            assert (
                candidate.n % 2 == 0
            )
    """
    run = set_up(space, driver, "n = -1", "n = 1", "m = 2")
    space.write("reference.py", "n = 2")
    shown = words(space.run("diff", "reference.py", *run, code=1).stdout)
    assert "AssertionError: -1 is not positive" in shown
    assert "AssertionError: assert candidate.n % 2 == 0 (driver line" in shown
    assert "has no attribute 'n' (driver line 2)" in shown
    assert "-1 is not positive" in words(space.run("cluster", *run).stdout)


def test_diff_shows_both_values_and_a_probe_of_internals_stands_alone(space):
    driver = "def probe_value(c):\n    return c.value\ndef probe_inside(c):\n    assert c._size == 3\n"
    run = set_up(space, driver, "value, _size = 10, 3", "value, _size = 11, 3", "value, _size = 10, 4", "(")
    space.write("reference.py", "value = 10")
    found = space.json("diff", "reference.py", *run, code=1)["candidates"]
    assert [it["verdict"] for it in found] == ["no_difference_found", "differs", "differs", "differs"]
    assert [found[1]["probes"][0][key] for key in ("input", "expected", "got")] == ["probe_value", "10", "11"]
    assert [probe["differs"] for probe in found[2]["probes"]] == [False, True]
    shown = words(space.run("diff", "reference.py", *run, code=1).stdout)
    assert "reference 10 does not apply 0 solution_0.py 10 None 1 solution_1.py 11 ! None" in shown
    assert "The reference fails probe_inside: AttributeError" in shown
    assert shown.count("was never closed") == 1


def test_arrays_and_frames_are_shown_by_shape_and_differ_by_place(space):
    driver = """
        import pandas as pd

        def probe_array(c):
            return c.a

        def probe_frame(c):
            return pd.DataFrame({"x": c.a})

        def probe_parts(c):
            return {"n": 1, "values": c.a}
    """
    right = "import numpy as np\na = np.zeros(200)\n"
    run = set_up(space, driver, right, right, right + "a[[17, 20, 90]] = 1", right + "a = a[:50]")
    space.write("reference.py", right)
    for command in (["cluster"], ["diff", "reference.py"]):
        shown = words(space.run(*command, *run, code=None).stdout)
        for part in (
            "array (200,) float64",
            "shape (50,) against (200,)",
            "3 of 200 differ, first at 17: 1.0 against 0.0",
            "3 of 200 differ, first at row 17, column 'x'",
            "in ['values'], 3 of 200 differ",
        ):
            assert part in shown
    assert "table (200, 1) ['x']" in space.run("show", 2).stdout


@pytest.mark.parametrize("path", ["'data/n.txt'", "Path(__file__).parent / 'data' / 'n.txt'"])
def test_data_is_read_through_the_data_option(space, path):
    space.write("data/n.txt", "7")
    start = f"from pathlib import Path\ndef probe_n(c):\n    return Path({path}).read_text()\n"
    run = set_up(space, start, "pass")
    assert "--data" in space.run("cluster", *run).stdout
    space.write("driver.py", start + "probe_n(None)\n")
    assert "--data" in space.run("cluster", *run, code=2).stderr
    assert space.signatures(*run, "--data", "data") == {0: ["'7'"]}


def test_no_candidate_can_read_or_import_the_driver(space):
    driver = space.write("cands/driver.py", "def probe_look(c):\n    return c.look()\n")
    looks = (f"open({str(driver)!r}).read()", "open('driver.py').read()", "__import__('driver').__name__")
    space.candidates(*(f"def look():\n    return {look}\n" for look in looks))
    signatures = space.signatures("cands", "--driver", driver)
    assert [signature[0][:6] for signature in signatures.values()] == ["error:"] * 3
    refusal = space.run("cluster", "cands", "--driver", driver, "--data", "cands", code=2)
    assert "would let the candidates read the driver" in refusal.stderr


def test_a_driver_may_use_helpers_dataclasses_and_a_windows_editor(space):
    space.write("checks.py", "EXPECTED = 3")
    source = (
        "from __future__ import annotations\nfrom dataclasses import dataclass\nfrom checks import EXPECTED\n"
        "@dataclass\nclass Case:\n    n: int\ndef probe_n(c):\n    assert c.n == Case(EXPECTED).n\n"
    )
    run = set_up(space, source.replace("\n", "\r\n").encode("utf-8-sig"), "n = 3", "n = 4")
    assert space.signatures(*run) == {0: ["None"], 1: ["error:AssertionError"]}


@pytest.mark.parametrize(
    ("driver", "message"),
    [
        ("def test_it(c): pass", "no function whose name starts with probe_"),
        ("x = 1\ndef probe_a(c:", "driver failed at line 2: SyntaxError"),
        ("import not_installed_here", "driver failed at line 1: ModuleNotFoundError"),
        ("def probe_a(): pass", "probe_a must take one argument"),
        ("def probe_a(c): pass\nprobe_a.timeout = 0", "probe_a.timeout is 0"),
        ("def probe_a(c): pass\nprobe_a.atol = '0.1'", "probe_a.atol is '0.1'"),
        ("def probe_a(c): pass\nprobe_a.rtol = float('inf')", "probe_a.rtol is inf"),
    ],
)
def test_a_faulty_driver_is_a_usage_error(space, driver, message):
    assert message in space.run("cluster", *set_up(space, driver, "pass"), code=2).stderr
