"""Notices a task that seems to allow several answers, where only a checker can judge."""

from collections.abc import Iterator

from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.outcomes import Kind


def several_answers(selection: Selection) -> Iterator[str]:
    """Nothing passes, though programs answer every example: wrong ones would more often crash or pass."""
    if selection.selected or selection.sameness.checker or selection.only_checks:
        return
    examples = [at for at, case in enumerate(selection.inputs) if case.examples and not case.raises]
    answering = [
        cluster
        for cluster in selection.clusters
        if cluster.missed and all(cluster.outcomes[at].kind is Kind.VALUE for at in examples)
    ]
    if examples and 2 * sum(cluster.size for cluster in answering) >= len(selection.candidates):
        yield (
            "If the task allows several answers, give --checker FILE "
            "with a function check(given, expected, got) that accepts any right one."
        )
