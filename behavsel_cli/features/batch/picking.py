"""Selects for one task of a batch. Local workers and Dask's both run this."""

import os
import sys
from collections import Counter
from dataclasses import replace
from operator import attrgetter
from typing import Any

from behavsel_cli.behaviour.grouping import first_of_each, group_equal
from behavsel_cli.errors import BehavselError, NoInputsError, NoIsolationError, UsageError
from behavsel_cli.features.batch.files import OPTION_FIELDS
from behavsel_cli.features.batch.records import BatchTask, Pick, Plan, Status
from behavsel_cli.features.select.records import Selection
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.tasks.candidates import candidates_from_sources
from behavsel_cli.tasks.task import Task


class Picker:
    """Keeps its fork servers from task to task."""

    def __init__(self, plan: Plan) -> None:
        self.settings = plan.settings
        self._behavsel = plan.open(**vars(plan.settings))

    def close(self) -> None:
        self._behavsel.close()

    def pick(self, item: BatchTask, plan: Plan) -> Pick:
        """Raises only what should stop the whole batch."""
        if item.problem:
            return unrun(item, plan, Status.FAULT if item.our_fault else Status.INVALID, item.problem)
        if not item.samples:
            return unrun(item, plan, Status.NO_SAMPLES, "The task has no samples.")
        with self._behavsel.runner() as runner:
            runner.isolation(FunctionHarness())  # A missing sandbox or interpreter is no one task's problem.
        try:
            result = self._behavsel.select(_bare_task(item, plan), **_options_for(item, plan))
            return _from_selection(item, plan, result.record, result.notices)
        except NoInputsError:
            return unrun(item, plan, Status.NO_INPUTS, "The task has no inputs, and none were generated.")
        except UsageError as error:
            return unrun(item, plan, Status.INVALID, str(error))
        except NoIsolationError:
            raise
        except Exception as error:
            return unrun(item, plan, Status.FAULT, fault_text(error))


def fault_text(error: Exception) -> str:
    if os.environ.get("BEHAVSEL_TRACEBACK"):
        sys.excepthook(type(error), error, error.__traceback__)
    return str(error) if isinstance(error, BehavselError) else f"behavsel itself failed with {error!r}."


def _bare_task(item: BatchTask, plan: Plan) -> Task:
    if isinstance(item.samples, Task):
        return item.samples
    harness = replace(plan.harness, entry=plan.harness.entry or item.fields.get("entry_point"))
    return Task(candidates_from_sources(item.samples, str(item.task_id)), [], harness)


def _options_for(item: BatchTask, plan: Plan) -> dict[str, Any]:
    """The batch's options, with what the task's line says in place of the files that its folder gave."""
    options = vars(plan.options) | dict.fromkeys(("inputs", "examples", "guesses", "reference"))
    for name in (*OPTION_FIELDS, "reference"):
        if name in item.fields and (options[name] is None or options[name] is False):
            options[name] = item.fields[name]
    has_reference = options["reference"] or (isinstance(item.samples, Task) and item.samples.reference)
    return options | {"brief": True, "place": item.place, "ask": plan.options.ask if has_reference else 0}


def _from_selection(item: BatchTask, plan: Plan, selection: Selection, notices: list[str]) -> Pick:
    selected, status = selection.selected, Status.OK
    if not selected:
        closest = (cluster.members for cluster in selection.ranking.rejected)
        selected, status = first_of_each(closest, plan.options.budget), Status.NO_SURVIVOR
        notices = ["No candidate passes the examples and gives a value; these are the closest.", *notices]
    return Pick(
        task_id=item.task_id,
        selected=selected,
        status=status,
        agreement=selection.ranking.agreement,
        clusters=[cluster.members for cluster in selection.clusters],
        message=" ".join(notices),
        programs=len(selection.candidates),
        inputs=len(selection.inputs),
        outcomes=_calls_by_kind(selection),
        isolation=selection.isolation,
        digest=item.digest,
        path=_path(item, selection.by_index[selected[0]]),
        solution=selection.solution(selected[0]),
    )


def _calls_by_kind(selection: Selection) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for row, sharers in selection.results.counted_rows():
        for kind, calls in Counter(map(attrgetter("kind"), row)).items():
            totals[str(kind)] += calls * sharers
    return dict(sorted(totals.items()))


def _path(item: BatchTask, candidate: Candidate) -> str | None:
    return candidate.path if isinstance(item.samples, Task) else None


def unrun(item: BatchTask, plan: Plan, status: Status, message: str) -> Pick:
    """With no behaviour to go by, the picks are the commonest texts that compile."""
    wary = status is Status.FAULT  # Parsing the samples may be what went wrong.
    if wary and not isinstance(item.samples, Task):
        candidates = {index: Candidate(index, "", Program(text)) for index, text in enumerate(item.samples)}
    else:
        candidates = {candidate.index: candidate for candidate in _bare_task(item, plan).candidates}

    def is_hopeless(members: list[int]) -> bool:
        program = candidates[members[0]].program
        return not (program.source.strip() and (wary or program.code))

    alike = group_equal((index, candidate.program.source) for index, candidate in candidates.items())
    selected = first_of_each(sorted(alike, key=is_hopeless), plan.options.budget)
    return Pick(
        task_id=item.task_id,
        selected=selected,
        status=status,
        message=message,
        programs=len(candidates),
        digest=item.digest,
        path=_path(item, candidates[selected[0]]) if selected else None,
        solution=candidates[selected[0]].program.source if selected else "",
    )
