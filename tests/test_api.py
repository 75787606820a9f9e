import math
from dataclasses import make_dataclass

import pytest

from behavsel_cli import cluster, select, signature

TRIES = [abs, lambda x: x if x >= 0 else -x, lambda x: x, lambda x: math.sqrt(x * x), lambda x: 1 // x]
INPUTS = [(-2,), (0,), (3,)]


def test_a_signature_holds_outputs_and_error_names():
    assert signature(TRIES[4], INPUTS) == (-1, "error:ZeroDivisionError", 0)


def test_clusters_come_largest_first_and_ties_by_smallest_index():
    assert cluster(TRIES, INPUTS) == [[0, 1, 3], [2], [4]]
    assert cluster(TRIES[::-1], iter(INPUTS)) == [[1, 3, 4], [0], [2]]


@pytest.mark.parametrize(("budget", "picks"), [(0, []), (2, [0, 2]), (9, [0, 2, 4])])
def test_select_takes_the_first_of_each_cluster(budget, picks):
    assert select(TRIES, INPUTS, budget) == picks


def test_a_negative_budget_is_refused():
    with pytest.raises(ValueError, match="negative"):
        select(TRIES, INPUTS, -1)


def test_outputs_become_hashable_at_any_depth():
    [output] = signature(lambda: [1, [2, {"a": [3]}], {4}], [()])
    assert output == (1, (2, {"a": (3,)}), frozenset({4}))
    assert len({output, output}) == 1


def test_each_call_happens_once_in_order_on_fresh_arguments():
    seen, shared = [], [1]

    def program(items):
        seen.append(list(items))
        items.append(0)

    cluster([program, program], [(shared,), ([2],)])
    assert seen == [[1], [2], [1], [2]]
    assert shared == [1]


def test_nan_agrees_with_nan_and_iterators_with_lists():
    assert cluster([lambda: [float("nan")], lambda: iter([float("nan")]), lambda: [0.0]], [()]) == [
        [0, 1],
        [2],
    ]


def test_a_record_that_holds_a_list_is_compared_by_its_fields():
    record = make_dataclass("Record", ["items"], frozen=True)
    assert cluster([lambda: record([1]), lambda: record([2]), lambda: record([1])], [()]) == [[0, 2], [1]]
