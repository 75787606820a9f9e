def diff(space, reference, *sources, inputs=None, options=(), code=1):
    space.write("truth/right.py", reference)
    return space.json(
        "diff", "truth/right.py", space.candidates(*sources, inputs=inputs), *options, code=code
    )


def found(document):
    return [
        (it["input"], it["expected"], it["got"]) if it["input"] else it["verdict"]
        for it in document["candidates"]
    ]


def test_a_difference_is_found_and_shrunk(space):
    wrong, right = "def f(a): return sorted(set(a))", "def f(a): return sorted(a)[:]"
    document = diff(space, "def f(a): return sorted(a)", wrong, right, inputs="[[[9, 4, 7, 12]]]")
    assert found(document) == [("f([1, 1])", "[1, 1]", "[1]"), "no_difference_found"]
    assert document["boundary"]["compared"] > 100


def test_alike_failures_are_shown_together_and_nothing_is_called_equivalent(space):
    space.write("right.py", "def f(x): return abs(x)")
    folder = space.candidates(
        "def f(x): return x", "def f(x): return x + 0", "def f(x): return max(x, -x)", inputs="[3]"
    )
    shown = space.run("diff", "right.py", folder, code=1).stdout
    assert "Differs: 0 solution_0.py, 1 solution_1.py" in shown
    assert "No difference found: 2 solution_2.py" in shown
    assert "equivalent" not in shown
    space.run("diff", "right.py", "cands/solution_2.py")


def test_a_domain_is_covered_and_what_the_reference_fails_on_is_skipped(space):
    reference = "def f(x):\n    assert x >= -1\n    return 12 // x\n"
    candidate = "def f(x): return 12 // x if x > 0 or x == -1 else 0"
    document = diff(space, reference, candidate, options=("--domain", "x=-9..10"), code=0)
    assert document["boundary"] == {"compared": 11, "skipped": 9, "exhaustive": False}
    document = diff(space, reference, candidate, options=("--domain", "x=1..10"), code=0)
    assert document["boundary"] == {"compared": 10, "skipped": 0, "exhaustive": True}


def test_a_huge_domain_is_drawn_from_and_shrinking_stays_inside_it(space):
    options = ("--domain", f"x=100..{10**30}", "--max-inputs", 50)
    document = diff(space, "def f(x): return 0", "def f(x): return x % 2", options=options)
    assert not document["boundary"]["exhaustive"]
    assert document["boundary"]["compared"] <= 50
    assert found(document) == [("f(101)", "0", "1")]


def test_nothing_compared_is_inconclusive(space):
    assert found(diff(space, "def f(x): return y", "def f(x): return 1", inputs="[1]")) == ["inconclusive"]


def test_a_reference_that_disagrees_with_itself_shows_nothing(space):
    clock = "import time\ndef f(x): return time.time_ns()"
    assert found(diff(space, clock, clock + " + 0", inputs="[1]", options=("--extra", 0))) == ["inconclusive"]


def test_a_hang_counts_only_after_its_full_time(space):
    def sleeper(seconds):
        return f"import time\ndef f(x):\n    time.sleep({seconds} * (x == 4))\n    return x\n"

    options = ("--domain", "x=0..5", "--timeout", 0.3)
    document = diff(space, "def f(x): return x", sleeper(0.1), sleeper(10), options=options)
    assert found(document) == ["no_difference_found", ("f(4)", "4", "error:Timeout")]


def test_in_place_functions_are_compared_by_what_they_change(space):
    document = diff(
        space,
        "def f(a): a.sort()",
        "def f(a): a[:] = sorted(a)",
        "def f(a): a.reverse()",
        inputs="[[[3, 1, 2]]]",
    )
    assert [it["verdict"] for it in document["candidates"]] == ["no_difference_found", "differs"]


def test_whole_programs_are_shrunk_with_their_counts(space):
    right = "input()\nprint(sum(map(int, input().split())))"
    wrong = right.replace("sum(", "max(")
    document = diff(
        space, right, wrong, inputs='[{stdin: "4\\n5 9 3 7\\n"}]', options=("--stdin", "--extra", 20)
    )
    assert found(document) == [("'2\\n1 1\\n'", "'2'", "'1'")]


def test_the_references_helpers_are_its_own(space):
    space.write("truth/inner.py", "def g(x): return x")
    borrowed = "from inner import g\ndef f(x): return g(x)"
    assert (
        found(diff(space, borrowed, borrowed, inputs="[1]", options=("--extra", 5)))[0][2]
        == "error:LoadError"
    )


def test_a_reference_that_does_not_load_is_a_usage_error(space):
    space.write("right.py", "def f(x): return x\n1 / 0\n")
    assert (
        "right.py:2"
        in space.run("diff", "right.py", space.candidates("def f(x): return x", inputs="[1]"), code=2).stderr
    )
