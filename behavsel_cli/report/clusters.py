"""The table of clusters, and the lines under it."""

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from behavsel_cli.behaviour.separating import separating_inputs
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.results import Cluster, Selection
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.terminal import console, new_table, text
from behavsel_cli.report.text import expectation_text, failure_text, label, labels, safe, source_line

_MOST_CLUSTERS, _MOST_FILES, _MOST_NOTES = 12, 3, 6
_LONGEST_LABEL, _NARROWEST_OUTPUT = 26, 15


def show_clusters(selection: Selection, picking: bool) -> None:
    """`select` keeps standard output for its picks, and lists the best cluster first."""
    out = console(stderr=picking)
    ordered = selection.best_first if picking else selection.clusters
    shown = ordered[:_MOST_CLUSTERS]
    lines = [text(headline(selection), "bold"), Text(), *_table(selection, shown, picking, out.width)]
    if rest := ordered[len(shown) :]:
        hidden = counted(sum(cluster.size for cluster in rest), "candidate")
        lines.append(
            text(f"… and {counted(len(rest), 'more cluster')} with {hidden}; --json lists them all.")
        )
    notes = list(_notes(selection, shown))
    lines += [Text(), *notes, Text()] if notes else [Text()]
    out.print(*lines, *map(text, verdict_lines(selection, picking)), sep="\n")


def headline(selection: Selection) -> str:
    generated = sum(item.generated for item in selection.inputs)
    probing = selection.inputs[0].probe is not None
    inputs = counted(len(selection.inputs), "probe" if probing else "input")
    inputs += f" ({generated} generated)" if generated else ""
    subject = f"{selection.entry}: " if selection.entry else ""
    clusters = counted(len(selection.clusters), "cluster")
    return f"{subject}{counted(len(selection.candidates), 'candidate')}, {inputs}, {clusters}"


def verdict_lines(selection: Selection, picking: bool) -> Iterator[str]:
    def named(indices: list[int]) -> str:
        return labels([selection.by_index[index] for index in indices])

    ranking = selection.ranking
    if selection.unstable:
        yield f"Disagreed with themselves under other seeds: {named(selection.unstable)}."
    if picking and selection.selected:
        yield f"First pick: {named(selection.selected[:1])}, because {ranking.reason}."
    elif picking:
        passing = any(cluster.passes_examples for cluster in selection.clusters)
        loading = any(cluster.loads for cluster in selection.clusters)
        cause = "gives a value" if passing else "passes the examples" if loading else "loads"
        closest = named([cluster.members[0] for cluster in ranking.rejected[:3]])
        yield f"Nothing to select: no candidate {cause}. Closest: {closest}."
    total = len(selection.candidates)
    yield f"Agreement {ranking.agreement:.0%} ({round(ranking.agreement * total)} of {total})."


def _table(selection: Selection, shown: list[Cluster], picking: bool, width: int) -> Iterator[Table | Text]:
    files = [_files(selection, cluster, picking) for cluster in shown]
    files_width = max(len("Candidates"), *(len(line) for cell in files for line in cell.plain.split("\n")))
    room = max(width - files_width - 7, _NARROWEST_OUTPUT)
    positions = _columns(selection, shown, room)
    widths = _shared_out(room, [_wanted_width(selection, shown, position) for position in positions])
    table = new_table()
    table.add_column("Size", justify="right")
    table.add_column("Candidates", no_wrap=True)
    for position, allowed in zip(positions, widths, strict=True):
        call = shorten(selection.inputs[position].call_text(selection.entry, 4 * allowed), 4 * allowed)
        table.add_column(text(call), overflow="fold", width=allowed)
    for cluster, cell in zip(shown, files, strict=True):
        outputs = [
            _output(cluster, position, 2 * allowed)
            for position, allowed in zip(positions, widths, strict=True)
        ]
        table.add_row(str(cluster.size), cell, *outputs)
    yield table
    if len(positions) < len(selection.inputs):
        which = ", those that best tell these clusters apart" if len(shown) > 1 else ""
        yield text(f"Showing {len(positions)} of {counted(len(selection.inputs), 'input')}{which}.", "dim")


def _columns(selection: Selection, shown: list[Cluster], room: int) -> list[int]:
    """All the inputs if they fit, and otherwise the most telling ones."""

    def fits(positions: list[int]) -> bool:
        needed = (
            min(_wanted_width(selection, shown, position), _NARROWEST_OUTPUT) + 2 for position in positions
        )
        return len(positions) <= room // 3 and sum(needed) <= room + 2

    everything = list(range(len(selection.inputs)))
    if fits(everything):
        return everything
    telling = separating_inputs(shown, selection.inputs, most=6)
    telling += [position for position in everything[:6] if position not in telling][
        : max(0, 3 - len(telling))
    ]
    while len(telling) > 1 and not fits(telling):
        telling.pop()
    return sorted(telling)


def _wanted_width(selection: Selection, shown: list[Cluster], position: int) -> int:
    heading = selection.inputs[position].call_text(selection.entry, 60)
    return max(len(heading), *(len(_output(cluster, position, 60)) for cluster in shown))


def _shared_out(room: int, wanted: list[int]) -> list[int]:
    widths = list(wanted)
    while sum(widths) + 2 * (len(widths) - 1) > room and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1
    return widths


def _files(selection: Selection, cluster: Cluster, picking: bool) -> Text:
    listed = cluster.members[: _MOST_FILES if cluster.size <= _MOST_FILES else _MOST_FILES - 1]
    lines = [Text(shorten(safe(label(selection.by_index[index])), _LONGEST_LABEL)) for index in listed]
    if picking and listed[0] in selection.selected:
        lines[0] = Text.assemble((lines[0].plain + " *", "bold green"))
    if cluster.size > len(listed):
        lines.append(Text(f"and {cluster.size - len(listed):,} more", "dim"))
    if cluster.missed and cluster.loads:
        lines.append(Text(f"misses {counted(len(cluster.missed), 'example')}", "yellow"))
    return Text("\n").join(lines)


def _output(cluster: Cluster, position: int, limit: int) -> Text:
    outcome = cluster.outcomes[position]
    style = "red" if outcome.failure else "yellow" if position in cluster.missed else ""
    return Text(safe(outcome.text(limit)), style)


def _notes(selection: Selection, shown: list[Cluster]) -> Iterator[Text]:
    """Each cluster's first missed example or error."""
    troubled = [(cluster, position) for cluster in shown if (position := _first_trouble(cluster)) is not None]
    for cluster, position in troubled[:_MOST_NOTES]:
        candidate, outcome = selection.by_index[cluster.members[0]], cluster.outcomes[position]
        item = selection.inputs[position]
        call = shorten(item.call_text(selection.entry, 60), 60)
        if outcome.failure:
            yield text(
                f"{label(candidate)}: {f'{call}: ' if cluster.loads else ''}{safe(failure_text(outcome))}"
            )
            if line := source_line(candidate, outcome.failure.line):
                yield text(f"    {shorten(safe(line), 74)}", "dim")
        else:
            expected = " and ".join(map(expectation_text, item.examples))
            yield text(f"{label(candidate)}: {call} gave {safe(outcome.text(60))}, expected {expected}")


def _first_trouble(cluster: Cluster) -> int | None:
    failed = (
        at for at, outcome in enumerate(cluster.outcomes) if outcome.kind not in (Kind.VALUE, Kind.UNKNOWN)
    )
    return cluster.missed[0] if cluster.missed else next(failed, None)
