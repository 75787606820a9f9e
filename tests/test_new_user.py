"""Odds and ends that a first session with behavsel runs into."""

import pytest

from behavsel_cli import UsageError
from behavsel_cli.inputs.making.hooked import GeneratorMaker
from behavsel_cli.model.calls import Arguments
from behavsel_cli.rewards import Rewards


def test_select_writes_its_pick_from_python_but_not_over_a_candidate(behavsel, space):
    folder = space.root / space.candidates("Sure:\n```python\ndef f(x): return x\n```", "def f(x): return 0")
    pick = space.root / "pick.py"
    behavsel.select(folder, inputs=[1], write=pick, min_agreement=0.9)
    assert not pick.exists()
    behavsel.select(folder, inputs=[1], write=pick)
    assert pick.read_text() == "def f(x): return x\n"
    (folder / "inputs.yaml").write_text("[1]")
    (folder / "helper.py").write_text("ZERO = 0")
    (folder / "solution_1.py").write_text("from helper import ZERO\ndef f(x): return ZERO")
    for name in ("solution_1.py", "inputs.yaml", "helper.py"):
        with pytest.raises(UsageError, match="would be lost"):
            behavsel.select(folder, write=folder / name)


@pytest.mark.parametrize("prompt", ["Doubling", "Task: double", "TWO = 2"])
def test_a_prompt_that_happens_to_parse_is_not_run(behavsel, prompt):
    source = f"def f(x): return x * {'TWO' if '=' in prompt else 2}"
    assert Rewards(behavsel).tests_reward([source], prompts=[prompt], examples=[["assert f(2) == 4"]]) == [
        1.0
    ]


def test_a_generator_that_has_nothing_new_is_not_asked_again():
    asked = []

    def generate(draws):
        asked.extend(draws)
        return [Arguments((seed % 3,)) for seed, _ in draws]

    maker = GeneratorMaker([], 0, generate, sized=False)
    assert [len(maker.make(100)) for _ in range(5)] == [3, 0, 0, 0, 0]
    assert len(asked) == 200


def test_a_long_iterator_agrees_with_the_equal_list(behavsel):
    forms = ["iter(range(n))", "list(range(n))", "iter([*range(n - 1), 0])"]
    result = behavsel.cluster([f"def f(n): return {form}" for form in forms], inputs=[10001])
    assert [it.members for it in result.clusters] == [[0, 1], [2]]


def test_samples_of_only_zeros_and_ones_do_not_favour_a_wrong_program(behavsel):
    answers = [
        "'Invalid' if l + r == 2 else 'Yes' if l == 1 else 'No'",
        "'Invalid' if l == r else 'Yes' if l == 1 else 'No'",
        "'Yes' if (l, r) == (1, 0) else 'No' if (l, r) == (0, 1) else 'Invalid'",
    ]
    programs = [f"l, r = map(int, input().split())\nprint({answer})" for answer in answers]
    samples = [{"stdin": "1 0\n", "expect": "Yes"}, {"stdin": "1 1\n", "expect": "Invalid"}]
    result = behavsel.select(programs, inputs=samples, extra=100)
    assert (result.selected, result.clusters[0].members) == ([1], [1, 2])


def test_diff_needs_no_seed_where_the_reference_only_imports_the_entry(behavsel):
    result = behavsel.diff("from math import isqrt", ["def isqrt(n): return round(n**0.5)"], entry="isqrt")
    assert result.candidates[0].verdict == "differs"
