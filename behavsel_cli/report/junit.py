"""JUnit XML. A report holds a failure exactly when its command exits with 1."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from behavsel_cli.model.consistency import CAVEAT, Consistency, History
from behavsel_cli.model.differences import Differences, Finding, Verdict
from behavsel_cli.model.programs import Isolation
from behavsel_cli.model.results import Selection
from behavsel_cli.report import consistency_text, selection_text
from behavsel_cli.report.differences import boundary_text, cut_short_text, finding_lines, verdict_text
from behavsel_cli.report.text import label, outcome_text, safe, shortfall_text

Status = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class _Case:
    name: str
    status: Status
    lines: list[str]  # The first is the message.
    file: str = ""


def selection_xml(selection: Selection, min_agreement: float) -> str:
    lines = [*selection_text.verdict_lines(selection, picking=True), selection_text.headline(selection)]
    cases = [
        _Case("selection", "passed" if selection.selected else "failure", lines),
        _agreement_case(selection.ranking.agreement, min_agreement, lines),
    ]
    selectable, selected = set(selection.ranking.selectable), set(selection.selected)
    for cluster in selection.best_first:
        status: Status = "passed" if cluster in selectable else "skipped"
        trouble = selection_text.first_trouble(selection, cluster)
        said = "Selectable." if cluster in selectable else "Not selectable."
        first = f"In the cluster of {label(selection.face_of(cluster))}."
        for index in cluster.members:
            candidate = selection.by_index[index]
            words = ["Selected." if index in selected else said, first, trouble.text if trouble else ""]
            cases.append(_Case(label(candidate), status, [" ".join(words).rstrip()], candidate.path))
    return _xml("select", selection.entry, selection.isolation, cases)


def differences_xml(result: Differences) -> str:
    boundary = boundary_text(result)

    def case(finding: Finding) -> _Case:
        message = verdict_text(finding)
        if finding.contrast:
            message += f" on {finding.contrast.input.call_text(result.entry, 60)}"
        lines = [message, *finding_lines(finding, result.entry), cut_short_text(result, [finding]), boundary]
        status: Status = "passed" if finding.verdict is Verdict.NO_DIFFERENCE_FOUND else "failure"
        return _Case(label(finding.candidate), status, lines, finding.candidate.path)

    return _xml("diff", result.entry, result.isolation, map(case, result.findings))


def consistency_xml(result: Consistency, min_agreement: float, unfinished: str = "") -> str:
    """`unfinished` says why `generate` stopped short, which is an error and not a verdict."""
    leaders = set(result.leader.members if result.leader else ())

    def case(run: History) -> _Case:
        standing = consistency_text.standing(result, run.final)
        message = f"Ended with {standing}: {outcome_text(run.final.outcome)}"
        return _Case(run.name, "passed" if run in leaders else "skipped", [message], run.final.script.path)

    lines = [consistency_text.verdict(result), CAVEAT, consistency_text.headline(result)]
    overall = (
        _Case("generation", "error", unfinished.split("\n"))
        if unfinished
        else _agreement_case(result.agreement, min_agreement, lines)
    )
    return _xml("consistency", None, result.isolation, [overall, *map(case, result.runs)])


def _agreement_case(agreement: float, minimum: float, lines: list[str]) -> _Case:
    shortfall = shortfall_text(agreement, minimum)
    return _Case("agreement", "failure" if shortfall else "passed", [shortfall, *lines])


def _xml(command: str, entry: str | None, isolation: Isolation, cases: Iterable[_Case]) -> str:
    """`safe` spells out every character that XML forbids, which ElementTree would pass through."""
    name = safe(".".join(filter(None, ["behavsel", command, entry])))
    root = ElementTree.Element("testsuites", name="behavsel")
    suite = ElementTree.SubElement(root, "testsuite", name=name)
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="isolation", value=isolation.value)
    counts: Counter[Status] = Counter()
    for case in cases:
        counts[case.status] += 1
        element = ElementTree.SubElement(suite, "testcase", classname=name, name=safe(case.name))
        if case.file:
            element.set("file", safe(case.file))
        lines = [safe(line) for line in case.lines if line]
        if case.status == "passed":
            detail = ElementTree.SubElement(element, "system-out")
        else:
            detail = ElementTree.SubElement(element, case.status, message=lines[0])
        detail.text = "\n".join(lines)
    for total in (root, suite):
        total.attrib.update(
            tests=str(counts.total()), failures=str(counts["failure"]), errors=str(counts["error"])
        )
    suite.set("skipped", str(counts["skipped"]))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
