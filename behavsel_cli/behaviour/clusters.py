"""From each candidate's outcomes to clusters."""

from collections.abc import Hashable, Sequence

from behavsel_cli.behaviour.closeness import with_scale
from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.expectations import meets, misses_example
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.behaviour.results import Results
from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE, Cluster
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Text

_NOT_THERE = ("NameError", "ImportError", "ModuleNotFoundError")


def is_value(outcome: Outcome) -> bool:
    value = outcome.value
    return value is not None and (type(value) is not Text or bool(value.text.strip()))


def find_clusters(results: Results, sameness: Sameness) -> list[Cluster]:
    """Largest first, ties by smallest index."""
    cases, sameness = results.cases, with_scale(sameness, results.rows)
    outcomes = [as_compared(row, cases) for row in results.rows]
    answers = _answers(outcomes, cases, sameness)
    missed, guessed = _judged(results.rows, cases, sameness)
    grouped = dict(enumerate(answers))
    if any(case.sameness for case in cases) and (passing := [at for at in grouped if not missed[at]]):
        # A case's own tolerance may be wide: a faulty program's nearby score must not split those that pass.
        among_themselves = _answers([outcomes[at] for at in passing], cases, sameness)
        grouped.update(zip(passing, among_themselves, strict=True))
    # Those that miss an example are out of the running, and are grouped by the calls that they did finish.
    signatures: list[Hashable] = [
        at if _stands_alone(answers[at], outcomes[at], missed[at]) else (grouped[at], bool(missed[at]))
        for at in grouped
    ]
    clusters = []
    for members in group_equal((index, signatures[at]) for index, at in results.places.items()):
        at = results.places[members[0]]
        clusters.append(_cluster(members, outcomes[at], answers[at], missed[at], guessed[at], cases))
    return clusters


def _stands_alone(answers: tuple[int, ...], row: Row, missed: list[int]) -> bool:
    return ALONE in answers and any(
        answer == ALONE and not (missed and outcome.kind is Kind.UNKNOWN)
        for answer, outcome in zip(answers, row, strict=True)
    )


def _cluster(
    members: list[int],
    row: Row,
    answers: tuple[int, ...],
    missed: list[int],
    guessed: list[tuple[int, int]],
    cases: Sequence[Case],
) -> Cluster:
    failed = [at for at, outcome in enumerate(row) if outcome.failure]
    unknown = [at for at in failed if row[at].kind is Kind.UNKNOWN]
    loads = not any(row[at].kind is Kind.LOAD for at in failed)
    gives_value = any(map(is_value, row)) or (
        loads and bool({at for at, case in enumerate(cases) if case.examples}.difference(missed, unknown))
    )
    broken = any(_lacks_a_name(row[at], cases[at]) for at in failed if row[at].kind is Kind.ERROR)
    return Cluster(members, row, answers, loads, gives_value, missed, guessed, unknown, broken)


def _lacks_a_name(outcome: Outcome, case: Case) -> bool:
    """No input excuses that. An input outside the task may excuse a variable that a loop never set."""
    assert outcome.failure
    name = outcome.failure.names[0]
    lacking = name in _NOT_THERE or (name == "UnboundLocalError" and not (case.generated or case.doubtful))
    return lacking and not case.raises


def _answers(rows: list[Row], inputs: Sequence[Case], sameness: Sameness) -> list[tuple[int, ...]]:
    numbering = Answers()
    columns = [
        list(map(numbering.of_column(column, item.sameness or sameness, item.call).__getitem__, column))
        for item, column in zip(inputs, zip(*rows, strict=True), strict=True)
    ]
    return list(zip(*columns, strict=True)) if inputs else [()] * len(rows)


def _judged(
    rows: list[Row], inputs: Sequence[Case], sameness: Sameness
) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
    """For each row, the inputs whose examples it misses and the guesses that it bears out."""
    missed: list[list[int]] = [[] for _ in rows]
    guessed: list[list[tuple[int, int]]] = [[] for _ in rows]
    for position, item in enumerate(inputs):
        if not (item.examples or item.guesses):
            continue
        verdicts = {
            outcome: (
                misses_example(outcome, item, sameness),
                [
                    (position, at)
                    for at, guess in enumerate(item.guesses)
                    if meets(outcome, guess, sameness, item.call)
                ],
            )
            for outcome in {row[position] for row in rows}
        }
        for at, row in enumerate(rows):
            misses, guesses = verdicts[row[position]]
            if misses:
                missed[at].append(position)
            guessed[at] += guesses
    return missed, guessed
