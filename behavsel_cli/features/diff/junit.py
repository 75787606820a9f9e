"""The JUnit report of `diff`."""

from behavsel_cli.features.diff.records import Differences, Finding, Verdict
from behavsel_cli.features.diff.report import boundary_text, finding_lines, not_compared_text, verdict_text
from behavsel_cli.report.junit import Check, Status, junit_xml
from behavsel_cli.report.text import label


def differences_xml(result: Differences) -> str:
    boundary = boundary_text(result)

    def case(finding: Finding) -> Check:
        message = verdict_text(finding)
        if finding.contrast:
            message += f" on {finding.contrast.calls_text(result.entry, 60)}"
        lines = [
            message,
            *finding_lines(finding, result.entry),
            not_compared_text(result, [finding]),
            boundary,
        ]
        status: Status = "passed" if finding.verdict is Verdict.NO_DIFFERENCE_FOUND else "failure"
        return Check(label(finding.candidate), status, lines, finding.candidate.path)

    return junit_xml("diff", result.entry, result.isolation, map(case, result.findings))
