"""The consistency view: each run's history, the clusters of final results, and the verdict."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from behavsel_cli.features.consistency.records import CAVEAT, Consistency, Step
from behavsel_cli.features.consistency.text import Standing, headline, standing, step_heading, verdict
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.terminal import new_table, text
from behavsel_cli.report.text import failure_text, safe, source_line

_MOST_RUNS, _MOST_CLUSTERS, _MOST_NOTES = 40, 12, 6
_LONGEST_NAME, _NARROWEST_CELL, _LONGEST_CELL, _LONGEST_BAR = 24, 12, 40, 30
_STYLES = {
    Standing.LEADING: "green",
    Standing.SHARED: "cyan",
    Standing.ALONE: "yellow",
    Standing.DROPPED: "dim",
    Standing.ERROR: "red",
}


def consistency_document(result: Consistency) -> Document:
    fields = {
        "runs": [
            {
                "name": run.name,
                "history": [step.output for step in run.steps],
                "steps": list(map(_step_fields, run.steps)),
            }
            for run in result.runs
        ],
        "kinds": result.kinds,
        "clusters": [
            {
                "members": [run.name for run in cluster.members],
                "result": cluster.result.output,
                "kind": cluster.result.kind,
            }
            for cluster in result.clusters
        ],
        "agreement": result.agreement,
        "at_least_wrong": result.at_least_wrong,
        "histogram": [{"low": bar.low, "high": bar.high, "count": bar.count} for bar in result.histogram],
        "caveat": CAVEAT,
    }
    return document(result.isolation, fields)


def _step_fields(step: Step) -> dict[str, Any]:
    error = failure_text(step.outcome, None) if step.outcome.failure else None
    return {"path": step.script.path, "kind": step.kind, "cluster": step.cluster, "error": error}


def show_consistency(result: Consistency, out: Console) -> None:
    sections: list[list[RenderableType]] = [
        [text(headline(result), "bold")],
        [_history(result, out.width)],
        [_clusters(result, out.width)],
        [_histogram(result)] if result.histogram else [],
        list(_notes(result)),
        [text(verdict(result), "bold"), text(CAVEAT)],
    ]
    for position, section in enumerate(filter(None, sections)):
        if position:
            out.print()
        out.print(*section, sep="\n")


def _cell(result: Consistency, step: Step, limit: int, lettered: bool = True) -> Text:
    """The letter says what the colour says, and tells apart images that have one shape."""
    if step.outcome.failure:
        return Text(shorten(safe(step.outcome.failure.names[0]), limit), _STYLES[standing(result, step)])
    letter = f" [{result.clusters[step.cluster].label}]" if lettered and step.cluster is not None else ""
    shown = shorten(safe(step.outcome.text(limit)), max(limit - len(letter), 2))
    return Text(shown + letter, _STYLES[standing(result, step)])


def _history(result: Consistency, width: int) -> Table:
    runs = result.runs[:_MOST_RUNS]
    names = [shorten(safe(run.name), _LONGEST_NAME) for run in runs]
    room = width - max(len("Run"), *map(len, names))
    longest = max(len(run.steps) for run in runs)
    wanted = [
        max(len(_cell(result, run.steps[-back], _LONGEST_CELL)) for run in runs if back <= len(run.steps))
        for back in range(1, longest + 1)
    ]
    widths = _fitted([max(cell, len(step_heading(back))) for back, cell in enumerate(wanted)], room)
    table = new_table()
    table.add_column("Run", no_wrap=True)
    for back in reversed(range(len(widths))):
        table.add_column(step_heading(back), justify="right", no_wrap=True)
    for name, run in zip(names, runs, strict=True):
        cells = [_cell(result, step, limit) for step, limit in zip(run.steps[::-1], widths, strict=False)]
        table.add_row(Text(name), *[""] * (len(widths) - len(cells)), *reversed(cells))
    hidden = [counted(len(result.runs) - len(runs), "more run")] if len(result.runs) > len(runs) else []
    if longest > len(widths):
        hidden.append("earlier steps")
    if hidden:
        table.caption, table.caption_justify = f"--json has {' and '.join(hidden)}.", "left"
    return table


def _fitted(wanted: list[int], room: int) -> list[int]:
    """Narrows the widest columns, and then drops the earliest steps, which come last here."""
    for count in range(min(len(wanted), room), 0, -1):
        for cap in range(_LONGEST_CELL, _NARROWEST_CELL - 1, -1):
            widths = [min(cell, cap) for cell in wanted[:count]]
            if sum(widths) + 2 * count <= room:
                return widths
    return [_NARROWEST_CELL]


def _clusters(result: Consistency, width: int) -> Table:
    shown = result.clusters[:_MOST_CLUSTERS]
    cells = [_cell(result, cluster.result, _LONGEST_CELL, lettered=False) for cluster in shown]
    room = max(width - max(len("Result"), *map(len, cells)) - 17, _NARROWEST_CELL)
    table = new_table()
    table.add_column("Cluster")
    table.add_column("Size", justify="right")
    table.add_column("Result", no_wrap=True)
    table.add_column("Runs", no_wrap=True)
    for cluster, cell in zip(shown, cells, strict=True):
        names = safe(", ".join(run.name for run in cluster.members[:room]))
        table.add_row(cluster.label, f"{cluster.size:,}", cell, Text(shorten(names, room)))
    if rest := len(result.clusters) - len(shown):
        table.caption, table.caption_justify = f"--json has {counted(rest, 'more cluster')}.", "left"
    return table


def _histogram(result: Consistency) -> Table:
    tallest = max(bar.count for bar in result.histogram)
    scale = min(_LONGEST_BAR / tallest, 3)
    table = new_table()
    table.add_column("Number", justify="right")
    table.add_column("Runs")
    for bar in result.histogram:
        blocks = "█" * max(round(bar.count * scale), bool(bar.count))
        table.add_row(text(bar.label), f"{blocks} {bar.count:,}".strip())
    return table


def _notes(result: Consistency) -> Iterator[Text]:
    """The first error of each class among the final results."""
    failed = [cluster.members[0] for cluster in result.clusters if cluster.result.outcome.failure]
    for run in failed[:_MOST_NOTES]:
        script, outcome = run.final.script, run.final.outcome
        assert outcome.failure
        file = Path(script.path).name
        place = file if file == run.name else f"{run.name}/{file}"
        yield Text(safe(f"{place}: {failure_text(outcome)}"))
        if line := source_line(script, outcome.failure.line):
            yield text(f"    {shorten(safe(line), 74)}", "dim")
