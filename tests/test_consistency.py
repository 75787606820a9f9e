"""`consistency`: which runs there are, what their results are, and what the user is told."""

import random
import re
from fractions import Fraction

import pytest

from behavsel_cli.features.consistency.comparing import compare_runs
from behavsel_cli.features.consistency.records import ScriptRun
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Candidate, Isolation, Program
from behavsel_cli.model.sameness import Sameness


def finals(space, *sources, options=()):
    document = space.json("consistency", space.candidates(*sources), *options)
    return [run["history"][-1] for run in document["runs"]]


def write_steps(space, **runs):
    for name, steps in runs.items():
        for number, source in enumerate(steps, 1):
            space.write(f"runs/{name}/step_{number}.py", source)
    return "runs"


def test_a_file_beats_the_last_expression_which_beats_the_last_line(space):
    assert finals(
        space,
        "print(1)\nout = open('final_result.txt', 'w')\nout.write('3\\n')\n2",
        "print(1)\n2",
        "print(0)\nprint(1)\nprint()\nNone",
        "print(1)\n0",
        "import json, os\nos.mkdir('out')\nos.chdir('out')\njson.dump([4], open('final_result.json', 'w'))",
    ) == ["3", "2", "1", "0", "[4]"]


def test_scripts_that_differ_only_in_a_constant_last_expression_are_not_merged(space):
    assert finals(space, "x = 1\n46", "x = 1\n47", "'a'", "'b'") == ["46", "47", "'a'", "'b'"]


def test_a_value_that_holds_itself_is_still_a_value(space):
    assert finals(space, "x = []\nx.append(x)\nx") == ["[...]"]


def test_a_printed_line_is_read_as_a_literal_if_it_is_one(space):
    lines = ["46", " 4.5e1 ", "[1, (2, 3)]", "nan", "Count: 46", "...", "2024-01-05", "1%\r100"]
    expected = ["46", "45.0", "[1, (2, 3)]", "nan", "'Count: 46'", "'...'", "'2024-01-05'", "100"]
    assert finals(space, *(f"print({line!r})" for line in lines)) == expected


def test_the_last_line_is_found_however_it_was_printed(space):
    assert finals(
        space,
        "for _ in range(300):\n    print('x' * 1_000_000)\nprint(7)",
        "import os\n_ = os.write(1, b'7\\n')",
        "import sys\nif __name__ == '__main__':\n print(7)\n print('done', file=sys.stderr)\n exit(0)",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(7)",
        "import atexit\n_ = atexit.register(print, 7)",
    ) == ["7"] * 5  # fmt: skip


def test_errors_are_named_by_class_and_never_count_as_agreement(space):
    sources = [
        "print(1)\n1 / 0",
        "2 / 0",
        "3 // 0",
        "def (",
        "x = 1",
        "exit(2)",
        "input()",
        "while True: pass",
        "5",
    ]
    document = space.json("consistency", space.candidates(*sources), "--timeout", "0.3")
    assert [run["history"][0].removeprefix("error:") for run in document["runs"]] == [
        *["ZeroDivisionError"] * 3, "SyntaxError", "NoResult", "SystemExit", "EOFError", "Timeout", "5"
    ]  # fmt: skip
    assert (document["agreement"], document["at_least_wrong"]) == (1 / 9, 8)
    assert document["runs"][0]["steps"][0]["error"] == "ZeroDivisionError: division by zero (line 2)"


def test_the_document_counts_kinds_and_pools_equal_results(space):
    folder = space.candidates("46", "print(46.0)", "92 / 2", "'46 blobs'", "[1, 2]", "print((1, 2))", "1 / 0")
    document = space.json("consistency", folder)
    assert document["schema"] == 1
    assert document["isolation"] != "none"
    assert document["kinds"] == {
        "numeric": 3,
        "string": 1,
        "image": 0,
        "dataframe": 0,
        "other": 2,
        "error": 1,
    }
    assert [(cluster["members"], cluster["result"]) for cluster in document["clusters"][:2]] == [
        (["solution_0.py", "solution_1.py", "solution_2.py"], "46"),
        (["solution_4.py", "solution_5.py"], "[1, 2]"),
    ]
    assert (document["agreement"], document["at_least_wrong"]) == (3 / 7, 4)


def test_tolerances_and_order_are_options(space):
    folder = space.candidates("[1.0, 2.0]", "[2.001, 1.0]")
    assert space.json("consistency", folder)["agreement"] == 0.5
    assert space.json("consistency", folder, "--unordered", "--rtol", "0.01")["agreement"] == 1


def test_runs_and_steps_are_in_natural_order_and_the_last_step_is_final(space):
    folder = write_steps(space, run_10=["11"], run_2=[str(number) for number in range(1, 12)])
    document = space.json("consistency", folder)
    assert [run["name"] for run in document["runs"]] == ["run_2", "run_10"]
    assert document["runs"][0]["history"] == [str(number) for number in range(1, 12)]
    assert [step["cluster"] for step in document["runs"][0]["steps"]] == [None] * 10 + [0]
    assert document["agreement"] == 1


def test_the_view_aligns_finals_on_the_right_and_says_what_agreement_means(space):
    folder = write_steps(space, run_1=["oops", "45", "46"], run_2=["46.0"], run_3=["46", "45"])
    view = space.run("consistency", folder).stdout
    rows = [line.rstrip() for line in view.splitlines() if line.startswith("run_")]
    assert [row.split()[1:] for row in rows] == [
        ["NameError", "45", "[B]", "46", "[A]"],
        ["46.0", "[A]"],
        ["46", "[A]", "45", "[B]"],
    ]
    assert len(set(map(len, rows))) == 1
    assert "██████ 2" in view
    words = " ".join(view.split())
    assert "Agreement 67% (2 of 3). At least 1 of 3 must be wrong." in words
    assert "at least nine are wrong, while ten equal ones prove nothing" in words


def test_cells_are_coloured_by_agreement(space):
    folder = space.candidates("1", "1", "1", "2", "2", "3", "1 / 0")
    view = space.run("consistency", folder, env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}).stdout
    for colour, cell in ((32, "1 [A]"), (36, "2 [B]"), (33, "3 [C]"), (31, "ZeroDivisionError")):
        assert re.search(rf"\x1b\[{colour}m *{re.escape(cell)}", view)


def test_long_and_hostile_results_stay_text_within_the_width(space):
    long = "'\\x1b[2J[bold]' + 'x' * 500"
    folder = write_steps(space, run_1=[long] * 12, run_2=["raise ValueError('\\x1b[2J')"])
    view = space.run("consistency", folder).stdout
    assert "\x1b" not in view
    assert "[bold]" in view
    assert "earlier steps" in view
    assert max(map(len, view.splitlines())) <= 80


def test_min_agreement_sets_the_exit_code(space):
    folder = space.candidates("1", "1", "2")
    space.run("consistency", folder, "--min-agreement", "0.6")
    assert "below" in space.run("consistency", folder, "--min-agreement", "0.7", code=1).stderr


def test_a_folder_without_runs_is_bad_input(space):
    space.write("empty/analysis.py", "1")
    assert "analysis.py" in space.run("consistency", "empty", code=2).stderr
    assert space.json("consistency", "empty", "--glob", "*.py")["agreement"] == 1
    space.run("consistency", "missing", code=2)


def test_scripts_as_people_save_them(space):
    plain = "x = '''é\nb'''\nlen(x)\n"
    saved = [plain.encode("utf-8-sig"), plain.replace("\n", "\r\n").encode(), f"Sure:\n```python\n{plain}```"]
    assert finals(space, plain, *saved, plain.encode("utf-16")) == ["3"] * 4 + ["error:LoadError"]


def test_helpers_are_importable_but_other_runs_are_not(space):
    space.write("runs/shared/__init__.py", "TEN = 10")
    space.write("runs/data/make.py", "0")
    space.write("runs/solution_0.py", "import run_1.util")
    space.write("runs/solution_1.py", "import solution_0")
    for number in (1, 2):
        space.write(f"runs/run_{number}/util.py", f"from shared import TEN\nVALUE = TEN + {number}")
    uses = "import util\nutil.VALUE"
    write_steps(space, run_1=[uses], run_2=[uses], run_3=["import run_1.step_1", "import step_1"])
    document = space.json("consistency", "runs", "--data", "runs/data")
    missing = "error:ModuleNotFoundError"
    assert [run["history"] for run in document["runs"]] == [
        ["11"],
        ["12"],
        [missing] * 2,
        [missing],
        [missing],
    ]


def test_data_is_read_only_and_each_script_has_its_own_folder(space):
    data, private = space.write("data/n.txt", "5"), space.write("private.txt", "6")
    assert finals(
        space,
        "open('final_result.txt', 'w').write(open('data/n.txt').read())",
        "import os\nos.path.exists('final_result.txt')",
        "open('data/n.txt', 'w')",
        f"open({str(private)!r}).read()",
        "import os\nos.chmod('data/n.txt', 0)\nos.utime('data/n.txt', (0, 0))\n1",
        options=("--data", "data", "--jobs", "1"),
    ) == ["5", "False", "error:PermissionError", "error:PermissionError", "1"]
    assert data.read_text() == "5"
    assert data.stat().st_mode & 0o400
    assert data.stat().st_mtime > 0


def test_a_result_file_among_the_data_is_not_a_result(space):
    space.write("data/final_result.txt", "1")
    assert finals(space, "2", options=("--data", "data")) == ["2"]


@pytest.mark.parametrize("seed", range(40))
def test_the_histogram_holds_every_finite_number_once(seed):
    rng = random.Random(seed)
    draw = rng.choice([lambda: rng.randint(-30, 300), rng.random, lambda: Fraction(rng.randint(0, 99), 7)])
    numbers = [draw() for _ in range(rng.randint(1, 60))]
    values = [*numbers, float("nan"), float("inf"), 10**400, 1j]
    outcomes = {Candidate(0, "", Program("")): Outcome(Kind.VALUE, value) for value in values}
    runs = [ScriptRun("run", [script]) for script in outcomes]
    bins = compare_runs(runs, outcomes, Sameness(), Isolation.NONE).histogram
    assert len(bins) <= 10
    assert sum(bar.count for bar in bins) == len(numbers)
    assert len({bar.label for bar in bins}) == len(bins)
    for bar in bins:
        assert bar.count <= sum(bar.low - 1e-9 <= number <= bar.high + 1e-9 for number in numbers)
