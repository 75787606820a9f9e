"""Lets a function be judged even though the lines after it fail, hang or exit."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from behavsel_cli.child.protocol import LOAD_ONLY
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Failure, Kind, Outcome
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.values import counted
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import FULL, GLANCE, Patience
from behavsel_cli.source.demos import may_have_demo, without_demo
from behavsel_cli.source.state import carries_state
from behavsel_cli.tasks.entry import UnfitCandidatesError
from behavsel_cli.tasks.lending import named, with_imports
from behavsel_cli.tasks.task import Task

_BRIEFLY = Patience(GLANCE)


def without_failing_demos(task: Task, runner: Runner) -> Task:
    """A program is changed only if it fails or is slow to load, and loads once its demo is left out."""
    if task.harness.prints_result:
        return task
    distinct = dict.fromkeys(task.programs)
    broken = [it for it in distinct if it.code is None and not it.unreadable]
    suspects = [it for it in distinct if it.code and may_have_demo(it.standalone)]
    troubles = _troubles([*broken, *suspects], task, runner, _BRIEFLY)
    owners = {it.program: it for it in task.candidates if it.program in troubles}
    trims = {program: trim for program, owner in owners.items() if (trim := _trimmed(owner, task))}
    # A slow demo is waited for only if it could leave something behind. Otherwise it changes no result.
    slow = [it for it in trims if troubles[it].kind is Kind.UNKNOWN and carries_state(trims[it]["program"])]
    for program in set(slow).difference(_failing(slow, task, runner)):
        del trims[program]
    hopeless = _failing([trim["program"] for trim in trims.values()], task, runner)
    mended = {program: trim for program, trim in trims.items() if trim["program"] not in hopeless}
    if not mended:
        return task
    candidates = [replace(it, **mended.get(it.program, {})) for it in task.candidates]
    changed = [it for it in candidates if it.left_out]
    notice = (
        f"Left out the lines that kept {counted(len(changed), 'candidate')} from loading at once, "
        f"and that no function needs: {named(changed)}."
    )
    return replace(task, candidates=candidates, notices=[*task.notices, notice])


def _trimmed(candidate: Candidate, task: Task) -> dict[str, Any]:
    """The candidate's fields that change, if it has a demo."""
    program, left_out = without_demo(candidate.program, task.harness.entry)
    program, lent = with_imports(program, task.harness.prelude)  # It may only now compile.
    return {"program": program, "left_out": left_out, "lent": candidate.lent or lent} if left_out else {}


def check_loading(task: Task, runner: Runner) -> None:
    """Where nothing could be run, this may be the cause to name."""
    failures = _failing(task.programs, task, runner)
    if failures and len(failures) == len(set(task.programs)) and not task.harness.prints_result:
        first = task.candidates[0]
        failure = failures[first.program]
        place = f"{first.path}:{failure.line}" if failure.line else first.path
        raise UnfitCandidatesError(f"No candidate loads. The first is {place}: {failure.message}")


def _failing(programs: Iterable[Program], task: Task, runner: Runner) -> dict[Program, Failure]:
    """Those that don't load."""
    return {
        program: it.failure for program, it in _troubles(programs, task, runner, FULL).items() if it.failure
    }


def _troubles(
    programs: Iterable[Program], task: Task, runner: Runner, patience: Patience
) -> dict[Program, Outcome]:
    """Of those that don't load, or were not waited for."""
    given = task.harness
    if isinstance(given, FunctionHarness):
        harness = replace(given, entry=LOAD_ONLY)
    else:
        harness = FunctionHarness(
            entry=LOAD_ONLY, prelude=given.prelude, helpers=given.helpers, data=given.data
        )
    probes = list(dict.fromkeys(programs))
    rows = harness.run(runner, probes, [Case(Arguments())], patience=patience) if probes else []
    outcomes = {program: outcome for program, [outcome] in zip(probes, rows, strict=True)}
    return {program: it for program, it in outcomes.items() if it.kind in (Kind.LOAD, Kind.UNKNOWN)}
