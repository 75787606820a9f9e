"""The output folder, which holds all that is needed to continue a job."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.features.generate.plan import Plan
from behavsel_cli.files import write_atomically

_JOB_FILE, _TRANSCRIPT, _DRAFTS = "generate.json", "transcript.json", ".drafts"


class Purpose(StrEnum):
    WRITE = "write"
    FIX = "fix"
    REVIEW = "review"
    RESTORE = "restore"
    TIDY = "tidy"


@dataclass(frozen=True)
class Turn:
    purpose: Purpose
    request: str
    reply: str
    code: str  # Empty if the reply proposed no change.
    kept: bool | None  # Whether the code became a step. None until that is decided.


@contextmanager
def claimed_folder(plan: Plan, model: str) -> Iterator[None]:
    """Keeps one job from overwriting, or mixing with, anything else."""
    plan.output.mkdir(parents=True, exist_ok=True)
    lock = os.open(plan.output, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"{plan.output}: another `generate` is writing there.") from None
        except OSError:
            pass  # Some network file systems have no locks.
        _check_job(plan.output, {"prompt": plan.prompt, "model": model, "entry": plan.entry})
        yield
    finally:
        os.close(lock)


def _check_job(folder: Path, job: dict[str, str | None]) -> None:
    path = folder / _JOB_FILE
    try:
        earlier = json.loads(path.read_bytes())
        changed = [name for name, value in job.items() if earlier[name] != value]
    except FileNotFoundError:
        changed = []
    except (ValueError, TypeError, KeyError):
        raise UsageError(f"{path}: this is not a job that `generate` saved. Give another --output.") from None
    has_replies = any(folder.glob(f"run_*/{_TRANSCRIPT}")) or any(folder.glob(f"{_DRAFTS}/*/{_TRANSCRIPT}"))
    if not has_replies or not path.exists():
        if present := [*folder.glob("solution_*.py"), *folder.glob("run_*/*.py")]:
            raise UsageError(f"{min(present)} is not from `generate`. Give another --output.")
        write_atomically(path, json.dumps(job, indent=2))
    elif changed:
        raise UsageError(
            f"{folder} holds a job with another {' and '.join(changed)} (see {path}). "
            "Repeat that job's to continue it, or give another --output."
        )


class SavedRun:
    """A run's turns and steps. The transcript is written first, so a missing step can be made from it."""

    def __init__(self, plan: Plan, position: int, read: Callable[[Path], str]) -> None:
        self.solution = plan.output / f"solution_{position}.py" if plan.entry else None
        self.name = self.solution.name if self.solution else f"run_{position + 1}"
        self._folder = (
            plan.output / _DRAFTS / self.solution.stem if self.solution else plan.output / self.name
        )
        self.turns = self._read_turns()
        self.steps: list[str] = []
        for turn in self.turns:
            if turn.kept and self._next_step.exists():
                self.steps.append(read(self._next_step))  # The user may have edited it.
            elif turn.kept:
                self._add_step(turn.code)
        if self.solution and self.steps and not self.solution.exists():
            write_atomically(self.solution, self.steps[-1])

    def _read_turns(self) -> list[Turn]:
        path = self._folder / _TRANSCRIPT
        try:
            turns = [Turn(**fields) for fields in json.loads(path.read_bytes())]
            if turns[0].kept and all(isinstance(turn.code, str) for turn in turns):
                return [replace(turn, purpose=Purpose(turn.purpose)) for turn in turns]
        except FileNotFoundError:
            if not any(self._folder.glob("*.py")):
                return []
        except (ValueError, TypeError, IndexError):
            pass
        raise UsageError(f"{path} is missing or damaged. Remove {self._folder} to have that run made again.")

    @property
    def _next_step(self) -> Path:
        return self._folder / f"step_{len(self.steps) + 1}.py"

    def add(self, turn: Turn) -> None:
        if turn.kept and self._next_step.exists():
            raise UsageError(f"{self._next_step} is not from `generate`. Move it away to continue.")
        self.turns.append(turn)
        write_atomically(self._folder / _TRANSCRIPT, json.dumps(list(map(asdict, self.turns)), indent=2))
        if turn.kept:
            self._add_step(turn.code)

    def decide(self, kept: bool) -> None:
        self.add(replace(self.turns.pop(), kept=kept))

    def _add_step(self, code: str) -> None:
        if self.solution:
            write_atomically(self.solution, code)
        write_atomically(self._next_step, code)
        self.steps.append(code)
