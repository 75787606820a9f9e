"""Selects for one task of a batch. Local workers and Dask's both run this."""

import os
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from operator import attrgetter
from typing import Any

from behavsel_cli.behaviour.grouping import first_of_each, group_equal
from behavsel_cli.errors import BehavselError, NoInputsError, NoIsolationError, UsageError
from behavsel_cli.load.asserts import Asserts, asserts_from_lines, called_names
from behavsel_cli.load.candidates import candidates_from_sources
from behavsel_cli.load.inputs import InputsFile, inputs_from_items
from behavsel_cli.model.batch import BatchTask, Pick, Plan, Status
from behavsel_cli.model.programs import CallKind, Candidate, Program, RunSettings
from behavsel_cli.model.results import Selection
from behavsel_cli.model.tasks import GENERATED_BY_DEFAULT, Strategy, Task
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.selecting import select
from behavsel_cli.workflows.tasks import assemble_task

_CLAIMS = ("inputs", "examples", "guesses")


class Picker:
    """Keeps its fork servers from task to task. One thread uses it at a time."""

    def __init__(self, settings: RunSettings) -> None:
        self.settings = settings
        self._open = ExitStack()
        self._runner: Runner | None = None

    def close(self) -> None:
        self._runner = None
        self._open.close()

    def _ready_runner(self) -> Runner:
        if self._runner is None:
            runner = self._open.enter_context(Runner(self.settings))
            _ = runner.isolation  # A missing sandbox or interpreter is no one task's problem.
            self._runner = runner
        return self._runner

    def pick(self, item: BatchTask, plan: Plan) -> Pick:
        """Raises only what should stop the whole batch."""
        if item.problem:
            return unrun(item, plan, Status.FAULT if item.our_fault else Status.INVALID, item.problem)
        if not item.samples:
            return unrun(item, plan, Status.NO_SAMPLES, "The task has no samples.")
        runner = self._ready_runner()
        try:
            task = _assembled(item, plan)
            selection = select(task, _strategy_for(task, plan.strategy), runner, details=False)
            return _from_selection(item, plan, selection, task.notices)
        except NoInputsError:
            return unrun(item, plan, Status.NO_INPUTS, "The task has no inputs, and none were generated.")
        except UsageError as error:
            return unrun(item, plan, Status.INVALID, str(error))
        except NoIsolationError:
            raise
        except Exception as error:
            self.close()  # Its servers may be in the middle of a reply.
            return unrun(item, plan, Status.FAULT, fault_text(error))


def fault_text(error: Exception) -> str:
    if os.environ.get("BEHAVSEL_TRACEBACK"):
        sys.excepthook(type(error), error, error.__traceback__)
    return str(error) if isinstance(error, BehavselError) else f"behavsel itself failed with {error!r}."


def _bare_task(item: BatchTask, plan: Plan) -> Task:
    if isinstance(item.samples, Task):
        return item.samples
    return Task(candidates_from_sources(item.samples, str(item.task_id)), [], plan.harness)


def _assembled(item: BatchTask, plan: Plan) -> Task:
    """Adds what the task's line says to what its folder gave."""
    task, fields = _bare_task(item, plan), item.fields
    if not plan.strategy.ask:
        task = replace(task, reference=None)
    elif task.reference is None and fields.get("reference"):
        task = replace(task, reference=candidates_from_sources([fields["reference"]], "reference")[0])
    claimed = any(fields.get(key, []) != [] for key in _CLAIMS)
    if task.harness.kind is CallKind.PROBE or (isinstance(item.samples, Task) and not claimed):
        return task
    listed = inputs_from_items(fields.get("inputs", []), item.place, task.harness.kind is CallKind.STDIN)
    entry, asserts = fields.get("entry_point"), fields.get("examples") or fields.get("guesses")
    called = listed.called if entry else listed.called | called_names(_joined(asserts))

    def read(entry: str, trusted: bool) -> Asserts:
        return asserts_from_lines(
            fields.get("examples" if trusted else "guesses", []), item.place, entry, trusted
        )

    given = InputsFile(entry, task.inputs + listed.inputs, called)
    whole = assemble_task(task, given, read)
    if whole.harness.kind is CallKind.STDIN and asserts:
        raise UsageError(
            f"{item.place}: asserts call a function. For whole programs, give `expect` in 'inputs'"
        )
    return whole


def _joined(asserts: Any) -> str:
    return "\n".join(map(str, asserts)) if isinstance(asserts, list) else ""


def _strategy_for(task: Task, strategy: Strategy) -> Strategy:
    if strategy.extra is None and not task.inputs and task.harness.kind is CallKind.FUNCTION:
        strategy = replace(strategy, extra=GENERATED_BY_DEFAULT)
    return strategy if task.reference else replace(strategy, ask=0)  # There is nobody else to ask.


def _from_selection(item: BatchTask, plan: Plan, selection: Selection, notices: list[str]) -> Pick:
    selected, status = selection.selected, Status.OK
    if not selected:
        closest = (cluster.members for cluster in selection.ranking.rejected)
        selected, status = first_of_each(closest, plan.strategy.budget), Status.NO_SURVIVOR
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
        solution=selection.by_index[selected[0]].program.source,
    )


def _calls_by_kind(selection: Selection) -> dict[str, int]:
    rows = {id(row): row for row in selection.rows.values()}
    totals: Counter[str] = Counter()
    for key, sharers in Counter(map(id, selection.rows.values())).items():
        for kind, calls in Counter(map(attrgetter("kind"), rows[key])).items():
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
    selected = first_of_each(sorted(alike, key=is_hopeless), plan.strategy.budget)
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
