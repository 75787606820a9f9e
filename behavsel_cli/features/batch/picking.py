"""Selects for each task of a batch."""

from collections import Counter
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, ClassVar

from behavsel_cli.behaviour.grouping import first_of_each, group_equal
from behavsel_cli.behaviour.ranking import are_far_off
from behavsel_cli.errors import NoInputsError
from behavsel_cli.features.many.records import FinishedTask, Line, PendingTask, Plan, Status, TaskId
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.programs import Candidate, Isolation, Program
from behavsel_cli.report.packages import missing_packages
from behavsel_cli.tasks.defaults import with_defaults
from behavsel_cli.tasks.task import Task

# With the entry and the prompt, all that is kept, so hidden tests and solutions can't reach a pick.
OPTION_FIELDS = (
    *("inputs", "examples", "guesses", "tests", "statement", "reference", "generator", "validator"),
    *("checker", "prelude", "stdin", "extra", "same", "rtol", "atol", "unordered"),
)


@dataclass(frozen=True, kw_only=True)
class Pick:
    """One task's result: a line of the output, in this order."""

    task_id: TaskId
    selected: list[int]
    status: Status
    agreement: float = 0.0
    clusters: list[list[int]] = field(default_factory=list)
    passed_examples: list[int] = field(default_factory=list)
    message: str = ""
    programs: int
    inputs: int = 0
    examples: int = 0
    outcomes: dict[str, int] = field(default_factory=dict)  # Calls, by kind.
    missing_packages: dict[str, int] = field(default_factory=dict)
    isolation: Isolation | None = None
    digest: str
    path: str | None = None  # The first pick's file, if it has one.
    solution: str

    def finished(self) -> FinishedTask:
        return FinishedTask(self.task_id, self.status, [vars(self)], self.message)


@dataclass(frozen=True)
class BatchPlan(Plan[SelectOptions]):
    command = "batch"
    second_key = "selected"
    required: ClassVar[Mapping[str, Any]] = {
        "selected": list,
        "agreement": int | float,
        "programs": int,
        "outcomes": dict,
        "isolation": str | None,
    }

    statements: bool = True

    def kept(self, row: Mapping[str, Any]) -> dict[str, Any]:
        fields = {
            name: row[name]
            for name in ("entry_point", "prompt", "starter_code", *OPTION_FIELDS)
            if name in row
        }
        if not self.options.ask:
            fields.pop("reference", None)
        if "base_input" in row or "plus_input" in row:
            fields.pop("atol", None)  # It belongs to those hidden tests.
        return fields

    def notices(self, field_names: Set[str]) -> Iterator[str]:
        if self.options.ask and "reference" not in field_names:
            yield "No task has a reference, and a batch never prompts, so --ask asks nothing."

    def is_outdated(self, line: Line) -> bool:
        return "passed_examples" not in line

    def run(self, behavsel: Any, item: PendingTask) -> FinishedTask:
        fields = {name: item.fields.get(name) for name in OPTION_FIELDS}
        fields["statement"] = (fields["statement"] or item.fields.get("prompt")) if self.statements else None
        options = with_defaults(self.options, fields)
        task = item.task(options)
        ask = options.ask if options.reference or task.reference else 0
        try:
            result = behavsel.select(task, **vars(replace(options, brief=True, place=item.place, ask=ask)))
        except NoInputsError:
            return self.unrun(item, Status.NO_INPUTS, "The task has no inputs, and none were generated.")
        return self._pick(item, result.record, result.notices).finished()

    def _pick(self, item: PendingTask, selection: Selection, notices: list[str]) -> Pick:
        selected, status = selection.selected, Status.OK
        if not selected:
            selected, status = _closest(selection)[: self.options.budget], Status.NO_SURVIVOR
            notices = ["No candidate passes the examples and gives a value; these are the closest.", *notices]
        passing = (cluster.members for cluster in selection.clusters if cluster.passes_examples)
        return Pick(
            task_id=item.task_id,
            selected=selected,
            status=status,
            agreement=selection.ranking.agreement,
            clusters=[cluster.members for cluster in selection.clusters],
            passed_examples=sorted(index for members in passing for index in members),
            message=" ".join(notices),
            programs=len(selection.candidates),
            inputs=len(selection.inputs),
            examples=sum(bool(case.examples) for case in selection.inputs),
            outcomes=_calls_by_kind(selection),
            missing_packages=missing_packages(selection.results.counted_rows()),
            isolation=selection.isolation,
            digest=item.digest,
            path=_path(item, selection.by_index[selected[0]]),
            solution=selection.solution(selected[0]),
        )

    def unrun(self, item: PendingTask, status: Status, message: str) -> FinishedTask:
        """With no behaviour to go by, the picks are the commonest texts that compile."""
        wary = status is Status.FAULT  # Parsing the samples may be what went wrong.
        if wary and not isinstance(item.samples, Task):
            texts = map("".join, item.samples)
            candidates = {index: Candidate(index, "", Program(text)) for index, text in enumerate(texts)}
        else:
            candidates = {candidate.index: candidate for candidate in item.task(self.options).candidates}

        def is_hopeless(members: list[int]) -> bool:
            program = candidates[members[0]].program
            return not (program.source.strip() and (wary or program.code))

        alike = group_equal((index, candidate.program.source) for index, candidate in candidates.items())
        selected = first_of_each(sorted(alike, key=is_hopeless), self.options.budget)
        return Pick(
            task_id=item.task_id,
            selected=selected,
            status=status,
            message=message,
            programs=len(candidates),
            digest=item.digest,
            path=_path(item, candidates[selected[0]]) if selected else None,
            solution=candidates[selected[0]].program.source if selected else "",
        ).finished()


def _closest(selection: Selection) -> list[int]:
    """One of each cluster, where none passes."""
    order = selection.ranking.rejected
    if are_far_off(order, selection.inputs):
        order = sorted(order, key=lambda it: (not it.gives_value, -it.size))
    return [min(it.members, key=lambda index: (index in selection.flaws.mended, index)) for it in order]


def _calls_by_kind(selection: Selection) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for row, sharers in selection.results.counted_rows():
        for kind, calls in Counter(map(attrgetter("kind"), row)).items():
            totals[str(kind)] += calls * sharers
    return dict(sorted(totals.items()))


def _path(item: PendingTask, candidate: Candidate) -> str | None:
    return candidate.path if isinstance(item.samples, Task) else None
