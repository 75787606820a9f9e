"""`Behavsel`: every command from Python, in the sandbox."""

import asyncio
import html
import os
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import SAMPLES

from behavsel_cli import Behavsel, UsageError, cluster
from behavsel_cli.report.result import Fields

SOURCES = ["def f(a, b): return a * b", "def f(a, b): return a + b", "def f(x, y): return y + x"]
GIVEN = {"inputs": [(2, 3)], "examples": ["assert f(2, 2) == 4"]}
SKETCH = SAMPLES / "sketch"


SETTINGS = {"timeout": 2}


def children():
    return {
        pid for task in Path("/proc/self/task").iterdir() for pid in (task / "children").read_text().split()
    }


def test_it_selects_clusters_and_diffs_source_strings_and_prints_nothing(behavsel, capfd):
    assert behavsel.select(SOURCES, **GIVEN, extra=20).selected == [1]
    programs = ["print(int(input()) * 2)", "print(input() * 2)", "n = int(input()); print(n + n)"]
    assert behavsel.cluster(programs, inputs=[{"stdin": "3\n"}]).clusters[0].members == [0, 2]
    found = behavsel.diff(SOURCES[1], SOURCES, inputs=[(2, 3)], extra=20).candidates
    assert [it.verdict for it in found] == ["differs", "no_difference_found", "no_difference_found"]
    assert behavsel.select(["def f(x): return x is 1"], inputs=[1]).selected == [0]  # A SyntaxWarning.
    assert capfd.readouterr() == ("", "")


def test_a_result_is_the_commands_document(behavsel, space):
    assert behavsel.select(SAMPLES, budget=2).to_dict() == space.json("select", SAMPLES, "--budget", 2)


def declared_fields_differ(kind, fields):
    """Names that the document has and the class does not declare, at any depth."""
    hints = typing.get_type_hints(kind)
    missing = {
        name for name in fields if name not in hints and not isinstance(getattr(kind, name, None), property)
    }
    for name, hint in hints.items():
        inner = next(
            (it for it in (hint, *typing.get_args(hint)) if isinstance(it, type) and issubclass(it, Fields)),
            None,
        )
        for part in fields[name] if type(fields.get(name)) is list else [fields.get(name)]:
            missing |= declared_fields_differ(inner, part) if inner and part else set()
    return missing


@pytest.mark.parametrize(
    "call",
    [
        lambda it: it.select(SAMPLES),
        lambda it: it.cluster(SAMPLES),
        lambda it: it.diff(SAMPLES / "solution_0.py", SAMPLES, extra=5),
        lambda it: it.consistency(["print(1)", "print(2)"]),
        lambda it: it.synth(
            SKETCH / "line.py", reference=SKETCH / "reference_line.py", domain={"x": range(9)}
        ),
        lambda it: it.fit("power", train=SAMPLES / "fit/train.yaml", holdout=SAMPLES / "fit/holdout.yaml"),
    ],
    ids=["select", "cluster", "diff", "consistency", "synth", "fit"],
)
def test_every_field_is_typed_and_a_notebook_gets_the_report(behavsel, call):
    result = call(behavsel)
    assert declared_fields_differ(type(result), result.to_dict()) == set()
    assert all(getattr(result, name) == value for name, value in result.to_dict().items())
    assert html.escape(result.html()) in result._repr_html_()
    assert "<html" in result.html()
    assert len(repr(result).splitlines()) > 1


def test_candidates_are_sandboxed(behavsel, tmp_path):
    (tmp_path / "private").write_text("secret")
    result = behavsel.cluster(
        ["def f(path): return open(path).read()"], inputs=[(str(tmp_path / "private"),)]
    )
    assert result.clusters[0].signature[0].startswith("error:")


@pytest.mark.parametrize(
    ("candidates", "options", "said"),
    [
        (SOURCES, {"inputs": [(1, 2)], "budget": 0}, "budget is 0"),
        (SOURCES, {"inputs": [(1, 2)], "same": "exact"}, "loose, python, strict"),
        (SOURCES, {"examples": ["assert f(1, 2) <"]}, "not valid Python"),
        (SOURCES, {}, "no inputs"),
        (str(SAMPLES), {}, "give Path"),
        ([abs], {"inputs": [1]}, "source strings"),
    ],
)
def test_bad_usage_raises_and_spoils_nothing(behavsel, candidates, options, said):
    with pytest.raises(UsageError, match=said):
        behavsel.select(candidates, **options)
    assert behavsel.select(SOURCES, **GIVEN).selected == [1]


def test_the_plain_functions_point_source_strings_to_it():
    with pytest.raises(TypeError, match="Behavsel"):
        cluster(SOURCES, [(1, 2)])


def test_python_values_arrive_with_their_types(behavsel):
    inputs = [((1, 2), {3}, {4: b"5"})]
    result = behavsel.cluster(["def f(*given): return repr(given)"], inputs=inputs)
    assert result.clusters[0].signature == [repr(repr(inputs[0]))]


def test_servers_stay_warm_across_tasks_and_end_with_it():
    before = children()
    with Behavsel(jobs=2) as behavsel:
        behavsel.select(SOURCES, **GIVEN)
        servers, descriptors = children() - before, len(os.listdir("/proc/self/fd"))
        for number in range(30):
            assert behavsel.select([f"def g{number}(x): return x"], inputs=[number]).selected == [0]
        assert (children() - before, len(os.listdir("/proc/self/fd"))) == (servers, descriptors)
    assert servers
    assert not servers & children()
    with pytest.raises(UsageError, match="closed"):
        behavsel.select(SOURCES, **GIVEN)


def test_threads_and_an_event_loop_share_it(behavsel):
    def answer(number):
        return behavsel.cluster([f"def f(x): return x + {number}"], inputs=[1]).clusters[0].signature

    async def in_a_loop():
        return [answer(0), await asyncio.to_thread(answer, 1)]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(answer, range(24))) == [[str(number + 1)] for number in range(24)]
    assert asyncio.run(in_a_loop()) == [["1"], ["2"]]


def test_a_fork_has_servers_of_its_own_and_nothing_global_is_set():
    script = """
import gc, os, signal, sys, warnings
from behavsel_cli import Behavsel
state = lambda: (sys.get_int_max_str_digits(), gc.get_threshold(), signal.getsignal(2), os.getcwd(), dict(os.environ), warnings.filters[:], os.sched_getaffinity(0))
before, behavsel = state(), Behavsel()
pick = lambda: behavsel.cluster(["def f(x): return 10 ** x"], inputs=[5000]).clusters[0].signature == ["1" + "0" * 5000]
assert pick()
if not (child := os.fork()):
    sys.exit(not pick())
assert os.waitpid(child, 0)[1] == 0 and pick() and state() == before
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
