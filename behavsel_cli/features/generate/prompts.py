"""What the model is told."""

from collections.abc import Sequence

from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.values import Array, Table, render, shorten

_LONGEST_RESULT = 1500
_ROWS_SHOWN = 5
_FOR_SCRIPTS = """\
You write one complete Python script that solves the user's task. Reply with the whole script in a single \
```python block.
The script must end by giving its result, with no words around it: print a number, a string or a list on \
the last line, or save an image as final_result.png, or a table as final_result.csv.
It runs unattended. It has no network, cannot start processes or install packages, and may write only in \
its working directory."""
_FOR_FUNCTIONS = """\
You write a Python function named `{entry}` that solves the user's task. Reply with the function, its \
imports and its helpers in a single ```python block, without tests or usage examples."""


def instructions(entry: str | None, packages: str, files: Sequence[str]) -> str:
    lines = [_FOR_FUNCTIONS.format(entry=entry) if entry else _FOR_SCRIPTS]
    if packages:
        lines.append(f"Besides the standard library, these are installed: {packages}.")
    if files:
        lines.append(f"These files can be read: {', '.join(files)}")
    return "\n".join(lines)


def fix_request(task: str, code: str, account: str) -> str:
    return f"{_with_code(task, code)}\nIt fails:\n\n{account}\n\nFix it. Reply with the whole corrected code."


def review_request(task: str, code: str, account: str) -> str:
    return (
        f"{_with_code(task, code)}\n{account}\n\nReview the code and its result against the task. "
        "If something is wrong, reply with the whole improved code. Otherwise reply with just: No changes."
    )


def tidy_request(task: str, code: str) -> str:
    return (
        f"{_with_code(task, code)}\nTidy it for a reader: clear names, short comments, nothing unused. "
        "Its result must stay exactly the same. Reply with the whole code."
    )


def _with_code(task: str, code: str) -> str:
    return f"{task}\n\nThis is the code so far:\n\n```python\n{code.rstrip()}\n```\n"


def describe(outcome: Outcome, code: str) -> str:
    """A traceback, or the result with enough of an image or table to judge it by."""
    printed = f"It printed:\n{shorten(outcome.printed.rstrip(), 2000)}\n\n" if outcome.printed.strip() else ""
    if not outcome.failure:
        return f"{printed}The result is {outcome.text(_LONGEST_RESULT)}{_content(outcome.value)}"
    source = code.split("\n")
    lines = ["Traceback (most recent call last):"]
    for number, function in outcome.failure.frames:
        lines.append(f'  File "script.py", line {number}, in {function}')
        lines += [f"    {shorten(line.strip(), 200)}" for line in source[max(number - 1, 0) : number]]
    return printed + "\n".join([*lines, f"{outcome.failure.names[0]}: {outcome.failure.message}"])


def _content(value: object) -> str:
    if isinstance(value, Table):
        rows = list(zip(*(column[:_ROWS_SHOWN] for column in value.data), strict=True))
        return f", whose first rows are {render(rows, _LONGEST_RESULT)}"
    if isinstance(value, Array) and value.items and not isinstance(value.items, list):
        return f", with values from {min(value.items)} to {max(value.items)}"
    return ""
