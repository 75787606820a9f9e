"""Slips that a new user makes, and tables that a new user has to read."""

import os
import subprocess

import pytest
from conftest import COMMAND

from behavsel_cli.errors import UsageError
from behavsel_cli.features.select import saved

DOUBLE, SQUARE = "def f(x): return 2 * x", "def f(x): return x * x"


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("--output", "cands/solution_0.py"),
        ("--output", "cands/shared.py"),
        ("--save-inputs", "cands/solution_1.py"),
        ("--save-answers", "cands/solution_1.py"),
        ("--html", "cands/inputs.yaml"),
        ("--junit", "cands/inputs.yaml"),
    ],
)
def test_no_output_replaces_a_file_that_is_read(space, option, name):
    folder = space.candidates(DOUBLE, "import shared\n" + SQUARE, inputs="[3]")
    space.write("cands/shared.py", "LIMIT = 1")
    before = (space.root / name).read_bytes()
    assert "would be lost" in space.run("select", folder, option, name, code=2).stderr
    assert (space.root / name).read_bytes() == before


def test_diff_keeps_its_inputs_and_names_a_wrong_path(space):
    folder = space.candidates(DOUBLE, SQUARE, inputs="[3]")
    right = "cands/solution_0.py"
    assert "would be lost" in space.run("diff", right, folder, "--html", "cands/inputs.yaml", code=2).stderr
    assert "that is a folder" in space.run("diff", folder, right, code=2).stderr
    assert "no such file" in space.run("diff", right, "absent.py", code=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--save-inputs", "few.json"), "Name it few.yaml"),
        (("--ask", 1, "--save-answers", "said.jsonl"), "Name it said.yaml"),
        (("--output", "cands"), "that is a folder"),
        (("--output", "out", "--html", "out"), "both name out"),
    ],
)
def test_an_output_that_could_not_be_used_is_refused(space, words, message):
    assert message in space.run("select", space.candidates(DOUBLE, inputs="[3]"), *words, code=2).stderr


@pytest.mark.parametrize(
    "inputs", ["# Mine.\ninputs:\n  - [3]  # Odd.", "# Mine.\r\n- 3\r\n", "inputs:\n- 3\nentry: f", "[3]"]
)
def test_answers_join_an_inputs_file_and_leave_its_comments(space, inputs):
    folder = space.candidates(DOUBLE, SQUARE, inputs=inputs)
    space.run("select", folder, "--ask", 1, "--extra", 0, "--save-answers", "cands/inputs.yaml", stdin="9\n")
    assert (space.root / "cands/inputs.yaml").read_text().count("#") == inputs.count("#")
    assert space.run("select", folder).stdout == "1\n"


def test_options_and_files_that_do_nothing_are_called_out(space):
    folder = space.candidates(DOUBLE, inputs="[3]")
    assert "without --ask" in space.run("select", folder, "--reference", space.write("r.py", DOUBLE)).stderr
    assert "no examples" in space.run("select", folder, "--examples", space.write("t.py", "# None")).stderr


def test_inputs_under_another_name_are_pointed_to(space):
    folder = space.candidates(DOUBLE)
    space.write("cands/inputs.json", "[3]")
    assert "--inputs cands/inputs.json" in space.run("cluster", folder, code=2).stderr
    space.write("whole/1.in", "3")
    message = space.run("cluster", space.candidates("print(1)", folder="whole"), "--stdin", code=2).stderr
    assert "--inputs whole" in message and "--examples" not in message


def test_a_list_taken_for_three_inputs_is_explained(space):
    folder = space.candidates("def f(xs): return sum(xs)", inputs="[1, 2, 3]")
    assert "[[1, 2, 3]]" in space.run("cluster", folder).stderr


def test_a_missing_demo_package_names_the_extra(space):
    missing = "raise ModuleNotFoundError(\"No module named 'skimage'\")"
    folder = space.candidates(missing, missing + "\n1")
    assert '".[demos]"' in space.run("consistency", folder).stderr
    assert (
        '".[demos]"' in space.run("cluster", folder, "--driver", space.write("d.py", missing), code=2).stderr
    )


def test_the_table_breaks_no_name_or_number(space):
    head = "def mean_absolute_deviation_of(numbers): "
    space.write("cands/solution_a_long_name_of_a_model_17.py", head + "return sum(numbers) / 7")
    space.write("cands/solution_a_long_name_of_a_model_18.py", head + "assert False")
    space.write("cands/inputs.yaml", "[[[1, 2, 3]], [[1, 2]], {args: [[2, 2, 3]], expect: 1}]")
    table = space.run("cluster", "cands").stdout.partition("misses")[0]
    for whole in ("0.8571428571428571", "error:AssertionError", "model_17.py", "model_18.py", "([1, 2, 3])"):
        assert whole in table


def test_the_table_shows_what_was_expected_and_why_files_do_not_load(space):
    folder = space.candidates(DOUBLE, "def f(:", "assert False", inputs="[{args: [3], expect: 6}]")
    shown = " ".join(space.run("cluster", folder).stdout.split())
    assert "expected 6" in shown and "SyntaxError (1), AssertionError (1)" in shown


def test_an_index_stays_on_the_line_of_its_file(space):
    folder = space.candidates(*[DOUBLE] * 5, inputs="[3]")
    shown = space.run("diff", space.write("r.py", DOUBLE), folder, "--extra", 0).stdout
    assert all(f"{index} solution_{index}.py" in shown for index in range(5))


def test_standard_input_is_shown_as_lines(space):
    folder = space.candidates("print(1)", "print(2)", inputs='[{stdin: "2\\nab cd\\n"}]')
    lines = "  | 2\n  | ab cd\n"
    assert lines in space.run("select", folder, "--ask", 1, "--extra", 0).stderr
    assert (
        "standard input:\n    | "
        in space.run("diff", "cands/solution_0.py", folder, "--extra", 0, code=1).stdout
    )
    assert "\\n" not in space.run("cluster", folder).stdout


def test_help_has_whole_summaries_and_examples_that_can_be_pasted(space):
    assert "..." not in space.run("--help").stdout.partition("Commands:")[2]
    assert "solution_0.py sample_candidates/solution_2.py\n" in space.run("diff", "--help").stdout


def test_answers_can_be_typed_as_they_are_shown(space):
    folder = space.candidates(DOUBLE, DOUBLE, SQUARE, inputs="[3]")
    assert space.run("select", folder, "--ask", 1, "--extra", 0, stdin="B)\n").stdout == "2\n"
    folder = space.candidates("print(1)", "print(2, 3, sep='\\n')", inputs='[{stdin: "1"}]', folder="whole")
    assert space.run("select", folder, "--ask", 1, "--extra", 0, stdin="'2\\n3'\n").stdout == "1\n"


@pytest.mark.parametrize(
    ("redirection", "code", "picks"),
    [("<&-", 0, "0\n"), (">&-", 0, ""), ("2>&-", 0, "0\n"), ("2>/dev/full", 3, "")],
)
def test_closed_and_full_streams(space, redirection, code, picks):
    folder = space.candidates(DOUBLE, SQUARE, inputs="[3]")
    line = f'"$0" select {folder} --ask 1 --extra 0 {redirection}'
    done = subprocess.run(
        ["sh", "-c", line, COMMAND], cwd=space.root, input="", capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (code, picks)


def test_an_interruption_during_start_up_is_quiet(space):
    space.write("early/typer.py", "raise KeyboardInterrupt")
    assert space.run("doctor", env={"PYTHONPATH": "early"}, code=130).stderr == ""


def test_a_run_that_could_not_have_been_replaced_is_not_continued(space, monkeypatch):
    space.run("cluster", space.candidates(DOUBLE, inputs="[3]"))
    monkeypatch.chdir(space.root)
    assert saved.last("cluster").folder == "cands"
    monkeypatch.setattr(os, "access", lambda *_: False)  # Modes don't bind root, who may be running this.
    with pytest.raises(UsageError, match="read-only"):
        saved.last("cluster")


def test_few_descriptors_come_with_advice(space):
    line = f'ulimit -n 10; "$0" cluster {space.candidates(DOUBLE, inputs="[3]")}'
    done = subprocess.run(["sh", "-c", line, COMMAND], cwd=space.root, capture_output=True, text=True)
    assert (done.returncode, "ulimit -n" in done.stderr) == (3, True)


def test_a_domain_is_never_given_to_another_parameter(space):
    folder = space.candidates("def f(a, b=1): return a", "def f(a, b): return a")
    left_out = space.run("diff", "cands/solution_0.py", folder, "--domain", "b=1..3", code=2)
    assert "'a' comes before 'b'" in left_out.stderr
    too_few = space.run("diff", "cands/solution_1.py", folder, "--domain", "a=1..3", code=1)
    assert "required positional argument" in " ".join(too_few.stdout.split())


def test_a_reference_without_the_entry_is_blamed_rather_than_the_inputs(space):
    reference = space.write("r.py", "def other(x): return x")
    done = space.run("diff", reference, space.candidates(DOUBLE, SQUARE), "--entry", "f", code=2)
    assert "the reference does not load" in done.stderr


def test_a_single_file_keeps_the_number_in_its_name(space):
    space.candidates(DOUBLE, SQUARE, inputs="[3]")
    [found] = space.json("diff", "cands/solution_0.py", "cands/solution_1.py", code=1)["candidates"]
    assert found["index"] == 1


def test_an_error_that_an_example_asks_for_is_no_trouble(space):
    folder = space.candidates("def f(x): return 1 / x", inputs="[1, {args: [0], raises: ZeroDivisionError}]")
    assert "line 1" not in space.run("cluster", folder).stdout
