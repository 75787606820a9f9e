"""Finds a row's fields, under our names, other usual names, or those that the user gives."""

from collections.abc import Mapping, Sequence
from typing import Any

from behavsel_cli.errors import UsageError

SAMPLE_FIELDS = ("solution", "completion")
_OTHER_NAMES = {
    "task_id": ("question_id", "problem_id", "id"),
    "solution": ("solutions", "output_list", "code_list", "response", "responses"),
    "completion": ("completions", "samples", "generations"),
    "statement": ("question_content", "question"),
    "test": ("test_list",),
}
_FIELDS = (
    *_OTHER_NAMES,
    *("entry_point", "prompt", "starter_code", "inputs", "examples", "guesses", "reference", "tests"),
    *("generator", "validator", "checker", "prelude", "stdin", "extra", "same", "rtol", "atol", "unordered"),
    *("input_output", "canonical_solution", "base_input", "plus_input", "assertion"),
)
_ABSENT = object()


class FieldNames:
    def __init__(self, given: Mapping[str, str] | Sequence[str] | None) -> None:
        if isinstance(given, Mapping):
            given = [f"{name}={key}" for name, key in given.items()]
        self._given = [_pair(text) for text in ([given] if isinstance(given, str) else given or ())]
        self._unseen = set(self._given)

    def renamed(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row, with each field under our name for it."""
        named: dict[str, Any] = {}
        for name, key in self._given:
            if (value := _looked_up(row, key)) is not _ABSENT:
                named.setdefault(name, value)
                self._unseen.discard((name, key))
        found = dict(row)
        for name, others in _OTHER_NAMES.items():
            has_own = not row.keys().isdisjoint(SAMPLE_FIELDS if name in SAMPLE_FIELDS else [name])
            if not has_own and (key := next((it for it in others if it in row), "")):
                found[name] = row[key]
        if not named.keys().isdisjoint(SAMPLE_FIELDS):
            found = {name: value for name, value in found.items() if name not in SAMPLE_FIELDS}
        return found | named

    def check_all_seen(self) -> None:
        for name, key in sorted(self._unseen):
            raise UsageError(f"--field {name}={key}: no row has '{key}'.")


def _pair(text: str) -> tuple[str, str]:
    name, _, key = text.partition("=")
    if not key or name not in _FIELDS:
        raise UsageError(
            f"--field {text}: give our name for a field and then the file's, as in solution=code. "
            f"Ours are: {', '.join(_FIELDS)}."
        )
    return name, key


def _looked_up(value: Any, key: str) -> Any:
    """Dots lead into nested objects and lists: `choices.0.text`. Without an index, into every item."""
    if isinstance(value, Mapping) and key in value:
        return value[key]
    step, _, rest = key.partition(".")
    if isinstance(value, Mapping) and step in value:
        return _looked_up(value[step], rest)
    if not isinstance(value, list):
        return _ABSENT
    if not step.removeprefix("-").isdecimal():
        items = [_looked_up(item, key) for item in value]
        return _ABSENT if any(item is _ABSENT for item in items) else items
    if not -len(value) <= int(step) < len(value):
        return _ABSENT
    return _looked_up(value[int(step)], rest) if rest else value[int(step)]


def as_text(value: Any) -> Any:
    """A chat's messages as one text. Anything else stays as it is."""
    if value and isinstance(value, list) and all(isinstance(it, Mapping) and "content" in it for it in value):
        return "\n\n".join(str(message["content"]) for message in value)
    return value
