"""What a batch reads, picks and reports."""

import gzip
import json

import pytest
from conftest import SAMPLES

DOUBLE, TWICE, SQUARE = (f"def f(x):\n    return {body}\n" for body in ("x * 2", "x + x", "x * x"))
BROKEN = "def f(x:\n"
BATCH = ("batch", "samples.jsonl", "--tasks", "tasks.jsonl", "--output", "picks.jsonl")


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def prepare(space, **tasks):
    """Each task is its samples, or its samples and its fields."""
    pairs = {
        name: it if isinstance(it, tuple) else (it, {"inputs": [[1], [3]]}) for name, it in tasks.items()
    }
    samples = [{"task_id": name, "solution": text} for name, (texts, _) in pairs.items() for text in texts]
    space.write("samples.jsonl", jsonl(samples))
    space.write(
        "tasks.jsonl", jsonl({"task_id": name, "entry_point": "f", **it[1]} for name, it in pairs.items())
    )


def picks(space, name="picks.jsonl"):
    rows = [json.loads(line) for line in (space.root / name).read_bytes().splitlines()]
    assert len({row["task_id"] for row in rows}) == len(rows)
    return {row["task_id"]: row for row in rows}


def test_the_sample_batch_picks_the_right_programs_and_sums_up(space):
    files = SAMPLES / "batch"
    done = space.run(
        "batch", files / "samples.jsonl", "--tasks", files / "tasks.jsonl", "--output", "picks.jsonl"
    )
    found = picks(space)
    assert [row["selected"] for row in found.values()] == [[1], [2], [1]]
    assert found["demo/clamp"]["clusters"] == [[1, 2, 3], [0]]
    assert found["demo/clamp"]["solution"].startswith("def clamp(x, low, high):")
    for words in ("3 (3 ok)", "Programs   12", "50.0% on average", "3 load_failure", "error"):
        assert words in done.stdout


@pytest.mark.parametrize("options", [(), ("--budget", 3, "--rank", "size"), ("--extra", 20, "--seed", 3)])
def test_a_task_gets_what_select_gives(space, options):
    sources = [BROKEN, SQUARE, DOUBLE, TWICE, "def f(x):\n    return 4 // (x - 1)\n"]
    prepare(space, a=(sources, {"inputs": [[1], "f(3)"], "examples": ["assert f(2) == 4"]}))
    space.run(*BATCH, *options)
    folder = space.candidates(*sources, inputs="[1, 3]")
    space.write("examples.txt", "assert f(2) == 4\n")
    alone = space.json("select", folder, "--examples", "examples.txt", *options)
    line = picks(space)["a"]
    assert (line["selected"], line["agreement"]) == (alone["selected"], alone["agreement"])
    assert line["clusters"] == [cluster["members"] for cluster in alone["clusters"]]


def test_a_benchmarks_files_work_gzipped_and_its_answers_are_never_used(space):
    problem = {
        "task_id": "Bench/0",
        "prompt": "def f(x):\n",
        "entry_point": "f",
        "inputs": [[3]],
        "canonical_solution": "    return x * x\n",
        "test": "def check(candidate):\n    assert candidate(3) == 9\n",
        "assertion": "assert f(3) == 9",
        "base_input": [[4]],
        "plus_input": [[5]],
        "atol": 100,
        "contract": "    assert x > 0\n",
    }
    bodies = ["    return x * x\n", "    return x * 2\n", "    return x + x\n"]
    space.write("problems.jsonl.gz", gzip.compress(jsonl([problem])))
    space.write(
        "samples.jsonl.gz", gzip.compress(jsonl({"task_id": "Bench/0", "completion": it} for it in bodies))
    )
    done = space.run(
        "batch", "samples.jsonl.gz", "--tasks", "problems.jsonl.gz", "--output", "picks.jsonl", "--ask", 3
    )
    line = picks(space)["Bench/0"]
    assert (line["selected"], line["solution"], line["inputs"]) == ([1], DOUBLE, 1)
    assert "--ask asks nothing" in done.stderr


def test_the_reference_answers_only_with_ask(space):
    prepare(space, a=([DOUBLE, TWICE, SQUARE], {"inputs": [[3]], "reference": SQUARE}))
    space.run(*BATCH)
    assert picks(space)["a"]["selected"] == [0]
    space.run(*BATCH, "--ask", 1, "--overwrite")
    assert picks(space)["a"]["selected"] == [2]


def test_a_task_without_inputs_gets_generated_ones(space):
    typed = [text.replace("(x)", "(x: int)") for text in (SQUARE, DOUBLE, TWICE)]
    prepare(space, a=(typed, {}))
    space.run(*BATCH)
    line = picks(space)["a"]
    assert (line["status"], line["clusters"]) == ("ok", [[1, 2], [0]])


def test_every_task_gets_a_line_and_a_bad_one_stops_no_other(space):
    prepare(
        space,
        bad_example=([BROKEN, DOUBLE], {"examples": ["assert f(open('x')) == 1"]}),
        bad_inputs=([DOUBLE], {"inputs": {"f": 1}}),
        bad_entry=([DOUBLE], {"entry_point": 7}),
        unsampled=[],
        no_inputs=([BROKEN, BROKEN, SQUARE, DOUBLE, DOUBLE], {}),
        all_wrong=([BROKEN, SQUARE, DOUBLE], {"examples": ["assert f(1) == 2", "assert f(5) == 0"]}),
        none_compiles=[BROKEN],
        good=[None, SQUARE, DOUBLE, TWICE],
    )
    with (space.root / "samples.jsonl").open("ab") as samples:
        samples.write(jsonl([{"task_id": "stray", "solution": DOUBLE}]))
    done = space.run(*BATCH, "--extra", 0)
    found = picks(space)
    assert [(name, row["status"], row["solution"]) for name, row in found.items()] == [
        ("bad_example", "invalid", DOUBLE),
        ("bad_inputs", "invalid", DOUBLE),
        ("bad_entry", "invalid", DOUBLE),
        ("unsampled", "no_samples", ""),
        ("no_inputs", "no_inputs", DOUBLE),
        ("all_wrong", "no_survivor", DOUBLE),
        ("none_compiles", "no_survivor", BROKEN),
        ("good", "ok", DOUBLE),
        ("stray", "invalid", DOUBLE),
    ]
    assert [row["agreement"] for row in found.values() if row["agreement"]] == [0.5]
    assert "tasks.jsonl:1, example 1" in found["bad_example"]["message"]
    assert "tasks.jsonl has no task stray" in done.stderr


def test_a_batch_in_which_nothing_can_run_is_a_usage_error(space):
    prepare(space, a=[DOUBLE])
    assert "No candidate defines 'g'" in space.run(*BATCH, "--entry", "g", code=2).stderr


def test_samples_may_be_scattered_and_saved_on_windows(space):
    rows = [(7, SQUARE), ("b", DOUBLE), ("7", DOUBLE), ("b", SQUARE), (7, f"Here:\n```python\n{TWICE}```\n")]
    for name, content in (
        ("samples.jsonl", jsonl({"task_id": name, "solution": text} for name, text in rows)),
        ("tasks.jsonl", jsonl({"task_id": name, "inputs": [[3]]} for name in ("b", 7))),
    ):
        space.write(name, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n"))
    space.run(*BATCH)
    assert [(name, row["clusters"]) for name, row in picks(space).items()] == [
        ("b", [[0], [1]]),
        (7, [[1, 2], [0]]),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("samples.jsonl", b"", "there are no samples"),
        ("samples.jsonl", b'\n{"task_id": "a", "solution": "', "samples.jsonl:2: not valid JSON"),
        ("samples.jsonl", b"[7]\n", "one JSON object"),
        ("samples.jsonl", b'{"solution": ""}\n', "needs a 'task_id'"),
        ("samples.jsonl", b'{"task_id": "a", "code": ""}\n', "needs 'solution' or 'completion'"),
        ("samples.jsonl", b'{"task_id": "a", "solution": [{}]}\n', "a list of strings"),
        ("samples.jsonl", b'{"task_id": "z", "solution": ""}\n', "no task in common"),
        ("samples.jsonl", '{"task_id": "a"}\n'.encode("utf-16"), "save the file as UTF-8"),
        ("samples.jsonl", gzip.compress(b'{"task_id": "a", "solution": ""}\n', mtime=0)[:-9], "cut short"),
        ("tasks.jsonl", b'{"task_id": "a"}\n' * 2, "tasks.jsonl:2: the task a is already at tasks.jsonl:1"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(space, name, content, message):
    prepare(space, a=[DOUBLE])
    space.write(name, content)
    assert message in space.run(*BATCH, code=2).stderr
    assert not (space.root / "picks.jsonl").exists()


def test_a_subset_is_named_by_id_or_pattern(space):
    prepare(space, a1=[DOUBLE], a2=[DOUBLE], b=[DOUBLE], c=[DOUBLE])
    space.run(*BATCH, "--only", "c", "--only", "a*")
    assert list(picks(space)) == ["a1", "a2", "c"]
    assert "no task matches" in space.run(*BATCH, "--only", "d", code=2).stderr


def test_the_json_summary_and_min_agreement(space):
    prepare(space, a=[DOUBLE, TWICE], b=[DOUBLE, "def f(x):\n    return 1 / 0\n"], unsampled=[])
    summary = space.json(*BATCH, "--min-agreement", 0.8, code=1)
    assert (summary["schema"], summary["tasks"], summary["programs"], summary["agreement"]) == (1, 3, 4, 0.75)
    assert (summary["outcomes"]["value"], summary["outcomes"]["error"]) == (6, 2)
    assert summary["isolation"] in ("landlock", "bubblewrap")
    space.run(*BATCH, "--min-agreement", 0.75)


def test_whole_programs_run_on_standard_input(space):
    programs = ["print(input())", "print(int(input()) * 2)"]
    prepare(space, a=(programs, {"inputs": [{"stdin": "4\n", "expect": "8"}]}))
    space.run(*BATCH)
    assert picks(space)["a"]["selected"] == [1]


def test_task_folders_use_their_own_files_and_file_numbers(space):
    for number, source in ((3, DOUBLE), (5, TWICE), (9, SQUARE)):
        space.write(f"all/t10/solution_{number}.py", source)
    space.write("all/t10/inputs.yaml", "[3]")
    space.write("all/t10/examples.txt", "assert f(4) == 16")
    space.candidates(DOUBLE, inputs="[3", folder="all/t2")
    space.candidates(DOUBLE, inputs="[3]", folder="all/t3")
    words = ("batch", "all", "--output", "picks.jsonl")
    assert "give --examples examples.txt" in space.run(*words).stderr
    assert [(row["status"], row["selected"]) for row in picks(space).values()] == [
        ("invalid", [0]),
        ("ok", [0]),
        ("ok", [3]),
    ]
    space.run(*words, "--examples", "examples.txt", "--update")
    assert picks(space)["t10"]["path"] == "all/t10/solution_9.py"
    assert "no task folder in all has it" in space.run(*words, "--examples", "typo.txt", code=2).stderr


def test_evalplus_folders_are_matched_with_their_tasks(space):
    for number, source in enumerate((DOUBLE, TWICE, SQUARE)):
        space.write(f"all/Bench_0/{number}.py", source)
    space.write(
        "tasks.jsonl", jsonl([{"task_id": "Bench/0", "entry_point": "f", "examples": ["assert f(3) == 9"]}])
    )
    space.run("batch", "all", *BATCH[2:])
    assert picks(space)["Bench/0"]["selected"] == [2]


def test_a_candidate_cannot_read_the_tasks_file(space):
    peeking = f"def f(x):\n    return open({str(space.root / 'tasks.jsonl')!r}).read()\n"
    prepare(space, a=[peeking])
    space.run(*BATCH)
    assert picks(space)["a"]["outcomes"] == {"error": 2}


def test_a_tasks_name_cannot_drive_the_terminal(space):
    prepare(space, **{"\x1b[2J": ([DOUBLE], {"inputs": 1}), "b": [DOUBLE]})
    assert "\\x1b[2J (invalid)" in space.run(*BATCH).stderr


def test_where_all_miss_most_examples_the_commonest_behaviour_is_picked(space):
    examples = ["assert f(1) == 5", "assert f(2) == 7", "assert f(3) == 9"]
    prepare(space, a=([SQUARE, f"{DOUBLE}input()\n", DOUBLE, TWICE], {"examples": examples}))
    space.run(*BATCH, "--extra", 20)
    line = json.loads((space.root / "picks.jsonl").read_text())
    assert (line["status"], line["selected"], line["inputs"]) == ("no_survivor", [2], 3)
