"""The table of clusters, and the lines under it."""

from collections.abc import Iterator
from itertools import islice
from textwrap import fill

from rich.table import Table
from rich.text import Text

from behavsel_cli.behaviour.separating import separating_inputs
from behavsel_cli.model.results import Cluster, Selection
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.probes import symptoms
from behavsel_cli.report.selection_text import first_trouble, headline, verdict_lines
from behavsel_cli.report.terminal import console, new_table, text
from behavsel_cli.report.text import label, safe, source_line

_MOST_CLUSTERS, _MOST_FILES, _MOST_NOTES = 12, 3, 6
_LONGEST_LABEL, _NARROWEST_OUTPUT, _NARROWEST_PROBE = 26, 15, 26
_MOST_SYMPTOMS = 3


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
    notes = list((_probe_notes if selection.probing else _notes)(selection, shown))
    lines += [Text(), *notes, Text()] if notes else [Text()]
    out.print(*lines, *map(text, verdict_lines(selection, picking)), sep="\n")


def _table(selection: Selection, shown: list[Cluster], picking: bool, width: int) -> Iterator[Table | Text]:
    files = [_files(selection, cluster, picking) for cluster in shown]
    files_width = max(len("Candidates"), *(len(line) for cell in files for line in cell.plain.split("\n")))
    room = max(width - files_width - 8, _NARROWEST_OUTPUT)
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
        total = counted(len(selection.inputs), "probe" if selection.probing else "input")
        yield text(f"Showing {len(positions)} of {total}{which}.", "dim")


def _columns(selection: Selection, shown: list[Cluster], room: int) -> list[int]:
    """All the inputs if they fit, and otherwise the most telling ones."""
    narrowest = _NARROWEST_PROBE if selection.probing else _NARROWEST_OUTPUT

    def fits(positions: list[int]) -> bool:
        needed = (min(_wanted_width(selection, shown, position), narrowest) + 2 for position in positions)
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
    face = selection.face_of(cluster).index if picking else cluster.members[0]
    listed = [face, *(index for index in cluster.members[:_MOST_FILES] if index != face)]
    listed = listed[: _MOST_FILES if cluster.size <= _MOST_FILES else _MOST_FILES - 1]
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


def _probe_notes(selection: Selection, shown: list[Cluster]) -> Iterator[Text]:
    """Few probes fit the table, and arrays that differ read alike there."""
    best = selection.by_index[selection.best_first[0].members[0]]
    noted = [(cluster, found) for cluster in shown if (found := list(symptoms(selection, cluster)))]
    for cluster, found in noted:
        yield text(safe(label(selection.by_index[cluster.members[0]])), "bold")
        for symptom, line in found[:_MOST_SYMPTOMS]:
            yield text(fill(safe(symptom), 80, initial_indent="  ", subsequent_indent="    "))
            if line:
                yield text(f"    {shorten(safe(line), 74)}", "dim")
        if rest := found[_MOST_SYMPTOMS:]:
            yield text(f"  … and {counted(len(rest), 'more probe')}", "dim")
    if noted:
        yield text(f"Values are set against {label(best)}. `behavsel show INDEX` has the rest.", "dim")


def _notes(selection: Selection, shown: list[Cluster]) -> Iterator[Text]:
    for trouble in islice(
        filter(None, (first_trouble(selection, cluster) for cluster in shown)), _MOST_NOTES
    ):
        yield text(f"{label(trouble.candidate)}: {safe(trouble.text)}")
        if line := source_line(trouble.candidate, trouble.line):
            yield text(f"    {shorten(safe(line), 74)}", "dim")
