"""Rewards for training on code, with the signatures that TRL and verl call.

A program's failure is a reward of 0. A fault of behavsel's, or a bad task, raises.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from behavsel_cli.api.behavsel import Behavsel
from behavsel_cli.behaviour.support import shares_of_consensus
from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.features.batch.picking import OPTION_FIELDS
from behavsel_cli.features.score.hidden_tests import FIELDS
from behavsel_cli.model.programs import Completion
from behavsel_cli.tasks.entry import UnfitCandidatesError
from behavsel_cli.tasks.task import GENERATED_BY_DEFAULT

__all__ = ["Rewards", "compute_score", "consensus_reward", "tests_reward"]

Text = str | Sequence[Mapping[str, Any]]  # Plain, or chat messages.
Row = dict[str, Any]

# Columns that hold the answers to a task have no say in what its completions agree on.
_CONSENSUS_FIELDS = tuple(name for name in OPTION_FIELDS if name not in ("reference", "tests"))


class Rewards:
    """The rewards, on a `Behavsel` with options of your own."""

    def __init__(self, behavsel: Behavsel) -> None:
        self._behavsel = behavsel

    def tests_reward(self, completions: Sequence[Text], **columns: Any) -> list[float]:
        """The share of its task's tests that each completion passes."""
        return _by_task(completions, columns, FIELDS, self._share_passed)

    def consensus_reward(self, completions: Sequence[Text], **columns: Any) -> list[float]:
        """The share of inputs on which each completion gives the answer that its group agrees on."""
        return _by_task(
            completions, columns, ("entry_point", "prompt", *_CONSENSUS_FIELDS), self._share_agreed
        )

    def compute_score(
        self, data_source: object, solution_str: str, ground_truth: Any, extra_info: Any = None, **_: Any
    ) -> float:
        """`ground_truth` is test code, `inputs` and `outputs`, or a task's fields, as `extra_info` is."""
        truth = ground_truth
        with suppress(TypeError, ValueError):
            truth = json.loads(ground_truth)
        if not isinstance(truth, Mapping):
            truth = {"test": truth if isinstance(truth, list) else _plain(ground_truth)}
        elif "outputs" in truth:
            truth = {"input_output": truth}
        row = {**(extra_info or {}), **truth}
        return self.tests_reward([solution_str], **{name: [row[name]] for name in FIELDS if name in row})[0]

    def _share_passed(self, sources: list[Completion], row: Row) -> list[float]:
        verdicts = self._behavsel.score(sources, task=row).record.verdicts
        return [0.0 if verdict.broke else verdict.tests_passed / verdict.tests for verdict in verdicts]

    def _share_agreed(self, sources: list[Completion], row: Row) -> list[float]:
        options: Row = {
            "extra": GENERATED_BY_DEFAULT,
            "statement": row.get("prompt"),
            "entry": row.get("entry_point"),
        }
        options |= {name: row[name] for name in _CONSENSUS_FIELDS if name in row}
        try:
            selection = self._behavsel.cluster(sources, **options).record
        except (UnfitCandidatesError, NoInputsError):
            return [0.0] * len(sources)  # Too few of the completions are programs to agree on anything.
        shares = shares_of_consensus(selection.clusters, selection.ranking)
        return [shares[index] for index in range(len(sources))]


def _by_task(
    completions: Sequence[Text],
    columns: Mapping[str, Any],
    wanted: Sequence[str],
    judge: Callable[[list[Completion], Row], list[float]],
) -> list[float]:
    """Completions with the same prompt and columns are one task's, wherever they stand."""
    columns = {"prompt": columns.get("prompts"), **columns}
    given = {name: columns[name] for name in ("task_id", *wanted) if columns.get(name) is not None}
    for name, column in given.items():
        if isinstance(column, str | Mapping) or len(column) != len(completions):
            raise UsageError(f"The column {name!r} must be a list with an item for each completion.")
    tasks: dict[str, tuple[Row, list[int]]] = {}
    for position in range(len(completions)):
        row = {
            name: _plain(column[position]) for name, column in given.items() if column[position] is not None
        }
        if "prompt" in row:
            row["prompt"] = _text(row["prompt"], "user")
        tasks.setdefault(repr(row), (row, []))[1].append(position)
    rewards = [0.0] * len(completions)
    for row, positions in tasks.values():
        sources = [Completion(row.get("prompt", ""), _text(completions[at], "assistant")) for at in positions]
        for position, reward in zip(positions, judge(sources, row), strict=True):
            rewards[position] = reward
    return rewards


def _plain(value: Any) -> Any:
    """A list in a Parquet file reaches verl's rewards as an array."""
    return value.tolist() if hasattr(value, "tolist") else value


def _text(given: Text, role: str) -> str:
    """Of a chat, the last message in that role."""
    if isinstance(given, str):
        return given
    content = next((it.get("content") for it in reversed(given) if it.get("role", role) == role), None) or ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)


@cache
def _usual() -> Rewards:
    return Rewards(Behavsel())


def tests_reward(completions: Sequence[Text], **columns: Any) -> list[float]:
    """The share of its task's tests that each completion passes."""
    return _usual().tests_reward(completions, **columns)


def consensus_reward(completions: Sequence[Text], **columns: Any) -> list[float]:
    """For tasks with no tests: how far each completion agrees with the others for its prompt."""
    return _usual().consensus_reward(completions, **columns)


def compute_score(
    data_source: object, solution_str: str, ground_truth: Any, extra_info: Any = None, **_: Any
) -> float:
    """`tests_reward`, as verl calls it."""
    return _usual().compute_score(data_source, solution_str, ground_truth, extra_info)


vars(tests_reward)["__test__"] = False  # Or pytest would collect it from any test module that imports it.
