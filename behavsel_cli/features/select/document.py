"""The JSON document of `cluster` and `select`."""

from functools import cache
from typing import Any

from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.report.documents import Document, document


def selection_document(selection: Selection, with_picks: bool) -> Document:
    output_text = cache(Outcome.text)
    places = {cluster: place for place, cluster in enumerate(selection.ranking.selectable, 1)}
    fields: dict[str, Any] = {
        "entry": selection.entry,
        "inputs": [item.call_text(selection.entry) for item in selection.inputs],
        "generated": sum(item.generated for item in selection.inputs),
        "candidates": [
            {
                "index": c.index,
                "path": c.path,
                "from_markdown": c.from_markdown,
                "unstable": c.index in selection.flaws.unstable,
                "order_dependent": c.index in selection.flaws.order_dependent,
                "left_out": list(c.left_out),
                "lent": list(c.lent),
            }
            for c in selection.candidates
        ],
        "clusters": [
            {
                "members": cluster.members,
                "signature": list(map(output_text, cluster.outcomes)),
                "passes_examples": cluster.passes_examples,
                "gives_value": cluster.gives_value,
                "finished": not cluster.unknown,
                "rank": places.get(cluster),
                "errors": _errors(cluster),
            }
            for cluster in selection.clusters
        ],
        "agreement": selection.ranking.agreement,
    }
    if with_picks:
        fields |= {
            "selected": selection.selected,
            "reason": selection.ranking.reason if selection.selected else None,
        }
    return document(selection.isolation, fields)


def _errors(cluster: Cluster) -> list[dict[str, Any]]:
    """The first member's first error of each class."""
    errors: dict[str, dict[str, Any]] = {}
    for position, outcome in enumerate(cluster.outcomes):
        if (failure := outcome.failure) and failure.names[0] not in errors:
            errors[failure.names[0]] = {
                "input": position,
                "error": failure.names[0],
                "message": failure.message,
                "line": failure.line,
            }
    return list(errors.values())
