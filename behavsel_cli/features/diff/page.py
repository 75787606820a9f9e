"""The page for `diff`."""

from collections import Counter

from behavsel_cli.features.diff.records import Differences
from behavsel_cli.features.diff.report import (
    UNUSUAL,
    boundary_text,
    expected_lines,
    not_compared_text,
    not_differing,
    verdict_text,
)
from behavsel_cli.report.page import render_page
from behavsel_cli.report.text import frame_lines, outcome_text

_MOST_PROBE_CELLS = 20_000


def differences_page(result: Differences) -> str:
    probed = [finding for finding in result.findings if finding.probes]
    return render_page(
        "diff/page.html",
        command="diff",
        result=result,
        counts=Counter(finding.verdict.value for finding in result.findings),
        boundary=boundary_text(result),
        groups=result.alike(),
        others=[(group, not_compared_text(result, group)) for group in not_differing(result)],
        probed=probed[: max(_MOST_PROBE_CELLS // len(probed[0].probes), 1)] if probed else [],
        verdict_text=verdict_text,
        outcome_text=outcome_text,
        expected_lines=expected_lines,
        unusual_text=UNUSUAL,
        frame_lines=frame_lines,
    )
