"""`behavsel show`: one candidate of the last run, in full."""

import pytest

DOUBLE = "def f(x):\n    return 2 * x\n"
BROKEN = """
    def half(x):
        return 4 // x

    def f(x):
        print("trying", x)
        return half(x)
"""
INPUTS = "- [0]\n- {args: [1], expect: 2}\n"


@pytest.fixture
def clustered(space):
    space.run("cluster", space.candidates(DOUBLE, BROKEN, DOUBLE, "def f(x:\n", inputs=INPUTS))
    return space


def saved_files(space):
    return {path.name: path.read_bytes() for path in (space.root / ".behavsel").iterdir()}


def test_it_gives_outcomes_tracebacks_printed_text_and_a_diff(clustered):
    done = clustered.run("show", 1)
    for part in (
        "Candidate 1: cands/solution_1.py",
        "The first pick is 0 solution_0.py.",
        "ZeroDivisionError",
        "    line 6, in f: return half(x)\n    line 2, in half: return 4 // x\n",
        "f(1)\n  4\n  printed:\n    trying 1\n  expected 2\n  first pick: 2\n",
        "trying 0",
        "-    return 2 * x\n",
        "+    return half(x)\n",
    ):
        assert part in done.stdout
    assert "results are reused" in done.stderr


def test_the_document_has_the_same(clustered):
    shown = clustered.json("show", 1)
    crash, wrong = shown["outcomes"]
    assert (shown["schema"], shown["cluster"], shown["first_pick"]["index"]) == (1, [1], 0)
    assert crash["output"] == "error:ZeroDivisionError"
    assert crash["traceback"][-1] == {"line": 2, "function": "half", "source": "return 4 // x"}
    assert (wrong["output"], wrong["first_pick"], wrong["printed"]) == ("4", "2", "trying 1\n")
    assert (crash["misses_example"], wrong["misses_example"]) == (False, True)
    assert "+def half(x):\n" in shown["diff"]


def test_the_first_pick_its_copy_and_a_file_that_does_not_load(clustered):
    pick, copy, unloadable = (clustered.run("show", index).stdout for index in (0, 2, 3))
    assert "It is the first pick." in pick and "   2     return 2 * x" in pick
    assert "Behaves like 0 solution_0.py." in copy and "same as the first pick's" in copy
    assert "It does not load" in unloadable and unloadable.count("SyntaxError") == 1


def test_it_leaves_the_saved_run_alone(clustered):
    before = saved_files(clustered)
    clustered.run("show", 1, "--timeout", 5)
    clustered.run("show", 0, clustered.candidates(DOUBLE, inputs="- [3]", folder="other"))
    assert saved_files(clustered) == before


def test_an_edited_candidate_is_run_again(clustered):
    clustered.write("cands/solution_1.py", "def f(x):\n    return x + x\n")
    assert clustered.json("show", 1)["cluster"] == [0, 1, 2]


def test_no_run_and_no_such_index_are_usage_errors(space):
    assert "behavsel cluster" in space.run("show", 0, code=2).stderr
    space.run("cluster", space.candidates(DOUBLE, inputs=INPUTS))
    assert "There are: 0 solution_0.py" in space.run("show", 7, code=2).stderr


def test_a_weaker_isolation_is_not_inherited(space):
    note = space.write("note.txt", "private")
    space.candidates(f"def f(x):\n    return open({str(note)!r}).read()\n", inputs="- [0]")
    assert space.signatures("cands", "--isolation", "none") == {0: ["'private'"]}
    shown = space.json("show", 0)
    assert shown["isolation"] != "none" and shown["outcomes"][0]["output"].startswith("error:")


def test_the_first_pick_is_the_one_that_answers_chose(space):
    right = "def f(x):\n    return abs(x)\n"
    space.candidates(*["def f(x):\n    return x\n"] * 2, right, inputs="- [1]\n- [-1]")
    space.write("reference.py", right)
    assert space.run("select", "cands").stdout == "0\n"
    picked = space.json("select", "cands", "--ask", 2, "--reference", "reference.py")
    shown = space.json("show", 0)
    assert [shown["first_pick"]["index"]] == picked["selected"] == [2]
    assert [outcome["input"] for outcome in shown["outcomes"]] == picked["inputs"]
    assert "results are reused" in space.run("show", 0).stderr


def test_with_nothing_selectable_there_is_no_diff(space):
    space.run("select", space.candidates(BROKEN, inputs=INPUTS), code=1)
    assert "There is no first pick" in space.run("show", 0).stdout
    assert space.json("show", 0)["diff"] is None


def test_a_candidates_text_cannot_drive_the_terminal(space):
    noisy = "def f(x):  # \x1b[2J\n    print('\\x1b[2J[bold]' * 9000)\n    raise ValueError('\\x1b]0;x')\n"
    space.run("cluster", space.candidates(DOUBLE, noisy, inputs="- [0]"))
    shown = space.run("show", 1).stdout
    assert "\x1b" not in shown and "\\x1b[2J[bold]" in shown and "--json has more" in shown


def test_whole_programs_and_changes_in_place_are_shown(space):
    space.candidates("print(int(input()) * 2)", "print(input() * 2)", inputs='- {stdin: "3\\n"}')
    assert "'33'\n  first pick: '6'" in space.run("show", 1, "cands").stdout
    space.candidates("def f(a): a.sort()", "def f(a): a.pop()", inputs="- [[2, 1]]", folder="sorts")
    assert "first pick: arguments become [[1, 2]]" in space.run("show", 1, "sorts").stdout
