"""Generated inputs, consensus, questions and stability."""

import ast

import pytest

ABSOLUTE, SAME = "def f(x):\n    return abs(x)\n", "def f(x):\n    return x\n"


def generated(space, source, inputs, count=60):
    document = space.json("cluster", space.candidates(source, inputs=inputs), "--extra", count)
    calls = document["inputs"][len(document["inputs"]) - document["generated"] :]
    assert len(calls) > count / 2
    return [[ast.literal_eval(it) for it in ast.parse(call).body[0].value.args] for call in calls]


def test_inputs_repeat_for_a_seed_whatever_the_jobs_and_hashing(space):
    folder = space.candidates(
        "def f(a, b):\n    return len(a) + len(b)\n", inputs="""[{call: "f({'x', 'yz'}, 'a b')"}]"""
    )

    def inputs(*options, hashing):
        return space.json("cluster", folder, "--extra", 40, *options, env={"PYTHONHASHSEED": hashing})[
            "inputs"
        ]

    assert (
        inputs("--jobs", 1, hashing="1")
        == inputs("--jobs", 3, hashing="2")
        != inputs("--seed", 1, hashing="1")
    )


def test_what_the_seeds_share_is_kept_and_edge_cases_are_included(space):
    seeds = "[[[1, 3, 8], [2, 2, 9], 3], [[4, 5], [1, 7], 2], [[2, 6, 7, 9], [1, 2, 3, 5], 4]]"
    calls = generated(space, "def f(a, b, n):\n    return sum(a + b)\n", seeds)
    for a, b, n in calls:
        assert len(a) == len(b) == n
        assert a == sorted(a)
        assert min(a + b, default=0) >= 0
    assert {0, 1} <= {n for _, _, n in calls}


def test_a_small_alphabet_is_kept(space):
    calls = generated(space, "def f(s):\n    return len(s)\n", '["(())", "()("]')
    assert set("".join(text for [text] in calls)) == set("()")


def test_a_constant_in_a_branch_is_reached(space):
    folder = space.candidates(SAME, "def f(x):\n    return 0 if x == 7919 else x\n", inputs="[1, 2]")
    assert space.clusters(folder, "--extra", 100) == [[0], [1]]


@pytest.mark.parametrize(
    ("source", "kinds"),
    [
        ("def f(a: dict[str, list[int]], b: 'float'):\n    return len(a)\n", (dict, (float, int))),
        ('def f(a, b):\n    """\n    >>> f("ab", (1, 2))\n    7\n    """\n    return 1\n', (str, tuple)),
        ("def f(a, b):\n    return 1\n# data = [1.5]\n# print(f(data, len(data)))\n", (list, int)),
        ("def f(p, q):\n    return p.upper() * (q + 1)\n", (str, int)),
    ],
    ids=["annotations", "docstring", "comment", "trial"],
)
def test_it_works_with_no_inputs_file(space, source, kinds):
    assert all(all(map(isinstance, call, kinds)) for call in generated(space, source, None, 30))
    assert sorted(path.name for path in space.root.iterdir()) == [".behavsel", "cands"]


def test_an_annotation_is_never_evaluated(space):
    source = f"from __future__ import annotations\ndef f(x: open({str(space.root / 'ran')!r}, 'w')):\n    return x\n"
    space.run("cluster", space.candidates(source), "--extra", 5)
    assert not (space.root / "ran").exists()


def test_an_answer_in_a_candidate_is_not_an_example(space):
    liar = 'def f(x):\n    """\n    >>> f(-3)\n    -3\n    """\n    return x\nassert f(-3) == -3\n'
    assert space.run("select", space.candidates(liar, ABSOLUTE, ABSOLUTE), "--extra", 30).stdout == "1\n"


def test_a_hanging_candidate_does_not_starve_the_search(space):
    hang = "import time\ndef f(x):\n    time.sleep(0 if x == 1 else 5)\n    return x\n"
    folder = space.candidates(hang, SAME, SAME, inputs="[1]")
    assert space.json("cluster", folder, "--extra", 20, "--timeout", 0.1)["generated"] == 20


def test_saved_inputs_tell_the_same_clusters_apart(space):
    folder = space.candidates(ABSOLUTE, SAME, "def f(x):\n    return x or 1\n", ABSOLUTE, inputs="[5]")
    clusters = space.clusters(folder, "--extra", 50, "--save-inputs", "few.yaml")
    document = space.json("cluster", folder, "--inputs", "few.yaml")
    assert [it["members"] for it in document["clusters"]] == clusters == [[0, 3], [1], [2]]
    assert len(document["inputs"]) == 2


def test_consensus_prefers_near_agreement_to_a_heap_of_constants(space):
    nearly = [f"def f(x):\n    return 0 if x == {wrong} else x * x\n" for wrong in (2, 3)]
    folder = space.candidates(
        *["def f(x):\n    return 7\n"] * 3, *nearly, "def f(x):\n    return x * x\n", inputs="[1, 2, 3, 4]"
    )
    assert space.run("select", folder).stdout == "0\n"
    done = space.run("select", folder, "--rank", "consensus", "--budget", 2)
    assert done.stdout == "5\n3\n"
    assert "most support" in done.stderr


def test_guesses_are_evidence_and_filter_nobody(space):
    guesses = space.write(
        "guesses.txt",
        "assert f(-1) == 1\nassert f(-2) == 2\nassert f(3) == 0\nassert f(1, 2) == 3\nnonsense(\n",
    )
    done = space.run("select", space.candidates(SAME, ABSOLUTE), "--guesses", guesses, "--budget", 2)
    assert done.stdout == "1\n0\n"
    assert "Skipped" in done.stderr


@pytest.mark.parametrize("typed", ["b\n", "what?\n2\n"])
def test_an_answer_overrules_the_majority_and_can_be_saved(space, typed):
    folder = space.candidates(SAME, SAME, ABSOLUTE, inputs="[-2, 2]")
    assert (
        space.run(
            "select", folder, "--ask", 1, "--extra", 0, "--save-answers", "said.txt", stdin=typed
        ).stdout
        == "2\n"
    )
    assert (space.root / "said.txt").read_text() == "assert f(-2) == 2\n"
    assert space.run("select", folder, "--examples", "said.txt").stdout == "2\n"


def test_an_invalid_input_no_longer_splits_and_silence_ends_the_questions(space):
    folder = space.candidates(SAME, SAME, ABSOLUTE, inputs="[-2, 2]")
    assert space.json("select", folder, "--ask", 2, "--extra", 0, stdin="invalid\n")["agreement"] == 1
    assert space.run("select", folder, "--ask", 2).stdout == "0\n"


def test_the_reference_answers_only_the_questions(space):
    folder = space.candidates(SAME, SAME, ABSOLUTE, inputs="[2]")
    reference = space.write("truth.py", ABSOLUTE)
    done = space.run("select", folder, "--ask", 3, "--reference", reference)
    assert (done.stdout, done.stderr.count("Asked the reference")) == ("2\n", 1)


def test_repeat_marks_candidates_that_disagree_with_themselves(space):
    sources = (
        SAME,
        "def f(x):\n    return list(set('abcdefgh'))\n",
        "import random\ndef f(x):\n    return random.random()\n",
    )
    document = space.json("cluster", space.candidates(*sources, inputs="[1]"), "--repeat", 2)
    assert [candidate["unstable"] for candidate in document["candidates"]] == [False, True, True]


def test_an_unstable_cluster_is_picked_after_a_stable_one_and_a_tie_is_called_one(space):
    folder = space.candidates(
        *["import random\ndef f(x):\n    return random.random()\n"] * 2, SAME, ABSOLUTE, inputs="[-1]"
    )
    done = space.run("select", folder, "--repeat", 1, "--budget", 3)
    assert (done.stdout, "tie for largest" in " ".join(done.stderr.split())) == ("2\n3\n0\n", True)


def test_consensus_takes_the_most_typical_member_of_a_cluster(space):
    bodies = ["[x]", "[x]", "(x + 0,)", "(x,)", "(x,)  # again"]
    folder = space.candidates(*(f"def f(x):\n    return {body}\n" for body in bodies), inputs="[1]")
    assert space.run("select", folder).stdout == "2\n"
    assert space.run("select", folder, "--rank", "size").stdout == "0\n"
    done = space.run("select", folder, "--rank", "consensus")
    assert (done.stdout, "3 solution_3.py *" in done.stderr) == ("3\n", True)


def test_a_docstring_says_what_a_list_holds(space):
    source = (
        'def f(lst):\n    """Takes a list of strings."""\n    return [it for it in lst if len(it) % 2 == 0]\n'
    )
    inputs = space.json("cluster", space.candidates(source), "--extra", 20)["inputs"]
    assert sum("['" in text for text in inputs) > 15


def test_the_calls_of_a_demo_that_fails_are_seeds_too(space):
    source = "def f(x):\n    return len(x)\nassert f(['left', 'out']) == 0\n"
    assert "f(['left', 'out'])" in space.json("cluster", space.candidates(source), "--extra", 5)["inputs"]
