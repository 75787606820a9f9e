"""The few inputs that tell clusters apart."""

from collections.abc import Sequence

from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster


def separating_inputs(
    clusters: Sequence[Cluster], inputs: Sequence[Case], most: int | None = None
) -> list[int]:
    """Positions, most telling first. Ties go to an input that the user gave, then to a short one."""
    columns: dict[tuple[int, ...], int] = {}
    sizes = [(item.generated, len(item.call_text(None, 200))) for item in inputs]
    for position in sorted(range(len(inputs)), key=sizes.__getitem__):
        names: dict[int, int] = {}
        columns.setdefault(
            tuple([names.setdefault(c.answers[position], len(names)) for c in clusters]), position
        )
    chosen: list[int] = []
    parts = [0] * len(clusters)
    while columns and len(chosen) != most and len(set(parts)) < len(clusters):
        counts = {column: len(set(zip(parts, column, strict=True))) for column in columns}
        best = max(counts, key=counts.__getitem__)
        if counts[best] == len(set(parts)):
            break
        chosen.append(columns.pop(best))
        joined: dict[tuple[int, int], int] = {}
        parts = [joined.setdefault(pair, len(joined)) for pair in zip(parts, best, strict=True)]
    return chosen
