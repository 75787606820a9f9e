"""What `diff` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from behavsel_cli.features.diff.records import Counterexample, Differences, Finding, Verdict
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.values import Record, counted
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.text import expectation_text, frame_lines, labels, outcome_text, safe, typed_lines

if TYPE_CHECKING:
    from rich.console import Console

_MOST_GROUPS, _MOST_CALLS, _LONGEST_VALUE = 20, 10, 300
UNUSUAL = "Unusual: found only on inputs unlike yours, which the task may rule out."


def differences_document(result: Differences) -> Document:
    def contrast_fields(contrast: Counterexample | None) -> dict[str, Any]:
        failure = contrast.got.failure if contrast else None
        return {
            "input": contrast.calls_text(result.entry) if contrast else None,
            "expected": _expected_text(contrast) if contrast else None,
            "got": contrast.got.text() if contrast else None,
            "where": contrast.where or None if contrast else None,
            "message": failure.message if failure else None,
            "line": failure.line if failure else None,
            "kind": contrast.kind if contrast else None,
        }

    candidates = [
        {
            "index": finding.candidate.index,
            "path": finding.candidate.path,
            "verdict": finding.verdict,
            "compared": finding.compared,
            "note": finding.note or None,
            "unusual": finding.unusual,
            **contrast_fields(finding.contrast),
            "probes": [{**contrast_fields(probe), "differs": probe.differs} for probe in finding.probes],
        }
        for finding in result.findings
    ]
    boundary = {"compared": result.compared, "skipped": result.skipped, "exhaustive": result.exhaustive}
    fields = {"entry": result.entry, "reference": result.reference.path, "candidates": candidates}
    return document(result.isolation, fields | {"boundary": boundary})


def _expected_text(contrast: Counterexample) -> str:
    if contrast.missed and not contrast.input.checks_itself:
        return expectation_text(contrast.missed, None)
    return contrast.expected.text()


def expected_lines(contrast: Counterexample, limit: int) -> list[tuple[str, str]]:
    """Who expected what."""
    if contrast.missed is None:
        return [("reference", outcome_text(contrast.expected, limit))]
    if contrast.input.checks_itself:
        return []
    return [("example", f"expects {expectation_text(contrast.missed, limit)}")]


def boundary_text(result: Differences) -> str:
    probes = result.findings[0].probes
    if probes and len(probes) == result.compared + result.skipped:
        own = f"; {result.skipped} more that the reference fails stand on their own asserts"
        compared = counted(result.compared, probes[0].input.call.noun)
        return f"Compared {compared} with the reference{own if result.skipped else ''}."
    skipped = f"; skipped {result.skipped:,} on which the reference failed or hung" if result.skipped else ""
    beyond = "That is the whole domain." if result.exhaustive else "Other inputs may still differ."
    noun = result.cases[-1].call.noun if result.cases else "input"
    return f"Compared {counted(result.compared, noun)}{skipped}. {beyond}"


def verdict_text(finding: Finding) -> str:
    if finding.verdict is Verdict.INCONCLUSIVE:
        return f"Inconclusive ({finding.note})"
    return "Differs" if finding.verdict is Verdict.DIFFERS else "No difference found"


def not_differing(result: Differences) -> list[list[Finding]]:
    """The other candidates, grouped by what is said of them."""
    groups: dict[str, list[Finding]] = {}
    for finding in result.findings:
        if not finding.contrast:
            groups.setdefault(verdict_text(finding), []).append(finding)
    return list(groups.values())


def not_compared_text(result: Differences, group: list[Finding]) -> str:
    fewest = min(finding.compared for finding in group)
    if group[0].verdict is Verdict.NO_DIFFERENCE_FOUND and fewest < result.compared:
        return f"Some inputs or results were too large: as few as {fewest:,} were compared."
    return ""


def show_differences(result: Differences, out: "Console") -> None:
    from behavsel_cli.report.terminal import paragraph, text

    groups = result.alike()
    for group in groups[:_MOST_GROUPS]:
        out.print(paragraph(f"Differs: {labels([it.candidate for it in group])}", out.width, "bold red"))
        for line in finding_lines(group[0], result.entry):
            out.print(text(f"  {line}"), soft_wrap=True)
        out.print()
    if rest := groups[_MOST_GROUPS:]:
        out.print(
            text(f"… and {counted(sum(map(len, rest)), 'more candidate')} that differ; --json lists all.")
        )
    for group in not_differing(result):
        style = "green" if group[0].verdict is Verdict.NO_DIFFERENCE_FOUND else "yellow"
        out.print(
            paragraph(f"{verdict_text(group[0])}: {labels([it.candidate for it in group])}", out.width, style)
        )
        if note := not_compared_text(result, group):
            out.print(text(f"  {note}"))
    if any(finding.probes for finding in result.findings):
        out.print()
        _show_probe_values(result, out)
        for probe in result.findings[0].probes:
            if _does_not_apply(probe):
                why = f"The reference fails {probe.input.identity}: {outcome_text(probe.expected, 100)}"
                out.print(text(safe(why), "dim"), soft_wrap=True)
    out.print(paragraph(boundary_text(result), out.width))


def finding_lines(finding: Finding, entry: str | None) -> Iterator[str]:
    for contrast in [probe for probe in finding.probes if probe.differs] or filter(None, [finding.contrast]):
        yield from map(safe, _contrast_lines(contrast, finding.candidate, entry))
        if contrast.got.kind is Kind.LOAD:
            break
    if finding.unusual:
        yield UNUSUAL


def _says_something(probe: Counterexample) -> bool:
    """A test that all pass needs no column."""
    values = [it.value.name if type(it.value) is Record else it.value for it in (probe.expected, probe.got)]
    return probe.differs or bool(probe.expected.failure) or values not in ([None] * 2, ["passed"] * 2)


def _does_not_apply(probe: Counterexample) -> bool:
    return probe.expected.failure is not None and not probe.expected.failure.deliberate


def _contrast_lines(contrast: Counterexample, candidate: Candidate, entry: str | None) -> Iterator[str]:
    if len(contrast.earlier) > _MOST_CALLS:
        yield f"After {len(contrast.earlier) - _MOST_CALLS:,} calls that --json lists:"
    for case in (*contrast.earlier[-_MOST_CALLS:], contrast.input):
        yield from typed_lines(case) or [case.call_text(entry, _LONGEST_VALUE)]
    yield from (f"  {source}: {text}" for source, text in expected_lines(contrast, _LONGEST_VALUE))
    yield f"  candidate: {outcome_text(contrast.got, _LONGEST_VALUE)}"
    if contrast.where:
        yield f"  {contrast.where}"
    yield from (f"    {line}" for line in frame_lines(candidate, contrast.got)[-3:])


def _show_probe_values(result: Differences, out: "Console") -> None:
    """Every candidate's value on every probe, in tables that fit the width."""
    from behavsel_cli.report.terminal import new_table, text

    findings = result.findings[: 2 * _MOST_GROUPS]
    probes = findings[0].probes
    per_table = max(1, (out.width - 24) // 26)
    telling = [at for at in range(len(probes)) if any(_says_something(it.probes[at]) for it in findings)]
    for start in range(0, len(telling), per_table):
        shown = telling[start : start + per_table]
        table = new_table()
        table.add_column("Candidate", overflow="fold", max_width=24)
        for at in shown:
            table.add_column(text(probes[at].input.identity.removeprefix("probe_")), overflow="fold")
        wanted = [probes[at] for at in shown]
        values = ("does not apply" if _does_not_apply(it) else it.expected.text(30) for it in wanted)
        table.add_row("reference", *(text(safe(value), "bold") for value in values))
        for finding in findings:
            cells = [finding.probes[at] for at in shown]
            marked = (
                text(f"{safe(it.got.text(30))} !", "red") if it.differs else text(safe(it.got.text(30)))
                for it in cells
            )
            table.add_row(text(labels([finding.candidate])), *marked)
        out.print(table, "")
    if telling and (rest := result.findings[len(findings) :]):
        out.print(text(f"… and {counted(len(rest), 'more candidate')}; --json has their values."))
