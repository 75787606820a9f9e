"""From each candidate's outcomes to clusters."""

from collections.abc import Hashable, Mapping, Sequence

from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.expectations import meets, misses_example
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.model.inputs import Input, Sameness
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.results import ALONE, Cluster
from behavsel_cli.model.values import Text


def is_value(outcome: Outcome) -> bool:
    value = outcome.value
    return value is not None and (type(value) is not Text or bool(value.text.strip()))


def find_clusters(rows: Mapping[int, Row], inputs: Sequence[Input], sameness: Sameness) -> list[Cluster]:
    """Largest first, ties by smallest index."""
    distinct = list({id(row): row for row in rows.values()}.values())
    place = {id(row): position for position, row in enumerate(distinct)}
    outcomes = [as_compared(row, inputs) for row in distinct]
    answers = _answers(outcomes, inputs, sameness)
    missed, guessed = _judged(distinct, inputs, sameness)
    grouped = dict(enumerate(answers))
    if inputs and inputs[0].probe is not None and (passing := [at for at in grouped if not missed[at]]):
        # Probes have wide tolerances: a faulty program's nearby score must not split those that pass.
        among_themselves = _answers([outcomes[at] for at in passing], inputs, sameness)
        grouped.update(zip(passing, among_themselves, strict=True))

    def signature(index: int, at: int) -> Hashable:
        return index if ALONE in answers[at] else (grouped[at], bool(missed[at]))

    examples = sum(bool(item.examples) or item.probe is not None for item in inputs)
    clusters = []
    for members in group_equal((index, signature(index, place[id(row)])) for index, row in rows.items()):
        at = place[id(rows[members[0]])]
        loads = not any(outcome.kind is Kind.LOAD for outcome in outcomes[at][:1])
        gives_value = any(map(is_value, outcomes[at])) or (examples > len(missed[at]) and loads)
        clusters.append(
            Cluster(members, outcomes[at], answers[at], loads, gives_value, missed[at], guessed[at])
        )
    return clusters


def _answers(rows: list[Row], inputs: Sequence[Input], sameness: Sameness) -> list[tuple[int, ...]]:
    numbering = Answers(sameness.unordered)
    columns = [
        list(map(numbering.of_column(column, item.sameness or sameness).__getitem__, column))
        for item, column in zip(inputs, zip(*rows, strict=True), strict=True)
    ]
    return list(zip(*columns, strict=True)) if inputs else [()] * len(rows)


def _judged(
    rows: list[Row], inputs: Sequence[Input], sameness: Sameness
) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
    """For each row, the inputs whose examples it misses and the guesses that it bears out."""
    missed: list[list[int]] = [[] for _ in rows]
    guessed: list[list[tuple[int, int]]] = [[] for _ in rows]
    for position, item in enumerate(inputs):
        if not (item.examples or item.guesses or item.probe):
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
