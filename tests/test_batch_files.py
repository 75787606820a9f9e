"""Samples and tasks as other tools write them, and outputs that lose nothing."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND
from test_batch import BATCH, DOUBLE, SQUARE, TWICE, jsonl, picks, prepare
from test_batch_resume import output

from behavsel_cli import Behavsel
from behavsel_cli.errors import UsageError
from behavsel_cli.tasks.task import Observer

SOURCES = [SQUARE, DOUBLE, TWICE]
BODIES = [source.partition("\n")[2] for source in SOURCES]
ROWS = [{"task_id": "a", "solution": source, "inputs": [[3]]} for source in SOURCES]
PROMPT = 'def f(x: int):\n    """Twice x."""\n'
ALONE = ("batch", "samples", "--output", "picks.jsonl")
# As release 0.1.0 wrote it for the samples of `prepare(space, a=[DOUBLE, TWICE])`.
RELEASED = b'{"task_id": "a", "selected": [0], "status": "ok", "agreement": 1.0, "clusters": [[0, 1]], "message": "", "programs": 2, "inputs": 2, "outcomes": {"value": 4}, "isolation": "landlock", "digest": "4b68d335fa9869edc8b4c5733603ac1b", "path": null, "solution": "def f(x):\\n    return x * 2\\n"}\n'


SETTINGS = {"jobs": 1}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS, indent=2).encode(),
        b"\xef\xbb\xbf\r\n" + json.dumps(ROWS).encode(),
        gzip.compress(json.dumps(ROWS).encode()),
        jsonl([{**ROWS[0], "solution": SOURCES}]),
        jsonl([{"problem_id": 7, "solutions": json.dumps(SOURCES), "inputs": [[3]]}]),
        jsonl([{"question_id": "a", "output_list": [f"```python\n{it}```" for it in SOURCES], "inputs": [[3]]}]),
        jsonl([{"prompt": PROMPT, "samples": BODIES, "inputs": [[3]]}]),
        jsonl({"prompt": PROMPT, "completion": body, "inputs": [[3]]} for body in BODIES),
        jsonl({"task_id": "a", "completion": source, "inputs": [[3]]} for source in SOURCES),
    ],
    ids=range(9),
)  # fmt: skip
def test_one_file_can_hold_samples_and_tasks_in_any_usual_shape(behavsel, space, content):
    [pick] = behavsel.batch(space.write("samples", content)).picks
    assert (pick.clusters, pick.inputs) == ([[1, 2], [0]], 1)


def test_parquet_is_read_from_a_file_or_a_pipe(space):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(ROWS), space.root / "samples")
    space.run(*ALONE)
    piped = subprocess.run(
        [COMMAND, "batch", "-", "--output", "-"],
        input=output(space, "samples"),
        capture_output=True,
    )
    assert picks(space)["a"]["selected"] == [1]
    assert piped.stdout == output(space)
    space.write("samples", output(space, "samples")[:-20])
    assert "Parquet data is damaged" in space.run(*ALONE, code=2).stderr


def test_standard_input_is_read_once(space):
    space.run("batch", "-", *ALONE[2:], stdin=jsonl(ROWS).decode())
    assert picks(space)["a"]["selected"] == [1]
    assert "only once" in space.run("batch", "-", "--tasks", "-", *ALONE[2:], code=2).stderr


def test_fields_can_be_named_and_nested(space):
    row = {"key": "a", "solution": SQUARE, "choices": [{"text": it} for it in SOURCES], "io": [[[3]]]}
    space.write("samples", jsonl([row]))
    named = ("--field", "task_id=key", "--field", "solution=choices.text", "--field", "inputs=io.0")
    space.run(*ALONE, *named)
    assert picks(space)["a"]["clusters"] == [[1, 2], [0]]
    assert "no row has 'typo'" in space.run(*ALONE, *named, "--field", "examples=typo", code=2).stderr
    assert "Ours are" in space.run(*ALONE, "--field", "key=task_id", code=2).stderr


def test_rows_with_no_id_find_their_task_by_prompt_or_by_position(behavsel):
    tasks = [
        {"task_id": "other", "prompt": "def f(x: int):\n", "inputs": [[1]]},
        {"task_id": "a", "prompt": PROMPT + "    # f(3) is six\n", "inputs": [[3]]},
    ]
    found = behavsel.batch([{"prompt": PROMPT, "samples": BODIES}], tasks=tasks).picks
    assert [(it.task_id, it.selected) for it in found] == [("other", []), ("a", [1])]
    found = behavsel.batch([[SQUARE], SOURCES], tasks=tasks).picks
    assert [(it.task_id, it.selected) for it in found] == [("other", [0]), ("a", [1])]
    with pytest.raises(UsageError, match="1 of them, and 2 tasks"):
        behavsel.batch([SOURCES], tasks=tasks)
    with pytest.raises(UsageError, match="not that of one task"):
        behavsel.batch([{"prompt": "def g():\n", "samples": BODIES}], tasks=tasks)
    with pytest.raises(UsageError, match="Give --tasks"):
        behavsel.batch([{"task_id": "a", "completion": BODIES}])


def test_options_are_fields_of_a_task_unless_the_caller_gives_them(behavsel):
    sources = ["def f(x): return 1.0", "def f(x): return 1.01", "def f(x): return -1.0"]
    fields = {
        "plain": {},
        "rtol": {"rtol": 0.1},
        "atol": {"atol": 5},
    }
    rows = [{"task_id": name, "solution": sources, "inputs": [[3]], **own} for name, own in fields.items()]
    clusters = [it.clusters for it in behavsel.batch(rows).picks]
    assert clusters == [[[0], [1], [2]], [[0, 1], [2]], [[0, 1, 2]]]
    assert behavsel.batch(rows, only="rtol", rtol=1e-9).picks[0].clusters == [[0], [1], [2]]


def test_a_checker_can_be_a_field_a_file_in_each_folder_or_one_file_for_all(behavsel, space):
    checker, sources = "def check(given, expected, got): return abs(got) == expected", ["def f(x): return -x"]
    row = {"task_id": "a", "solution": sources, "inputs": [{"args": [3], "expect": 3}]}
    space.write("all/a/check.py", checker)
    space.candidates(*sources, inputs=json.dumps(row["inputs"]), folder="all/a")
    results = [
        behavsel.batch([row]),
        behavsel.batch([row | {"checker": checker}]),
        behavsel.batch([row], checker=space.root / "all/a/check.py"),
        behavsel.batch(space.root / "all", checker=Path("check.py")),
    ]
    assert [result.picks[0].passed_examples for result in results] == [[], [0], [0], [0]]


def test_lines_say_who_passed_the_examples_and_missing_packages_are_named(space):
    lacking = "import no_such_package\n" + DOUBLE
    prepare(space, a=([lacking, *SOURCES], {"examples": ["assert f(3) == 6"]}), b=[lacking, lacking, DOUBLE])
    assert "`no_such_package` in 3 programs" in space.run(*BATCH).stderr
    assert (picks(space)["a"]["passed_examples"], picks(space)["a"]["examples"]) == ([2, 3], 1)


def test_redoing_one_task_with_other_options_keeps_the_other_lines(space):
    prepare(space, a=[DOUBLE], b=[DOUBLE], c=[SQUARE])
    space.run(*BATCH)
    before = picks(space)
    space.run(*BATCH, "--only", "b", "--timeout", 5, "--update")
    assert [picks(space)[name] == before[name] for name in picks(space)] == [True, False, True]


def test_no_finished_line_gives_way_to_a_missing_or_invalid_task(space):
    prepare(space, a=[DOUBLE], b=[DOUBLE], c=[SQUARE])
    space.run(*BATCH)
    before = output(space)
    prepare(space, a=[DOUBLE], b=[], c=([SQUARE], {"inputs": ["f("]}))
    space.run(*BATCH, "--update")
    assert output(space) == before


def test_an_update_that_is_stopped_keeps_the_lines_that_it_had_not_reached(space):
    class Stopping(Observer):
        def progress(self, finished, total):
            if finished:
                raise KeyboardInterrupt

    prepare(space, a=[DOUBLE], b=[DOUBLE], c=[SQUARE])
    space.run(*BATCH)
    before, (samples, tasks, path) = picks(space), (space.root / name for name in BATCH[1::2])
    with Behavsel(seed=1, jobs=1, observer=Stopping()) as behavsel, pytest.raises(KeyboardInterrupt):
        behavsel.batch(samples, tasks=tasks, output=path, update=True)
    assert [picks(space)[name] == before[name] for name in picks(space)] == [False, True, True]


def test_the_first_releases_lines_are_kept_until_update_is_given(space):
    prepare(space, a=[DOUBLE, TWICE], b=[SQUARE])
    space.write("picks.jsonl", RELEASED)
    assert "To redo them, give --update" in space.run(*BATCH).stderr
    assert output(space).startswith(RELEASED)
    assert space.json(*BATCH, "--update")["reused"] == 1
    assert picks(space)["a"]["passed_examples"] == [0, 1]


@pytest.mark.parametrize(
    "command",
    [
        "batch samples.jsonl --tasks tasks.jsonl --output /dev/stdout",
        "batch samples.jsonl --tasks tasks.jsonl --output /dev/fd/3 3>&1 >/dev/null",
        "select cands --junit /dev/stdout --json",
    ],
)
def test_what_goes_to_a_redirected_stream_stays_in_order(space, command):
    prepare(space, a=[DOUBLE])
    space.candidates(DOUBLE, inputs="[1]")
    script = f'(echo first; "$0" {command}; echo done) > log'
    subprocess.run(["sh", "-c", script, COMMAND], cwd=space.root, check=True, capture_output=True)
    first, *middle, last = output(space, "log").splitlines()
    assert (first, last) == (b"first", b"done")
    assert middle[0].startswith((b'{"task_id": "a"', b"<?xml"))
    assert middle[-1].endswith(b"}")


def test_a_statement_or_else_the_prompt_gives_examples_and_a_stub_gives_the_entry(behavsel):
    prompt = 'def helper(x):\n    return x\n\n\ndef f(x):\n    """\n    >>> f(3)\n    9\n    """\n'
    rows = [
        {"task_id": "prompt", "prompt": prompt, "completion": BODIES, "inputs": [[4]]},
        {"task_id": "statement", "prompt": prompt, "statement": "assert f(3) == 6", "completion": BODIES},
        {
            "task_id": "starter",
            "starter_code": "def f(x):",
            "solution": SQUARE + "def g(x): pass",
            "inputs": [[4]],
        },
    ]
    assert [it.selected for it in behavsel.batch(rows).picks] == [[0], [1], [0]]
    plain = behavsel.batch(rows[:1], no_statement=True).picks[0]
    assert (plain.selected, plain.examples) == ([1], 0)


@pytest.mark.parametrize(
    ("option", "name", "content"),
    [
        ("statement", "task.md", "For example, f(3) ==> 9"),
        ("tests", "check.py", "assert f(3) == 9"),
        ("tests", "tests/test_f.py", "def test_f():\n    assert f(3) == 9"),
    ],
)
def test_each_task_folder_has_its_own_statement_or_tests(behavsel, space, option, name, content):
    space.candidates(*SOURCES, inputs="[4]", folder="all/a")
    space.candidates(*SOURCES, inputs="[4]", folder="all/b")
    space.write(f"all/a/{name}", content)
    result = behavsel.batch(space.root / "all", **{option: Path(name.partition("/")[0])})
    assert [it.selected for it in result.picks] == [[0], [1]]


def test_inputs_can_be_python_and_visible_tests_count_but_hidden_ones_never(behavsel):
    check = "def check(candidate):\n    assert candidate(3) == 9\n"
    rows = [
        {"task_id": "inputs", "inputs": check},
        {"task_id": "tests", "tests": check},
        {"task_id": "test", "test": check, "inputs": [[3]], "test_list": ["assert f(3) == 9"]},
        {
            "task_id": "table",
            "inputs": [[3]],
            "input_output": {"fn_name": "f", "inputs": [[3]], "outputs": [9]},
        },
    ]
    result = behavsel.batch(row | {"solution": SOURCES} for row in rows)
    assert [it.selected for it in result.picks] == [[1], [0], [1], [1]]
