"""What every kind of report says about the runs of scripts."""

import re
from collections.abc import Iterator
from enum import StrEnum

from behavsel_cli.features.consistency.records import Consistency, ResultKind, Step
from behavsel_cli.model.values import counted

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_TROUBLE = {
    "FileNotFoundError": "A file was not found. A script sees only --data folders, under their own names.",
    "PermissionError": (
        "The sandbox lets a script read its --data folders and write in its own folder. "
        "It has no network and cannot start processes."
    ),
}


class Standing(StrEnum):
    """How a step's result relates to the final results."""

    LEADING = "the commonest final result"
    SHARED = "a final result of several runs"
    ALONE = "the final result of one run"
    DROPPED = "no run's final result"
    ERROR = "an error"


def standing(result: Consistency, step: Step) -> Standing:
    if step.kind is ResultKind.ERROR:
        return Standing.ERROR
    if step.cluster is None:
        return Standing.DROPPED
    cluster = result.clusters[step.cluster]
    if cluster.size == 1 and len(result.runs) > 1:
        return Standing.ALONE
    return Standing.LEADING if cluster is result.leader else Standing.SHARED


def step_heading(back: int) -> str:
    return f"-{back}" if back else "Final"


def script_trouble(result: Consistency) -> Iterator[str]:
    failures = [run.final.outcome.failure for run in result.runs]
    names = {failure.names[0] for failure in failures if failure}
    yield from (advice for name, advice in _TROUBLE.items() if name in names)
    printed = (
        {tuple(_NUMBER.findall(run.final.outcome.printed)) for run in result.leader.members}
        if result.leader
        else set()
    )
    if len(printed) > len({len(numbers) for numbers in printed}):
        yield (
            "Runs that agree on their last result printed other numbers before it. Only the last counts: "
            "to compare several findings, have the scripts print them together, as one dict."
        )


def headline(result: Consistency) -> str:
    scripts = sum(len(run.steps) for run in result.runs)
    steps = f" in {counted(scripts, 'step')}" if scripts > len(result.runs) else ""
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in result.kinds.items() if count)
    return f"{counted(len(result.runs), 'run')}{steps}. Final results: {kinds}."


def verdict(result: Consistency) -> str:
    total, wrong = len(result.runs), result.at_least_wrong
    agreement = f"Agreement {result.agreement:.0%} ({result.leader.size if result.leader else 0} of {total})."
    if not wrong:
        return f"{agreement} No run contradicts another."
    return f"{agreement} At least {wrong:,} of {total:,} must be wrong."
