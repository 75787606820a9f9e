"""The table of clusters, and the lines under it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from textwrap import fill

from rich.console import Console
from rich.table import Table
from rich.text import Text

from behavsel_cli.behaviour.difference import contrast
from behavsel_cli.behaviour.separating import separating_inputs
from behavsel_cli.features.select.probes import symptoms
from behavsel_cli.features.select.records import Selection
from behavsel_cli.features.select.text import first_trouble, headline, verdict_lines
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.terminal import new_table, paragraph, text
from behavsel_cli.report.text import (
    expectation_text,
    label,
    safe,
    short_label,
    source_line,
)
from behavsel_cli.sandbox.setup import NOT_RUN

_MOST_CLUSTERS, _MOST_FILES, _MOST_NOTES = 12, 3, 6
_LONGEST_LABEL, _NARROWEST_OUTPUT, _NARROWEST_PROBE = 26, 15, 26
_LONGEST_CALL = 600
_MOST_SYMPTOMS, _MOST_LINES, _LONGEST_WORD = 3, 7, 24


def show_clusters(selection: Selection, picking: bool, out: Console) -> None:
    """`select` keeps standard output for its picks, and lists the best cluster first."""
    ordered = selection.best_first if picking else selection.clusters
    shown = ordered[:_MOST_CLUSTERS]
    lines = [text(headline(selection), "bold"), Text(), *_table(selection, shown, picking, out.width)]
    if rest := ordered[len(shown) :]:
        hidden = counted(sum(cluster.size for cluster in rest), "candidate")
        lines.append(
            text(f"… and {counted(len(rest), 'more cluster')} with {hidden}; --json lists them all.")
        )
    notes = list(
        _probe_notes(selection, shown) if selection.only_checks else _notes(selection, shown, out.width)
    )
    lines += [Text(), *notes, Text()] if notes else [Text()]
    out.print(*lines, *(paragraph(line, out.width) for line in verdict_lines(selection, picking)), sep="\n")


def _table(selection: Selection, shown: list[Cluster], picking: bool, width: int) -> Iterator[Table | Text]:
    files = [_files(selection, cluster, picking) for cluster in shown]
    files_width = max(len("Candidates"), *(len(line) for cell in files for line in cell.plain.split("\n")))
    room = max(width - files_width - 8, _NARROWEST_OUTPUT)
    positions = _columns(selection, shown, room)
    widths = _shared_out(room, [_widths(selection, shown, position) for position in positions])
    named = all(
        len(_heading(selection, position, 60).partition(" ")[0]) <= allowed
        for position, allowed in zip(positions, widths, strict=True)
    )
    table = new_table()
    table.add_column("Size", justify="right")
    table.add_column("Candidates", no_wrap=True)
    for position, allowed in zip(positions, widths, strict=True):
        table.add_column(
            text(_heading(selection, position, 4 * allowed, named)), overflow="fold", width=allowed
        )
    examples = [selection.inputs[position].examples for position in positions]
    if any(examples) and not selection.only_checks:
        wanted = (
            text(expectation_text(found[0], 2 * allowed) if found else "", "green")
            for found, allowed in zip(examples, widths, strict=True)
        )
        table.add_row("", text("expected", "green"), *wanted)
    for cluster, cell in zip(shown, files, strict=True):
        outputs = [
            _output(cluster, position, 2 * allowed)
            for position, allowed in zip(positions, widths, strict=True)
        ]
        table.add_row(str(cluster.size), cell, *outputs)
    yield table
    if len(positions) < len(selection.inputs):
        which = ", those that best tell these clusters apart" if len(shown) > 1 else ""
        total = counted(len(selection.inputs), selection.noun)
        yield text(f"Showing {len(positions)} of {total}{which}.", "dim")


def _columns(selection: Selection, shown: list[Cluster], room: int) -> list[int]:
    """All the inputs if they fit, and otherwise the most telling ones."""

    def fits(positions: list[int]) -> bool:
        needed = (_widths(selection, shown, position)[0] + 2 for position in positions)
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


def _heading(selection: Selection, position: int, limit: int, named: bool = True) -> str:
    """The headline has the entry's name, so a heading can do without one that would be broken."""
    item = selection.inputs[position]
    if lines := list(map(safe, item.call.lines())):
        kept = lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "…"]
        return "\n".join(shorten(line, limit // 2) for line in kept)
    call = item.call_text(selection.entry, limit)
    return shorten(call if named else call.removeprefix(selection.entry or ""), limit)


def _widths(selection: Selection, shown: list[Cluster], position: int) -> tuple[int, int]:
    """The least that reads well, which keeps numbers and the names of errors whole, and the most of use."""
    outputs = [_output(cluster, position, 60).plain for cluster in shown]
    outputs += [expectation_text(example) for example in selection.inputs[position].examples[:1]]
    wanted = max(map(len, [*_heading(selection, position, 60).split("\n"), *outputs]))
    words = (len(word) for output in outputs for word in output.split() if len(word) <= _LONGEST_WORD)
    narrowest = _NARROWEST_PROBE if selection.only_checks else _NARROWEST_OUTPUT
    return min(wanted, max([narrowest, *words])), wanted


def _shared_out(room: int, ranges: list[tuple[int, int]]) -> list[int]:
    widths = [wanted for _, wanted in ranges]
    while sum(widths) + 2 * (len(widths) - 1) > room and max(widths) > 1:
        widest = max(range(len(widths)), key=lambda at: (widths[at] > ranges[at][0], widths[at]))
        widths[widest] -= 1
    return widths


def _files(selection: Selection, cluster: Cluster, picking: bool) -> Text:
    face = selection.face_of(cluster).index if picking else cluster.members[0]
    listed = [face, *(index for index in cluster.members[:_MOST_FILES] if index != face)]
    listed = listed[: _MOST_FILES if cluster.size <= _MOST_FILES else _MOST_FILES - 1]
    lines = [Text(short_label(selection.by_index[index], _LONGEST_LABEL)) for index in listed]
    if picking and listed[0] in selection.selected:
        lines[0] = Text.assemble((lines[0].plain + " *", "bold green"))
    if cluster.size > len(listed):
        lines.append(Text(f"and {cluster.size - len(listed):,} more", "dim"))
    if cluster.missed and cluster.loads:
        verb, noun = ("fails", selection.noun) if selection.only_checks else ("misses", "example")
        lines.append(Text(f"{verb} {counted(len(cluster.missed), noun)}", "yellow"))
    return Text("\n").join(lines)


def _output(cluster: Cluster, position: int, limit: int) -> Text:
    outcome = cluster.outcomes[position]
    if outcome.kind is Kind.UNKNOWN:
        return Text("not run" if outcome is NOT_RUN else "not waited for", "dim")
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
            yield text(f"  … and {counted(len(rest), f'more {selection.noun}')}", "dim")
    if noted:
        yield text(f"Values are set against {label(best)}. `behavsel show INDEX` has the rest.", "dim")


def _hidden_differences(selection: Selection, shown: list[Cluster], width: int) -> Iterator[Text]:
    """For clusters that part from the first only beyond what the table has room for."""
    first, *rest = shown
    for cluster in rest:
        pairs = list(zip(selection.inputs, first.outcomes, cluster.outcomes, strict=True))
        apart = [
            pair
            for pair, *answers in zip(pairs, first.answers, cluster.answers, strict=True)
            if len(set(answers)) > 1
        ]
        if apart and all(len(got.text(_NARROWEST_PROBE + 1)) > _NARROWEST_PROBE for _, _, got in apart):
            case, expected, got = min(apart, key=lambda pair: len(pair[0].call_text(None, _LONGEST_CALL)))
            if where := contrast(case, expected, got, selection.sameness).where:
                call = shorten(case.call_text(selection.entry, _LONGEST_CALL), _LONGEST_CALL)
                names = (label(selection.face_of(it)) for it in (cluster, first))
                yield paragraph(f"{' against '.join(names)}, on {call}: {where}", width)


def _notes(selection: Selection, shown: list[Cluster], width: int) -> Iterator[Text]:
    for trouble in islice(
        filter(None, (first_trouble(selection, cluster) for cluster in shown)), _MOST_NOTES
    ):
        yield paragraph(f"{label(trouble.candidate)}: {trouble.text}", width)
        if line := source_line(trouble.candidate, trouble.line):
            yield text(f"    {shorten(safe(line), 74)}", "dim")
    yield from islice(_hidden_differences(selection, shown, width), _MOST_NOTES)
    unloaded = (
        selection.results.row_of(at)[0] for cluster in shown if not cluster.loads for at in cluster.members
    )
    causes = Counter(shorten(it.failure.message.partition(":")[0], 40) for it in unloaded if it.failure)
    if len(causes) > 1:
        tally = ", ".join(f"{cause} ({count})" for cause, count in causes.most_common(_MOST_NOTES))
        yield paragraph(f"Why candidates do not load: {tally}. `behavsel show INDEX` has each.", width)
