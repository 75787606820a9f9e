"""The JUnit report of `select`."""

from behavsel_cli.features.select.records import Selection
from behavsel_cli.features.select.text import first_trouble, headline, verdict_lines
from behavsel_cli.report.junit import Check, Status, agreement_check, junit_xml
from behavsel_cli.report.text import label


def selection_xml(selection: Selection, min_agreement: float) -> str:
    lines = [*verdict_lines(selection, picking=True), headline(selection)]
    cases = [
        Check("selection", "passed" if selection.selected else "failure", lines),
        agreement_check(selection.ranking.agreement, min_agreement, lines),
    ]
    selectable, selected = set(selection.ranking.selectable), set(selection.selected)
    for cluster in selection.best_first:
        status: Status = "passed" if cluster in selectable else "skipped"
        trouble = first_trouble(selection, cluster)
        said = "Selectable." if cluster in selectable else "Not selectable."
        first = f"In the cluster of {label(selection.face_of(cluster))}."
        for index in cluster.members:
            candidate = selection.by_index[index]
            words = ["Selected." if index in selected else said, first, trouble.text if trouble else ""]
            cases.append(Check(label(candidate), status, [" ".join(words).rstrip()], candidate.path))
    return junit_xml("select", selection.entry, selection.isolation, cases)
