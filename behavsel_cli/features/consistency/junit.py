"""The JUnit report of `consistency` and `generate`."""

from behavsel_cli.features.consistency import text
from behavsel_cli.features.consistency.records import CAVEAT, Consistency, History
from behavsel_cli.report.junit import Check, agreement_check, junit_xml
from behavsel_cli.report.text import outcome_text


def consistency_xml(result: Consistency, min_agreement: float, unfinished: str = "") -> str:
    """`unfinished` says why `generate` stopped short, which is an error and not a verdict."""
    leaders = set(result.leader.members if result.leader else ())

    def case(run: History) -> Check:
        standing = text.standing(result, run.final)
        message = f"Ended with {standing}: {outcome_text(run.final.outcome)}"
        return Check(run.name, "passed" if run in leaders else "skipped", [message], run.final.script.path)

    lines = [text.verdict(result), CAVEAT, text.headline(result)]
    overall = (
        Check("generation", "error", unfinished.split("\n"))
        if unfinished
        else agreement_check(result.agreement, min_agreement, lines)
    )
    return junit_xml("consistency", None, result.isolation, [overall, *map(case, result.runs)])
