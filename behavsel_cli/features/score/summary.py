"""pass@k, and how good a batch's picks are."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from behavsel_cli.errors import UsageError
from behavsel_cli.features.many.records import Status, TaskId
from behavsel_cli.features.many.running import TaskResults
from behavsel_cli.features.many.summary import ManyResult
from behavsel_cli.features.score.result import SHARED_PROCESS
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.packages import MISSING_MODULE
from behavsel_cli.report.result import Fields

_USUAL_K = (1, 10, 100)
Verdicts = Mapping[int, bool]  # Of a task's samples, by position.


class BatchPick(NamedTuple):
    first: int | None
    passed_examples: list[int] | None
    programs: int | None


class SampleFields(Fields):
    task_id: TaskId
    position: int
    passed: bool | None  # None if the task could not be run.
    tests: int
    tests_passed: int
    failure: str | None
    shared_process: bool
    status: str
    programs: int
    isolation: str | None
    digest: str


def pass_at(k: int, samples: int, passed: int) -> float:
    """The chance that k samples, drawn without replacement, include one that passes. It has no bias."""
    return 1 - math.comb(samples - passed, k) / math.comb(samples, k)


class ScoreSamplesResult(ManyResult):
    """Figures are means over the tasks that were judged. Those on picks are None without `picks`."""

    programs: int
    passed: int
    shared_process: int
    pass_at: dict[str, float]
    picked: float | None
    filtered: float | None
    random: float | None
    best: float | None

    def __init__(
        self, results: TaskResults, sizes: Sequence[int], picks: Mapping[str, BatchPick] | None
    ) -> None:
        judged: dict[str, Verdicts] = {}
        missing, shared, self._isolations = Counter[str](), 0, set()
        for finished in results:
            if finished.status is Status.OK:
                judged[str(finished.task_id)] = {line["position"]: line["passed"] for line in finished.lines}
                for line in finished.lines:
                    missing.update(MISSING_MODULE.findall(line["failure"] or "")[:1])
                    shared += line["shared_process"]
                    self._isolations.add(line["isolation"])
        if judged and (left_out := len(results.names) - len(judged)):
            results.notice(
                f"The figures leave out {counted(left_out, 'task')} that had no samples or could not be run."
            )
        self._figures: Document = {
            "programs": sum(map(len, judged.values())),
            "passed": sum(sum(verdicts.values()) for verdicts in judged.values()),
            "shared_process": shared,
            "pass_at": _pass_rates(list(judged.values()), sizes, results),
            **dict.fromkeys(("picked", "filtered", "random", "best")),
        }
        if picks is not None and judged:
            self._figures |= _pick_rates(judged, picks, results)
        super().__init__(results, missing)

    @cached_property
    def samples(self) -> list[SampleFields]:
        return self.lines(SampleFields)

    def document(self) -> Document:
        return document(min(self._isolations, default=None), self.shared_fields() | self._figures)

    def own_rows(self) -> Iterator[tuple[str, str]]:
        yield "Programs", f"{self.programs:,} ({self.passed:,} passed)"
        for size, rate in self.pass_at.items():
            yield f"pass@{size}", f"{rate:.1%}"
        if self.picked is not None:
            filtered = (
                "" if self.filtered is None else f"; among those that pass the examples {self.filtered:.1%}"
            )
            yield "Picked", f"{self.picked:.1%}"
            yield "Random", f"{self.random:.1%}{filtered}"
            yield "Best", f"{self.best:.1%} of the tasks have a sample that passes"
        if self.shared_process:
            yield "Caution", f"For {counted(self.shared_process, 'program')}, {SHARED_PROCESS}"


def _pass_rates(tasks: list[Verdicts], sizes: Sequence[int], results: TaskResults) -> dict[str, float]:
    fewest = min(map(len, tasks), default=0)
    for size in sizes:
        if 0 < fewest < size:
            results.notice(f"There is no pass@{size}, since a task has only {counted(fewest, 'sample')}.")
    return {
        str(size): fmean(pass_at(size, len(it), sum(it.values())) for it in tasks)
        for size in sizes or _USUAL_K
        if size <= fewest
    }


def _pick_rates(
    judged: dict[str, Verdicts], picks: Mapping[str, BatchPick], results: TaskResults
) -> Document:
    """A task with no pick is a miss."""
    if judged.keys().isdisjoint(picks):
        raise UsageError(f"--picks has none of these tasks, such as {next(iter(judged))}.")
    if absent := len(judged.keys() - picks.keys()):
        results.notice(f"--picks lacks {counted(absent, 'task')}, and each counts as a miss.")
    picked, filtered = [], []
    for name, verdicts in judged.items():
        first, passing, programs = picks.get(name, BatchPick(None, [], None))
        if programs not in (None, len(verdicts)) or not {first, *(passing or ())} <= {None, *verdicts}:
            raise UsageError(f"--picks: the line for {name} was made from other samples.")
        picked.append(first is not None and verdicts[first])
        if passing is not None:
            filtered.append(fmean(verdicts[index] for index in passing or verdicts))
    return {
        "picked": fmean(picked),
        "filtered": fmean(filtered) if len(filtered) == len(picked) else None,
        "random": fmean(fmean(verdicts.values()) for verdicts in judged.values()),
        "best": fmean(any(verdicts.values()) for verdicts in judged.values()),
    }
