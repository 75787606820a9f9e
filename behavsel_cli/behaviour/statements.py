"""Finds the examples of a task's statement that are themselves wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from behavsel_cli.behaviour.results import Results
from behavsel_cli.model.cases import Case, Origin
from behavsel_cli.model.clusters import Cluster

_SHOWN_CHARACTERS = 60


def set_aside(results: Results, clusters: Sequence[Cluster], entry: str | None) -> list[str]:
    """Makes plain inputs of the statement's examples that nobody can pass with the rest, and names them."""
    notices = []
    for position in _contradicted(results.cases, clusters):
        case = results.cases[position]
        results.cases[position] = replace(case, examples=())
        notices.append(
            f"{case.place}: set aside the example for "
            f"{case.call_text(entry, _SHOWN_CHARACTERS)}, since it contradicts every candidate that passes "
            "the rest. Either it is wrong, or they all are."
        )
    return notices


def _contradicted(cases: Sequence[Case], clusters: Sequence[Cluster]) -> tuple[int, ...]:
    """The fewest that let a candidate through, and of those the ones that let the most through."""
    quoted = {at for at, case in enumerate(cases) if case.examples and case.origin is Origin.STATEMENT}
    support: Counter[tuple[int, ...]] = Counter()
    for cluster in clusters:
        if cluster.loads and cluster.gives_value and quoted.issuperset(cluster.missed):
            support[tuple(cluster.missed)] += len(cluster.members)
    fewest = min(support, key=lambda missed: (len(missed), -support[missed], missed), default=())
    # Where most of the examples are missed, it is the candidates that are wrong.
    return fewest if len(fewest) <= max(1, len(quoted) // 2) else ()
