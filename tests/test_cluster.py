import pytest
from conftest import SAMPLES


def test_the_samples_form_three_clusters(space):
    document = space.json("cluster", SAMPLES)
    assert (document["schema"], document["entry"], document["agreement"]) == (1, "absolute", 0.6)
    assert document["inputs"] == ["absolute(-2)", "absolute(0)", "absolute(3)"]
    assert [(it["members"], it["signature"]) for it in document["clusters"]] == [
        ([0, 1, 3], ["2", "0", "3"]),
        ([2], ["-2", "0", "3"]),
        ([4], ["-1", "error:ZeroDivisionError", "0"]),
    ]


def test_the_table_names_files_errors_and_lines_in_plain_text(space):
    shown = space.run("cluster", SAMPLES).stdout
    assert "3 solution_3.py" in shown
    assert "(line 2)" in shown
    assert "return 1 // x" in shown
    assert "\x1b" not in shown


def test_a_thousand_candidates_fit_a_screen_and_show_the_telling_input(space):
    sources = [f"def f(x):\n    return {index % 40} if x == 57 else x\n" for index in range(1000)]
    lines = space.run("cluster", space.candidates(*sources, inputs=str(list(range(100))))).stdout.splitlines()
    assert len(lines) < 55
    assert max(map(len, lines)) <= 80
    assert any("f(57)" in line for line in lines)


def test_text_from_a_candidate_cannot_drive_the_terminal(space):
    folder = space.candidates("def f(x):\n    raise ValueError('\\x1b[2J[bold]')\n", inputs="[1]")
    shown = space.run("cluster", folder).stdout
    assert "\\x1b[2J[bold]" in shown
    assert "\x1b" not in shown


def test_twins_that_differ_in_comments_each_show_their_own_line(space):
    folder = space.candidates(
        "def f(x):\n    return 1 // x\n", "# a\n# b\ndef f(x):\n    return 1 // x\n", inputs="[0]"
    )
    assert "line 2" in space.run("show", 0, folder).stdout
    assert "line 4" in space.run("show", 1, folder).stdout


def test_constants_that_are_equal_but_not_alike_do_not_share_a_run(space):
    folder = space.candidates(
        *(f"def f(x):\n    return str({it})\n" for it in ("1", "1.0", "True")), inputs="[0]"
    )
    assert len(space.clusters(folder)) == 3


def test_state_carries_from_call_to_call_but_arguments_are_fresh(space):
    source = "seen = []\ndef f(a, b):\n    a.append(0)\n    seen.append(1)\n    return len(seen), b\n"
    folder = space.candidates(source, inputs="- [&x [1], *x]\n- [*x, *x]\n")
    assert space.signatures(folder)[0] == ["(1, [1])", "(2, [1])"]


@pytest.mark.parametrize("command", ["cluster", "select"])
def test_without_inputs_it_says_how_to_give_some(space, command):
    assert "--extra" in space.run(command, space.candidates("def f(x): return x"), code=2).stderr


def test_a_name_that_many_miss_is_called_out_and_a_prelude_supplies_it(space):
    folder = space.candidates(*["Ints = List[int]\ndef f(x):\n    return x\n"] * 3, inputs="[[[1]]]")
    assert space.run("cluster", folder).stderr.count("`List` in 3") == 1
    prelude = space.write("prelude.py", "from typing import List\n")
    assert space.signatures(folder, "--prelude", prelude)[0] == ["[1]"]


def test_a_broken_prelude_is_the_users_error_and_not_the_candidates(space):
    prelude = space.write("prelude.py", "\nx = 1\nimport no_such_module\n")
    assert "line 2" in space.run("cluster", SAMPLES, "--prelude", prelude, code=2).stderr


def test_every_form_of_entry_is_called(space):
    folder = space.candidates(
        "class Solution:\n    def f(self, x):\n        return x + 1\n",
        "import asyncio\nasync def f(x):\n    await asyncio.sleep(0)\n    return x + 1\n",
        "f = lambda x: x + 1\n",
        "import functools\n@functools.cache\ndef f(x):\n    return x + 1\n",
        "def f(x):\n    print(x)\n    return x + 1\nprint(f(1))\nif __name__ == '__main__':\n    input()\n",
        "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: 'int'\ndef f(x):\n    return P(x).x + 1\n",
        inputs="[1, 2]",
    )
    assert space.clusters(folder) == [[0, 1, 2, 3, 4, 5]]


@pytest.mark.parametrize(
    "option",
    [
        ("--timeout", "nan"),
        ("--memory", "512"),
        ("--jobs", "0"),
        ("--python", "/no/python"),
        ("--python", "true"),
    ],
)
def test_bad_options_exit_2(space, option):
    complaint = space.run("cluster", SAMPLES, *option, code=2).stderr
    assert any(word in complaint for word in option)
