"""Advice for trouble that many candidates share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from behavsel_cli.errors import install_command
from behavsel_cli.model.outcomes import Outcome

_MISSING_NAME = re.compile(r"name '(\w+)' is not defined")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")
_IN_DEMOS = {"PIL", "matplotlib", "numpy", "pandas", "skimage", "sklearn"}


def shared_trouble(rows: Iterable[tuple[Sequence[Outcome], int]]) -> Iterator[str]:
    """Each row comes with the number of candidates that share it."""
    messages = [
        ("\n".join({it.failure.message for it in set(row) if it.failure}), size) for row, size in rows
    ]
    total = sum(size for _, size in messages)
    for pattern, advice in (
        (_MISSING_NAME, "If they assume an import, put it in a file and give --prelude FILE."),
        (_MISSING_MODULE, "Install it, or give --python with an interpreter that has it."),
    ):
        counts = Counter(
            name for text, size in messages for name in sorted(set(pattern.findall(text))) * size
        )
        common = [
            f"`{name}` in {count}" for name, count in counts.most_common(4) if count >= max(2, total / 10)
        ]
        if common:
            yield f"Missing: {', '.join(common)} of {total} candidates. {advice}"
        if common and pattern is _MISSING_MODULE:
            yield from demos_advice("\n".join(text for text, _ in messages))


def demos_advice(message: str) -> Iterator[str]:
    if _IN_DEMOS.intersection(_MISSING_MODULE.findall(message)):
        command = install_command("demos")
        yield f"The 'demos' extra has the usual packages. In behavsel's source folder, run: {command}"
