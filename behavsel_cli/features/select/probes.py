"""Says, probe by probe, what sets a cluster apart."""

from collections.abc import Iterator

from behavsel_cli.behaviour.difference import contrast
from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.report.text import failure_text, source_line

_LONGEST_VALUE = 60


def symptoms(selection: Selection, cluster: Cluster) -> Iterator[tuple[str, str]]:
    """Each missed probe with its line of the program, then each value unlike the best cluster's."""
    candidate, best = selection.by_index[cluster.members[0]], selection.best_first[0]
    for position in cluster.missed[: None if cluster.loads else 1]:
        outcome = cluster.outcomes[position]
        assert outcome.failure
        name = selection.inputs[position].identity if cluster.loads else "does not load"
        yield f"{name}: {failure_text(outcome)}", source_line(candidate, outcome.failure.line)
    for probe, got, expected in zip(selection.inputs, cluster.outcomes, best.outcomes, strict=True):
        if cluster is best or got.failure or expected.failure:
            continue
        found = contrast(probe, expected, got, Sameness())
        if found.differs:
            values = f"{got.text(_LONGEST_VALUE)} against {expected.text(_LONGEST_VALUE)}"
            yield f"{probe.identity}: {found.where or values}", ""
