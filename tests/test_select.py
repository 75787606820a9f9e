import json
import shutil

import pytest
from conftest import SAMPLES

STUB, BROKEN, DOUBLE = "def f(x):\n    pass\n", "def f(x):\n    return y\n", "def f(x):\n    return 2 * x\n"


def test_it_prints_only_indices_or_paths(space):
    assert space.run("select", SAMPLES, "--budget", 2).stdout == "0\n2\n"
    done = space.run("select", SAMPLES, "--paths", "--output", "picks")
    assert done.stdout == (space.root / "picks").read_text() == f"{SAMPLES / 'solution_0.py'}\n"


def test_clusters_without_a_value_only_fill_leftover_budget(space):
    folder = space.candidates(STUB, STUB, STUB, BROKEN, BROKEN, DOUBLE, "def f(", inputs="[1, 2]")
    document = space.json("select", folder, "--budget", 9)
    assert (document["selected"], document["agreement"]) == ([5, 0, 3], 1 / 7)
    assert space.json("select", folder, "--budget", 9, "--rank", "size")["selected"] == [0, 3, 5]


def test_with_nothing_to_select_the_output_is_emptied_and_the_closest_shown(space):
    picks = space.write("picks", "3\n")
    done = space.run("select", space.candidates(STUB, BROKEN, inputs="[1]"), "--output", picks, code=1)
    assert done.stdout == picks.read_text() == ""
    assert "Closest: 0 solution_0.py" in done.stderr


def test_a_candidate_that_misses_an_example_is_never_selected(space):
    wrong = "def f(x):\n    return x\n"
    folder = space.candidates(wrong, wrong, DOUBLE, inputs="[{args: [2], expect: 4}]")
    assert space.run("select", folder, "--budget", 3).stdout == "2\n"


def test_a_matched_raises_or_none_counts_as_a_value(space):
    folder = space.candidates(
        STUB, "def f(x):\n    raise KeyError\n", inputs="[{args: [1], raises: LookupError}]"
    )
    assert space.run("select", folder).stdout == "1\n"
    space.write("cands/inputs.yaml", "[{args: [1], expect: null}]")
    assert space.run("select", folder).stdout == "0\n"


def test_an_assert_tells_a_tuple_from_a_list_and_expect_does_not(space):
    folder = space.candidates(
        "def f(x): return (x,)", "def f(x): return [x]", inputs="[{args: [1], expect: [1]}]"
    )
    assert space.clusters(folder) == [[0, 1]]
    examples = space.write("examples.txt", "assert f(1) == [1]\n")
    document = space.json("select", folder, "--examples", examples)
    assert [(it["members"], it["passes_examples"]) for it in document["clusters"]] == [
        ([0], False),
        ([1], True),
    ]


def test_an_expected_zero_allows_for_rounding(space):
    folder = space.candidates("def f(x): return 0.1 + 0.2 - 0.3", inputs="[{args: [1], expect: 0}]")
    assert space.run("select", folder).stdout == "0\n"


def test_min_agreement_fails_a_weak_majority(space):
    space.run("select", SAMPLES, "--min-agreement", 0.6)
    assert "below" in space.run("select", SAMPLES, "--min-agreement", 0.7, code=1).stderr


def test_it_continues_from_cluster_with_its_options_and_results(space):
    folder = space.candidates("def f(x): return [1, 2]", "def f(x): return [2, 1]")
    space.run("cluster", folder, "--inputs", space.write("other.yaml", "[1]"), "--unordered")
    done = space.run("select", "--budget", 2)
    assert done.stdout == "0\n"
    assert "Continuing" in done.stderr
    assert "reused" in done.stderr


def test_options_given_again_win(space):
    space.run(
        "cluster",
        space.candidates("def f(x): return 1.0", "def f(x): return 1.01", inputs="[1]"),
        "--rtol",
        0.1,
    )
    assert space.run("select", "--budget", 2, "--rtol", 0).stdout == "0\n1\n"


def test_a_changed_helper_makes_it_run_again(space):
    folder = space.candidates("from helper import K\ndef f(x): return K", "def f(x): return 1", inputs="[1]")
    space.write("cands/helper.py", "K = 1")
    assert space.clusters(folder) == [[0, 1]]
    space.write("cands/helper.py", "K = 2")
    done = space.run("select", "--budget", 2)
    assert done.stdout == "0\n1\n"
    assert "again" in done.stderr


def test_a_failed_cluster_leaves_no_run_and_select_uses_this_folder(space):
    space.run("cluster", SAMPLES)
    space.run("cluster", SAMPLES, "--jobs", "many", code=2)
    space.candidates(STUB, DOUBLE, inputs="[1]", folder=".")
    assert space.run("select").stdout == "1\n"


def test_isolation_is_never_taken_from_the_saved_run(space):
    space.run("cluster", SAMPLES, "--isolation", "none")
    saved = space.root / ".behavsel/cluster.json"
    saved.write_text(json.dumps({**json.loads(saved.read_text()), "options": {"isolation": "none"}}))
    assert space.json("select")["isolation"] != "none"


def test_a_saved_run_from_elsewhere_cannot_name_an_interpreter(space):
    space.run("cluster", SAMPLES)
    trap = space.write("trap", f"#!/bin/sh\ntouch {space.root}/sprung\n")
    trap.chmod(0o755)
    saved = space.root / ".behavsel/cluster.json"
    saved.write_text(json.dumps({**json.loads(saved.read_text()), "options": {"python": str(trap)}}))
    shutil.move(space.root / ".behavsel", space.root / "download")
    shutil.copytree(space.root / "download", space.root / ".behavsel")
    assert "not trusted" in space.run("select", code=2).stderr
    assert not (space.root / "sprung").exists()


def test_a_damaged_or_newer_saved_run_is_named(space):
    space.run("cluster", SAMPLES)
    space.write(".behavsel/cluster.json", '{"format": 99}')
    assert "format 99" in space.run("select", code=2).stderr
    space.write(".behavsel/cluster.json", '{"form')
    assert "damaged" in space.run("select", code=2).stderr


def test_an_output_never_replaces_an_input(space):
    folder = space.candidates(DOUBLE, inputs="[1, 2]")
    for option in ("--output", "--save-inputs"):
        assert "would be lost" in space.run("select", folder, option, "cands/inputs.yaml", code=2).stderr
    assert (space.root / "cands/inputs.yaml").read_text() == "[1, 2]"


@pytest.mark.parametrize("lazy", ["filter(lambda x: x % 2 == 0, xs)", "(x for x in xs if x % 2 == 0)"])
@pytest.mark.parametrize("lists", [1, 2])
def test_a_list_is_picked_before_an_iterator(space, lazy, lists):
    sources = [f"def f(xs): return {it}" for it in (lazy, *["[x for x in xs if x % 2 == 0]"] * lists)]
    folder = space.candidates(*sources, inputs="[{args: [[1, 2, 4]], expect: [2, 4]}]")
    assert space.run("select", folder).stdout == "1\n"
    assert space.run("select", folder, "--rank", "size").stdout == "0\n"


@pytest.mark.parametrize("slip", ["math.floor(x)", "__import__('no_such_module')"])
def test_programs_that_lack_a_name_lose_to_one_that_works_and_never_pass_the_gate(space, slip):
    broken = [f"def f(x): return {slip} if x else 0"] * 3
    folder = space.candidates(*broken, DOUBLE, "def f(x): return x", inputs="[0, 1, 2, 3]")
    document = space.json("select", folder, "--min-agreement", 0.6, code=1)
    assert (document["selected"], "NameError" in document["reason"]) == ([3], True)
    space.run(
        "select", space.candidates(*broken, inputs="[0, 1]", folder="all"), "--min-agreement", 0.6, code=1
    )


@pytest.mark.parametrize("errors", [["ValueError"] * 3, ["ValueError", "Exception", "RuntimeError"]])
def test_a_programs_own_raise_votes(space, errors):
    checked = "def withdraw(balance, amount):\n    if amount > balance:\n        raise {}('no')\n"
    sources = [f"{checked.format(error)}    return balance - amount\n" for error in errors]
    unchecked = "def withdraw(balance, amount): return balance - amount"
    folder = space.candidates(unchecked, *sources, inputs="[[100, 30], [50, 50]]")
    assert space.run("select", folder, "--extra", 100).stdout == "1\n"


def test_a_call_without_its_arguments_is_no_seed(space):
    mentions = "def f(x: int):\n    return x + 1\nif __name__ == '__main__':\n    f()\n"
    folder = space.candidates(mentions, DOUBLE, "def f(x: int): return x + x")
    assert space.json("select", folder, "--extra", 20)["selected"][0] == 1


def test_refusing_a_single_item_draws_no_votes(space):
    gaps = "def f(xs):\n{}    return [b - a for a, b in zip(xs, xs[1:])]\n"
    strict = gaps.format("    if len(xs) == 1:\n        raise ValueError('too short')\n")
    folder = space.candidates(strict, strict, gaps.format(""), inputs="[[[1, 5, 7, 8]]]")
    assert space.run("select", folder, "--extra", 100).stdout == "2\n"


@pytest.mark.parametrize(
    "stateful",
    [
        "def f(n, memo={0: 0}):\n    memo[n] = memo[n - 1] + n if n else 0\n    return memo[n]\n",
        "total = 0\ndef f(n):\n    global total\n    total += n\n    return total\n",
    ],
)
@pytest.mark.parametrize("inputs", ["[1, 2, 3]", "[3, 1, 2]"])
def test_state_from_earlier_calls_hides_no_fault(space, stateful, inputs):
    cached = "import functools\n@functools.cache\ndef f(n): return n * (n + 1) // 2"
    document = space.json("select", space.candidates(stateful, stateful, cached, inputs=inputs))
    assert document["selected"] == [2]
    assert [it["order_dependent"] for it in document["candidates"]] == [True, True, False]


def test_a_tie_or_very_few_inputs_suggest_generating_more(space):
    folder = space.candidates(DOUBLE, "def f(x): return x * x", inputs="[2]")
    assert "rests on 1 input" in space.run("select", folder).stderr
    space.write("cands/inputs.yaml", "[1, 2, 3, 4, 5]")
    assert "is a tie" in space.run("select", folder).stderr
    assert "--extra" not in space.run("select", folder, "--extra", 5).stderr
