"""Rewards, called as TRL and verl call them."""

import json

import pytest

from behavsel_cli import Behavsel, BehavselError, UsageError
from behavsel_cli.rewards import Rewards, compute_score, consensus_reward, tests_reward

RIGHT, OTHER_RIGHT, HALF_RIGHT = (f"def f(x):\n    return {it}\n" for it in ("abs(x)", "max(x, -x)", "x"))
EXAMPLES = ["assert f(2) == 2", "assert f(-3) == 3"]
BROKEN = [
    f"import os, sys, time, ctypes\ndef f(x):\n    if x < 0:\n        {trouble}\n    return abs(x)\n"
    for trouble in ("time.sleep(5)", "os._exit(0)", "sys.exit(0)", "ctypes.string_at(0)")
]


@pytest.fixture(scope="module")
def quick():
    with Behavsel(timeout=0.1) as behavsel:
        yield Rewards(behavsel)


def chat(text):
    return [{"role": "assistant", "content": f"Here it is:\n```python\n{text}```"}]


def test_the_reward_is_the_share_of_tests_passed_by_text_or_chat():
    completions = [RIGHT, chat(HALF_RIGHT), chat(RIGHT), "I can't do that.", ""]
    extras = {
        "prompts": ["Write f."] * 5,
        "completion_ids": [[1]] * 5,
        "trainer_state": object(),
        "log_metric": print,
    }
    assert tests_reward(completions=completions, examples=[EXAMPLES] * 5, **extras) == [1, 0.5, 1, 0, 0]


def test_each_completion_is_judged_by_its_own_task():
    tests = ["def check(candidate):\n    assert candidate(-1) == 1", "assert f(-1) == -1"] * 2
    assert tests_reward([RIGHT, RIGHT, HALF_RIGHT, HALF_RIGHT], test=tests, entry_point=["f"] * 4) == [
        1,
        0,
        0,
        1,
    ]


def test_a_completion_may_continue_its_prompt():
    columns = {"prompts": ['def f(x):\n    """Absolute."""\n'] * 2, "examples": [EXAMPLES] * 2}
    assert tests_reward(["    return abs(x)\n", "    return x\n"], **columns) == [1, 0.5]


@pytest.mark.parametrize(
    "column",
    [{"examples": EXAMPLES}, {"test": "def test_a(): assert f(2) == 2\ndef test_b(): assert f(-3) == 3"}],
)
def test_a_program_that_hangs_crashes_or_exits_gets_nothing(quick, column):
    columns = {name: [value] * 5 for name, value in (column | {"entry_point": "f"}).items()}
    assert quick.tests_reward([RIGHT, *BROKEN], **columns) == [1, 0, 0, 0, 0]


def test_consensus_rewards_agreement_within_each_group(quick):
    doubling = ["def g(s): return s + s", "def g(s): return s * 2", "def g(s): return 'no'"]
    completions = [RIGHT, chat(OTHER_RIGHT), HALF_RIGHT, *BROKEN, *doubling]
    rewards = quick.consensus_reward(
        completions,
        prompts=["Write abs."] * 7 + ["Double it."] * 3,
        inputs=[[[2], [-3]]] * 7 + [[["ab"]]] * 3,
    )
    assert 0 < rewards.pop(2) < 1
    assert rewards == [1, 1, 0, 0, 0, 0, 1, 1, 0]


def test_a_group_without_programs_or_agreement_gets_nothing():
    assert consensus_reward(["Sorry.", "No idea"], prompts=["p"] * 2) == [0, 0]
    assert consensus_reward([RIGHT], prompts=["p"]) == [0]


def test_compute_score_takes_each_form_of_ground_truth():
    pairs = {"inputs": ["2\n", "-3\n"], "outputs": ["2\n", "3\n"]}
    assert (
        compute_score(data_source="any", solution_str="print(input())", ground_truth=json.dumps(pairs)) == 0.5
    )
    assert compute_score("any", "print(abs(int(input())))", pairs, None, memory_limit_mb=1) == 1
    assert compute_score("any", RIGHT, "\n".join(EXAMPLES), {"entry_point": "f", "index": 7}) == 1
    assert compute_score("any", HALF_RIGHT, {"examples": EXAMPLES}) == 0.5


def test_a_bad_task_or_a_fault_of_ours_raises():
    with pytest.raises(UsageError, match="no tests"):
        tests_reward([RIGHT], prompts=["Write f."])
    with pytest.raises(UsageError, match="each completion"):
        tests_reward([RIGHT] * 3, examples=EXAMPLES)
    with Behavsel(python="/bin/false") as broken, pytest.raises(BehavselError, match="did not start"):
        Rewards(broken).consensus_reward([RIGHT, RIGHT], inputs=[[1], [1]])
