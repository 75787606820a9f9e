"""Scores the samples of many tasks."""

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from behavsel_cli.errors import UsageError
from behavsel_cli.features.many.options import Rows
from behavsel_cli.features.many.records import FinishedTask, Line, PendingTask, Plan, Status
from behavsel_cli.features.many.rows import name_of, read_rows
from behavsel_cli.features.many.running import run_tasks
from behavsel_cli.features.score.hidden_tests import FIELDS, HIDDEN_FIELDS
from behavsel_cli.features.score.options import ScoreOptions, ScoreSamplesOptions
from behavsel_cli.features.score.scoring import Scores
from behavsel_cli.features.score.summary import BatchPick, ScoreSamplesResult
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.tasks.defaults import with_defaults
from behavsel_cli.tasks.options import check_number
from behavsel_cli.tasks.task import Observer


@dataclass(frozen=True)
class ScorePlan(Plan[ScoreOptions]):
    command = "score"
    second_key = "position"
    required: ClassVar[Mapping[str, Any]] = {
        "position": int,
        "passed": bool | None,
        "failure": str | None,
        "programs": int,
        "shared_process": bool,
        "isolation": str | None,
    }

    has_picks: bool = field(default=False, repr=False)  # It changes no line, so it is not in their digest.

    def notices(self, field_names: Set[str]) -> Iterator[str]:
        if self.has_picks and field_names.isdisjoint(HIDDEN_FIELDS):
            yield (
                "These tasks have no hidden tests: `batch` reads `tests`, `examples` and `inputs` too. "
                "If it was given these, its picks knew the answers. Hide them under the name `test`."
            )

    def kept(self, row: Mapping[str, Any]) -> dict[str, Any]:
        return {name: row[name] for name in FIELDS if name in row}

    def line_count(self, line: Line) -> int:
        return int(line["programs"])

    def run(self, behavsel: Any, item: PendingTask) -> FinishedTask:
        options = with_defaults(self.options, {name: item.fields.get(name) for name in ("prelude", "stdin")})
        options = replace(options, task=item.fields, place=item.place)
        scores: Scores = behavsel.score(item.task(options), **vars(options)).record
        lines = [
            _line(item, it.index, Status.OK, it.failure)
            | {"passed": it.passed, "tests": it.tests, "tests_passed": it.tests_passed}
            | {"shared_process": it.shared_process, "isolation": scores.isolation}
            for it in scores.verdicts
        ]
        return FinishedTask(item.task_id, Status.OK, lines)

    def unrun(self, item: PendingTask, status: Status, message: str) -> FinishedTask:
        """Its samples get no verdict, since the trouble is not theirs."""
        lines = [_line(item, index, status, message) for index in item.indices]
        return FinishedTask(item.task_id, status, lines, message)


def _line(item: PendingTask, position: int, status: Status, failure: str | None) -> Line:
    return {
        "task_id": item.task_id,
        "position": position,
        "passed": None,
        "tests": 0,
        "tests_passed": 0,
        "failure": failure,
        "shared_process": False,
        "status": status,
        "programs": len(item.indices),
        "isolation": None,
        "digest": item.digest,
    }


def score_samples(
    samples: Rows,
    options: ScoreSamplesOptions,
    settings: RunSettings,
    opener: Callable[..., Any],
    observer: Observer,
) -> ScoreSamplesResult:
    """`opener` makes each worker's `Behavsel`."""
    sizes = [options.k] if isinstance(options.k, int) else list(options.k or ())
    for size in sizes:
        check_number("k", size, least=1)
    picks = None if options.picks is None else _read_picks(options.picks)
    plan = ScorePlan(options.part(ScoreOptions), settings, opener, has_picks=picks is not None)
    return ScoreSamplesResult(run_tasks(samples, options, plan, observer, options.picks), sizes, picks)


def _read_picks(rows: Rows) -> dict[str, BatchPick]:
    picks = {}
    for place, row in read_rows(rows, "picks"):
        selected, passing = row.get("selected"), row.get("passed_examples")
        lists = (selected, passing or [])
        if "task_id" not in row or not all(
            isinstance(it, list) and all(isinstance(index, int) for index in it) for it in lists
        ):
            raise UsageError(
                f"{place}: --picks takes what `behavsel batch` wrote, with 'selected' in each line."
            )
        picks[str(row["task_id"])] = BatchPick(
            selected[0] if selected else None, passing, row.get("programs")
        )
    if not picks:
        raise UsageError(f"{name_of(rows, 'picks')}: there are no picks here.")
    return picks
