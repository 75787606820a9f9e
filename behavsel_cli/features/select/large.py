"""Tells apart programs that agree, by how they bear a few inputs of the largest size."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import UNTIL_A_TIMEOUT
from behavsel_cli.tasks.task import Task

LARGE_INPUTS = 3
_FAR_SLOWER = 10
_SHORTEST_TIME = 0.02  # Seconds. Shorter times are too rough to be multiplied.


class Strain(NamedTuple):
    """Sorts the fittest first."""

    unanswered: int = 0  # Large inputs on which it failed or ran out of time.
    outvoted: int = 0  # Those on which more programs gave another answer.
    slow: bool = False


def strains(
    task: Task, programs: Mapping[int, Program], large: Sequence[Case], runner: Runner
) -> dict[int, Strain]:
    """For each of one cluster's members. Nothing is run where there is no choice to make."""
    if not large or len({runner.twin_key(it, task.harness) for it in programs.values()}) < 2:
        return dict.fromkeys(programs, Strain())
    rows = task.harness.run(runner, list(programs.values()), large, patience=UNTIL_A_TIMEOUT)
    outvoted: Counter[int] = Counter()
    for case, column in zip(large, zip(*rows, strict=True), strict=True):
        numbers = Answers().of_column(column, task.sameness, case.call)
        answers = {index: numbers[it] for index, it in zip(programs, column, strict=True) if not it.failure}
        votes = Counter(answer for answer in answers.values() if answer != ALONE)
        outvoted.update(index for index, it in answers.items() if votes[it] < max(votes.values(), default=0))
    faults = {
        index: (sum(bool(outcome.failure) for outcome in row), outvoted[index])
        for index, row in zip(programs, rows, strict=True)
    }
    fewest = min(faults.values())
    fastest = min(runner.slowest(programs[index]) for index in programs if faults[index] == fewest)
    bar = _FAR_SLOWER * max(fastest, _SHORTEST_TIME)
    return {index: Strain(*faults[index], runner.slowest(it) > bar) for index, it in programs.items()}


def fittest(strained: Mapping[int, Strain]) -> list[int]:
    least = min(strained.values())
    return [index for index, strain in strained.items() if strain == least]
