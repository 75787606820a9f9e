"""Every command, from Python. The command itself and batch workers come in here too."""

import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from behavsel_cli.api import records
from behavsel_cli.api.settings import run_settings
from behavsel_cli.api.signatures import takes, takes_two
from behavsel_cli.errors import UsageError
from behavsel_cli.model.programs import Isolation
from behavsel_cli.model.sameness import Same
from behavsel_cli.sandbox.memo import Memo
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.options import chosen
from behavsel_cli.tasks.task import Observer, Task

# A feature is imported when it is first called, by which time its fork servers are starting.
if TYPE_CHECKING:
    from behavsel_cli.api.writing import PickOptions
    from behavsel_cli.features.batch.result import BatchResult
    from behavsel_cli.features.changes.result import ChangesResult
    from behavsel_cli.features.consistency.result import ConsistencyResult
    from behavsel_cli.features.diff.result import DiffResult
    from behavsel_cli.features.doctor.result import DoctorResult
    from behavsel_cli.features.fit.result import FitResult
    from behavsel_cli.features.generate.result import GenerateResult
    from behavsel_cli.features.many.options import Rows
    from behavsel_cli.features.score.result import ScoreResult
    from behavsel_cli.features.score.summary import ScoreSamplesResult
    from behavsel_cli.features.select.records import Selection
    from behavsel_cli.features.select.result import ClusterResult, SelectResult
    from behavsel_cli.features.synth.result import SynthResult
    from behavsel_cli.tasks.loading import Target


def _pick_options() -> "type[PickOptions]":
    from behavsel_cli.api.writing import PickOptions

    return PickOptions


class Behavsel:
    """Runs programs in the sandbox. Its servers stay warm until it is closed, and threads may share it.

    Candidates are source strings or a folder's `Path`. Options have the command's names.
    """

    def __init__(
        self,
        *,
        timeout: float | None = None,
        full_timeouts: bool = False,
        memory: int | str | None = None,
        jobs: int | None = None,
        seed: int = 0,
        python: str | os.PathLike[str] | None = None,
        isolation: str = Isolation.AUTO,
        observer: Observer | None = None,
        memo: Memo | None = None,
    ) -> None:
        self.settings = run_settings(timeout, full_timeouts, memory, jobs, seed, python, isolation)
        self._observer, self._memo = observer or Observer(), memo
        # By process, since a fork must neither use nor close its parent's. A pool serves one call at a time.
        self._idle: dict[int, list[Pool]] = {}
        self._finalizer = weakref.finalize(self, _close_idle, self._idle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._finalizer()

    @contextmanager
    def runner(self) -> Iterator[Runner]:
        if not self._finalizer.alive:
            raise UsageError("This Behavsel is closed. Make another.")
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            pool, warm = idle.pop(), True
        except IndexError:
            pool, warm = Pool(self.settings), False
        reusable = False
        try:
            if not warm:
                pool.start_early()
            yield Runner(pool, self._observer.progress, self._memo)
            reusable = True
        except UsageError:
            reusable = True  # After any other failure, a server may be in the middle of a reply.
            raise
        finally:
            if reusable and self._finalizer.alive:
                idle.append(pool)
            else:
                pool.close()

    @takes(lambda: records.SelectOptions)
    def cluster(self, candidates: "Target", options: "records.SelectOptions") -> "ClusterResult":
        """Groups the candidates that behave alike."""
        selection, notices = self._select(candidates, options, whole_rows=True)
        from behavsel_cli.features.select.result import ClusterResult

        return ClusterResult(selection, notices)

    @takes(_pick_options)
    def select(self, candidates: "Target", options: "PickOptions") -> "SelectResult":
        """Picks the candidates to submit. `selected` is empty if none is fit to."""
        from behavsel_cli.api.writing import check_write, write_pick

        selection, notices = self._select(candidates, options, False, partial(check_write, options))
        from behavsel_cli.features.select.result import SelectResult

        result = SelectResult(selection, notices)
        write_pick(result, options)
        return result

    def _select(
        self,
        candidates: "Target",
        options: "records.SelectOptions",
        whole_rows: bool,
        check: Callable[[Task], None] = lambda _: None,
    ) -> "tuple[Selection, list[str]]":
        with self.runner() as runner:
            from behavsel_cli.features.select.selecting import select
            from behavsel_cli.tasks.loading import ready_task

            task = ready_task(candidates, options, options.sameness(), runner, self._observer, voting=True)
            check(task)
            return select(task, options, runner, self._observer, whole_rows), task.notices

    @takes(lambda: records.ScoreOptions)
    def score(self, candidates: "Target", options: "records.ScoreOptions") -> "ScoreResult":
        """Judges each candidate by the tests."""
        with self.runner() as runner:
            from behavsel_cli.features.score.result import ScoreResult
            from behavsel_cli.features.score.scoring import score

            scores = score(candidates, options, runner, self._observer)
            return ScoreResult(scores, scores.notices)

    @takes(lambda: records.BatchOptions)
    def batch(self, samples: "Rows", options: "records.BatchOptions") -> "BatchResult":
        """Selects for many tasks, in worker processes. Samples and tasks are files, or their rows."""
        from behavsel_cli.features.batch.running import batch

        return batch(samples, options, self.settings, Behavsel, self._observer)

    @takes(lambda: records.ScoreSamplesOptions)
    def score_samples(self, samples: "Rows", options: "records.ScoreSamplesOptions") -> "ScoreSamplesResult":
        """Judges the samples of many tasks, given as for `batch`, and estimates pass@k."""
        from behavsel_cli.features.score.running import score_samples

        return score_samples(samples, options, self.settings, Behavsel, self._observer)

    @takes_two(lambda: records.DiffOptions)
    def diff(
        self, reference: Path | str, candidates: "Target", options: "records.DiffOptions"
    ) -> "DiffResult":
        """Searches for inputs on which the candidates depart from the reference."""
        with self.runner() as runner:
            from behavsel_cli.features.diff.diffing import diff
            from behavsel_cli.features.diff.result import DiffResult
            from behavsel_cli.tasks.loading import ready_task

            options = replace(options, reference=reference)
            task = ready_task(candidates, options, options.sameness(Same.PYTHON), runner, self._observer)
            return DiffResult(diff(task, options, runner), task.notices)

    @takes(lambda: records.ChangesOptions)
    def diff_base(self, base: str, options: "records.ChangesOptions") -> "ChangesResult":
        """Compares the working tree of `project` with a git revision, on every function that changed."""
        with self.runner() as runner:
            from behavsel_cli.features.changes.checking import Review
            from behavsel_cli.features.changes.result import ChangesResult

            review = Review(base, options, runner, self._observer)
            return ChangesResult(review.run(), review.notices)

    @takes(lambda: records.ConsistencyOptions)
    def consistency(
        self, scripts: Path | Sequence[str], options: "records.ConsistencyOptions"
    ) -> "ConsistencyResult":
        """Runs whole scripts, and shows how far their results agree."""
        with self.runner() as runner:
            from behavsel_cli.features.consistency.result import ConsistencyResult
            from behavsel_cli.features.consistency.running import check_consistency

            result = ConsistencyResult(check_consistency(scripts, options, options.sameness(), runner))
        result.min_agreement = options.min_agreement
        return result

    @takes(lambda: records.SynthOptions)
    def synth(self, sketch: Path | str, options: "records.SynthOptions") -> "SynthResult":
        """Fills the holes of a sketch: its source, or its `Path`."""
        from behavsel_cli.features.synth.synthesis import fill_sketch

        return fill_sketch(sketch, options, self.runner, self._observer.notice)

    @takes(lambda: records.FitOptions)
    def fit(self, family: str, options: "records.FitOptions") -> "FitResult":
        """Fits a numeric family, and judges it on held-out cases."""
        with self.runner() as runner:
            from behavsel_cli.features.fit.fitting import fit
            from behavsel_cli.features.fit.records import Family
            from behavsel_cli.features.fit.result import FitResult

            return FitResult(fit(chosen("family", family, Family), options, runner))

    @takes(lambda: records.GenerateOptions)
    def generate(self, prompt: str, options: "records.GenerateOptions") -> "GenerateResult":
        """Has a model write, fix and improve scripts or, given an `entry`, functions."""
        with self.runner() as runner:
            from behavsel_cli.features.generate.generating import generate

            return generate(prompt, options, runner, self._observer.notice)

    def doctor(self) -> "DoctorResult":
        """Tries the sandbox, and says what works on this machine."""
        from behavsel_cli.features.doctor.examining import examine
        from behavsel_cli.features.doctor.result import DoctorResult

        return DoctorResult(examine(self.settings))


def _close_idle(idle: dict[int, list[Pool]]) -> None:
    for pool in idle.pop(os.getpid(), []):
        pool.close()
