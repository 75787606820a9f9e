"""The map of candidates by inputs: a band per cluster, as tall as the cluster is large."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.clusters import ALONE, Cluster
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.values import shorten
from behavsel_cli.report.text import outcome_text, safe

# A shade is a CSS class. Colours go by rank within a column, so a few serve any number of outputs.
SHADES = {
    "first": "commonest output",
    "second": "2nd",
    "third": "3rd",
    "fourth": "4th",
    "rarer": "rarer",
    "error": "error",
    "unknown": "cut short or unreadable",
}
_RANKED = list(SHADES)[:4]
_MOST_CELLS, _MOST_COLUMNS = 300_000, 1000
_TEXT_PER_MAP, _SHORTEST_TEXT, _LONGEST_TEXT = 4_000_000, 24, 200
_CANDIDATES_HEIGHT, _BANDS_HEIGHT, _ROOMY_BAND, _THINNEST_BAND = 360, 840, 20, 4  # Pixels.


@dataclass(frozen=True)
class OutputMap:
    positions: list[int]  # The inputs that it has columns for.
    edges: list[int]  # In pixels: each band's top, and then the last one's bottom.
    shapes: dict[str, str]  # SVG paths by shade, in which a column is 1 wide.
    readout: dict[str, object]  # What the page's script needs to name the cell under the pointer.


def shades_of(selection: Selection, position: int, clusters: Sequence[Cluster]) -> list[str]:
    """The clusters' shades on one input. Every candidate votes, also one that is not shown."""
    votes: Counter[int] = Counter()
    for cluster in selection.clusters:
        if not cluster.outcomes[position].failure and cluster.answers[position] != ALONE:
            votes[cluster.answers[position]] += len(cluster.members)
    shades = dict.fromkeys(votes, "rarer") | {ALONE: "unknown"}
    shades.update(zip((answer for answer, _ in votes.most_common(len(_RANKED))), _RANKED, strict=False))
    return [shades.get(cluster.answers[position], "error") for cluster in clusters]


def output_map(selection: Selection, clusters: Sequence[Cluster], telling: list[int]) -> OutputMap:
    """If there are too many inputs, the `telling` ones are among those kept."""
    room = min(_MOST_CELLS // len(clusters), _MOST_COLUMNS)
    positions = sorted([*dict.fromkeys([*telling, *range(len(selection.inputs))])][:room])
    thinnest = min(max(_BANDS_HEIGHT // len(clusters), _THINNEST_BAND), _ROOMY_BAND)
    unit = min(_CANDIDATES_HEIGHT / len(selection.candidates), _ROOMY_BAND)
    heights = (max(round(cluster.size * unit), thinnest) for cluster in clusters)
    edges = list(accumulate(heights, initial=0))
    paths: defaultdict[str, list[str]] = defaultdict(list)
    for column, position in enumerate(positions):
        start = 0
        for shade, run in groupby(shades_of(selection, position, clusters)):
            end = start + len(list(run))
            paths[shade].append(f"M{column} {edges[start]}h1V{edges[end]}h-1z")
            start = end
    shapes = {shade: "".join(paths[shade]) for shade in SHADES if shade in paths}
    return OutputMap(positions, edges, shapes, {"edges": edges, **_texts(selection, clusters, positions)})


def _texts(selection: Selection, clusters: Sequence[Cluster], positions: list[int]) -> dict[str, object]:
    outcomes = dict.fromkeys(cluster.outcomes[at] for cluster in clusters for at in positions)
    limit = min(max(_TEXT_PER_MAP // len(outcomes), _SHORTEST_TEXT), _LONGEST_TEXT)
    texts: dict[str, int] = {}
    numbers = {outcome: texts.setdefault(_text(outcome, limit), len(texts)) for outcome in outcomes}
    calls = (selection.inputs[at].call_text(selection.entry, _LONGEST_TEXT) for at in positions)
    return {
        "calls": [safe(shorten(call, _LONGEST_TEXT)) for call in calls],
        "outputs": list(map(safe, texts)),
        "cells": [[numbers[cluster.outcomes[at]] for at in positions] for cluster in clusters],
    }


def _text(outcome: Outcome, limit: int) -> str:
    if outcome.kind is Kind.UNKNOWN:
        return "cut short"
    return shorten(outcome_text(outcome, limit), limit)
