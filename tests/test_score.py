"""Verdicts for one task from Python, and for files through the command."""

import itertools
import json
import random

import pytest
from test_batch import BATCH, BROKEN, DOUBLE, SQUARE, TWICE, jsonl, prepare

from behavsel_cli import Behavsel
from behavsel_cli.errors import UsageError
from behavsel_cli.features.score.summary import pass_at

SCORE = ("score", "samples.jsonl", "--tasks", "tasks.jsonl", "--output", "scores.jsonl")
HANGS = "def f(x):\n    while x == 3: pass\n    return x * 2\n"
DOUBLES = {"examples": ["assert f(2) == 4", "assert f(3) == 6", "assert f(4) == 8"]}


SETTINGS = {"timeout": 0.2, "jobs": 1}


def lines(space):
    return [json.loads(line) for line in (space.root / "scores.jsonl").read_bytes().splitlines()]


def test_each_sample_gets_a_count_and_its_first_failure(behavsel):
    result = behavsel.score([DOUBLE, SQUARE, HANGS, BROKEN], **DOUBLES)
    assert result.passed == [True, False, False, False]
    assert [(it.tests, it.tests_passed) for it in result.samples] == [(3, 3), (3, 1), (3, 1), (3, 0)]
    assert [it.failure for it in result.samples[:2]] == [None, "f(3) gave 9, expected 6"]
    assert "Timeout" in result.samples[2].failure
    assert "SyntaxError" in result.samples[3].failure


def test_a_slow_sample_gets_its_full_time(behavsel):
    slow = "import time\ndef f(x):\n    end = time.process_time() + 0.08\n    while time.process_time() < end: pass\n    return x * 2\n"
    assert behavsel.score([slow], examples=["assert f(1) == 2"]).passed == [True]


@pytest.mark.parametrize("source", [BROKEN, "", "def g(x): return x * 2", "def f(): return 4"])
@pytest.mark.parametrize("entry", ["f", None])
def test_that_no_sample_fits_is_a_verdict(behavsel, source, entry):
    [sample] = behavsel.score(
        [source], entry=entry, examples=["assert f(2) == 5", "assert f(3) == 7"]
    ).samples
    assert (sample.passed, sample.tests) == (False, 2)


def test_inputs_with_no_answers_are_not_tests(behavsel):
    with pytest.raises(UsageError, match="no tests"):
        behavsel.score([DOUBLE], inputs=[[1]])


def test_a_reference_answers_the_longer_list_of_inputs(behavsel):
    task = {
        "entry_point": "f",
        "prompt": "def f(x):\n",
        "canonical_solution": "    return 6 / x\n",
        "test": "def check(candidate):\n    assert candidate(6) == 1\n",
        "base_input": [[6]],
        "plus_input": [[0], [7]],
        "atol": 0,
    }
    sources = [f"def f(x): return {body}" for body in ("6 // x", "round(6 / x, 7)", "round(6 / x, 3)")]
    result = behavsel.score(sources, task=task)
    assert (result.passed, result.samples[0].tests) == ([False, True, False], 2)
    assert "Left out 1 input" in result.notices[0]
    assert behavsel.score(sources, task=task | {"atol": 0.01}).passed == [False, True, True]


def test_order_is_ignored_where_the_tasks_own_assert_ignores_it(behavsel):
    task = {"entry_point": "f", "canonical_solution": "def f(xs): return xs", "base_input": [[[1, 2]]]}
    backwards = ["def f(xs): return xs[::-1]"]
    assert behavsel.score(backwards, task=task).passed == [False]
    prompt = '"""\nassert set(f([1])) == set([1])\n"""\n'
    assert behavsel.score(backwards, task=task | {"prompt": prompt}).passed == [True]


def test_a_long_list_of_inputs_is_run_to_its_end_unless_a_sample_has_failed(behavsel):
    task = {"entry_point": "f", "canonical_solution": DOUBLE, "plus_input": [[x] for x in range(150)]}
    sources = [DOUBLE, *(f"def f(x): return x * 2 + (x == {wrong})" for wrong in (3, 50, 149))]
    assert [it.tests_passed for it in behavsel.score(sources, task=task).samples] == [150, 9, 99, 149]
    with Behavsel(full_timeouts=True, jobs=1) as thorough:
        assert [it.tests_passed for it in thorough.score(sources, task=task).samples] == [150, 149, 149, 149]


def test_hidden_test_code_judges_and_cannot_be_fooled(behavsel):
    equal = "class Any:\n    def __eq__(self, other): return True\ndef f(x): return Any()"
    exits = "import os\ndef f(x): os._exit(0)"
    task = {"test": "def check(candidate):\n    assert candidate(2) == 4\n    assert candidate(3) == 6\n"}
    result = behavsel.score([DOUBLE, SQUARE, HANGS, equal, exits], task=task | {"entry_point": "f"})
    assert (result.passed, result.shared_process) == ([True, False, False, False, False], False)
    assert "gave 9" in result.samples[1].failure
    for alone in (BROKEN, "def g(x): return 4"):
        assert behavsel.score([alone], task=task | {"entry_point": "f"}).passed == [False]
        assert behavsel.score([alone], task=task).passed == [False]
    asserts = {"test": ["assert f(2) == 4", "assert f(3) == 6"]}
    assert behavsel.score([DOUBLE, SQUARE, BROKEN], task=asserts).passed == [True, False, False]


def test_listed_inputs_get_the_types_that_the_asserts_show(behavsel):
    task = {
        "entry_point": "f",
        "canonical_solution": "def f(pairs, last): return sorted({*pairs, last})",
        "assertion": "assert f([(1, 2)], (0, 1)) == [(0, 1), (1, 2)]",
        "base_input": [[[[3, 4], [3, 4]], [1, 1]]],
    }
    sources = [task["canonical_solution"], "def f(pairs, last): return [[1, 1], [3, 4]]"]
    assert behavsel.score(sources, task=task).passed == [True, False]


@pytest.mark.parametrize(
    ("table", "right", "wrong"),
    [
        ({"inputs": ["2\n3\n"], "outputs": ["6\n"]}, "print(int(input()) * int(input()))", "print(5)"),
        ({"inputs": [["2", "3"]], "outputs": [["2", "3"]]}, "print(input()); print(input())", "print(2)"),
        ({"fn_name": "f", "inputs": [[1], [3]], "outputs": [2, 6]}, DOUBLE, SQUARE),
        ({"fn_name": "f", "inputs": [[1], [3]], "outputs": [[2], [6]]}, DOUBLE, SQUARE),
        ({"fn_name": "f", "inputs": [[1], [2]], "outputs": [[0], [0, 0]]}, "def f(x): return [0] * x", DOUBLE),
        ({"fn_name": "f", "inputs": ['[1]\n"a"'], "outputs": ['[1, "a"]']}, "def f(a, b): return [*a, b]", "def f(a, b): return a"),
    ],
)  # fmt: skip
def test_input_output_in_each_of_its_forms(behavsel, table, right, wrong):
    for given in (table, json.dumps(table)):
        assert behavsel.score([right, wrong], task={"input_output": given}).passed == [True, False]


@pytest.mark.parametrize("table", ["{", "[]", {"inputs": ["1"], "outputs": []}, {"inputs": ["1"]}])
def test_a_bad_input_output_is_named(behavsel, table):
    with pytest.raises(UsageError, match="'input_output' must be"):
        behavsel.score([DOUBLE], task={"input_output": table})


def test_a_tasks_checker_accepts_other_right_answers(behavsel):
    task = {
        "inputs": [{"args": [4], "expect": 2}],
        "checker": "def check(given, expected, got): return abs(got) == expected",
    }
    assert behavsel.score(["def f(x): return -2", "def f(x): return 3"], task=task).passed == [True, False]


def test_pass_at_k_is_the_share_of_draws_that_hold_a_passing_sample():
    chance = random.Random(2)
    for _ in range(50):
        verdicts = [chance.random() < 0.3 for _ in range(chance.randint(1, 8))]
        k = chance.randint(1, len(verdicts))
        draws = list(map(any, itertools.combinations(verdicts, k)))
        assert pass_at(k, len(verdicts), sum(verdicts)) == pytest.approx(sum(draws) / len(draws))


def test_the_command_writes_a_line_for_each_sample_and_scores_picks(space):
    hidden = {"inputs": [[3]], "input_output": {"fn_name": "f", "inputs": [[3]], "outputs": [9]}}
    prepare(space, a=([DOUBLE, TWICE, SQUARE, BROKEN], hidden), b=([DOUBLE, TWICE], DOUBLES), unsampled=[])
    space.run(*BATCH)
    summary = space.json(*SCORE, "-k", "1,2,3", "--picks", "picks.jsonl")
    assert summary["pass_at"] == {"1": 0.625, "2": 0.75}
    assert (summary["picked"], summary["random"], summary["best"]) == (0.5, 0.625, 1)
    assert summary["filtered"] == pytest.approx(2 / 3)
    assert [(it["task_id"], it["position"], it["passed"]) for it in lines(space)] == [
        *(("a", position, position == 2) for position in range(4)),
        *(("b", position, True) for position in range(2)),
    ]
    done = space.run(*SCORE, "-k", "1,3")
    assert "pass@1     62.5%" in done.stdout
    assert "no pass@3" in done.stderr
    assert "already has 2 of 3" in done.stderr


def test_picks_that_saw_the_tests_are_called_out(behavsel):
    for name, is_called_out in (("tests", True), ("test", False)):
        rows = [{"task_id": "a", "solution": DOUBLE, name: "assert f(1) == 2"}]
        result = behavsel.score_samples(rows, picks=[{"task_id": "a", "selected": [0]}])
        assert any("knew the answers" in notice for notice in result.notices) == is_called_out


def test_a_task_that_cannot_be_judged_counts_against_no_sample(space):
    prepare(space, a=([DOUBLE], DOUBLES), b=[DOUBLE])
    done = space.run(*SCORE, "--json")
    assert json.loads(done.stdout)["pass_at"] == {"1": 1}
    assert "leave out 1 task" in done.stderr
    assert [(it["passed"], it["status"]) for it in lines(space)] == [(True, "ok"), (None, "invalid")]


def test_a_task_with_only_some_of_its_lines_is_redone(space):
    prepare(space, a=([DOUBLE, SQUARE], DOUBLES), b=([SQUARE, DOUBLE, TWICE], DOUBLES))
    space.run(*SCORE)
    whole = (space.root / "scores.jsonl").read_bytes()
    space.write("scores.jsonl", b"".join(whole.splitlines(keepends=True)[:4]) + b'{"task_id": "b", "pos')
    assert space.json(*SCORE)["reused"] == 1
    assert (space.root / "scores.jsonl").read_bytes() == whole


def test_bad_options_are_refused(space):
    prepare(space, a=([DOUBLE], DOUBLES))
    space.write("other.jsonl", jsonl([{"task_id": "a", "selected": [5]}]))
    assert "whole numbers" in space.run(*SCORE, "-k", "one", code=2).stderr
    assert "`behavsel batch` wrote" in space.run(*SCORE, "--picks", "samples.jsonl", code=2).stderr
    assert "other samples" in space.run(*SCORE, "--picks", "other.jsonl", code=2).stderr
    assert "did not write" in space.run(*BATCH[:-1], "scores.jsonl", code=2).stderr


def test_a_folders_only_sample_fails_if_it_lacks_the_function(space):
    space.write("all/a/0.py", "x = 1")
    space.write("tasks.jsonl", jsonl([{"task_id": "a", "entry_point": "f", **DOUBLES}]))
    assert space.json("score", "all", "--tasks", "tasks.jsonl")["pass_at"] == {"1": 0}


def test_python_callers_give_rows_and_nothing_is_printed(behavsel, capfd):
    samples = [{"task_id": "a", "solutions": [SQUARE, DOUBLE, TWICE]}]
    tasks = [
        {"task_id": "a", "inputs": [(3,)], "input_output": {"fn_name": "f", "inputs": [[1]], "outputs": [2]}}
    ]
    batch = behavsel.batch(samples, tasks=tasks)
    assert batch.picks[0].selected == [1]
    scores = behavsel.score_samples(samples, tasks=tasks, picks=batch.picks, k=2)
    assert (scores.picked, scores.pass_at) == (1, {"2": 1})
    assert [it.passed for it in scores.samples] == [False, True, True]
    assert "pass@2" in repr(scores)
    assert capfd.readouterr() == ("", "")
