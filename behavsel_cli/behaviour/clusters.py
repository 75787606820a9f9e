"""From each candidate's outcomes to clusters."""

from collections.abc import Hashable, Sequence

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


def is_value(outcome: Outcome) -> bool:
    value = outcome.value
    return value is not None and (type(value) is not Text or bool(value.text.strip()))


def find_clusters(results: Results, sameness: Sameness) -> list[Cluster]:
    """Largest first, ties by smallest index."""
    cases = results.cases
    outcomes = [as_compared(row, cases) for row in results.rows]
    answers = _answers(outcomes, cases, sameness)
    missed, guessed = _judged(results.rows, cases, sameness)
    grouped = dict(enumerate(answers))
    if any(case.sameness for case in cases) and (passing := [at for at in grouped if not missed[at]]):
        # A case's own tolerance may be wide: a faulty program's nearby score must not split those that pass.
        among_themselves = _answers([outcomes[at] for at in passing], cases, sameness)
        grouped.update(zip(passing, among_themselves, strict=True))
    signatures: list[Hashable] = [
        at if ALONE in answers[at] else (grouped[at], bool(missed[at])) for at in grouped
    ]
    examples = sum(bool(case.examples) for case in cases)
    clusters = []
    for members in group_equal((index, signatures[at]) for index, at in results.places.items()):
        at = results.places[members[0]]
        loads = not any(outcome.kind is Kind.LOAD for outcome in outcomes[at][:1])
        gives_value = any(map(is_value, outcomes[at])) or (examples > len(missed[at]) and loads)
        clusters.append(
            Cluster(members, outcomes[at], answers[at], loads, gives_value, missed[at], guessed[at])
        )
    return clusters


def _answers(rows: list[Row], inputs: Sequence[Case], sameness: Sameness) -> list[tuple[int, ...]]:
    numbering = Answers(sameness.unordered)
    columns = [
        list(map(numbering.of_column(column, item.sameness or sameness).__getitem__, column))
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
                [(position, at) for at, guess in enumerate(item.guesses) if meets(outcome, guess, sameness)],
            )
            for outcome in {row[position] for row in rows}
        }
        for at, row in enumerate(rows):
            misses, guesses = verdicts[row[position]]
            missed[at] += [position] * misses
            guessed[at] += guesses
    return missed, guessed
