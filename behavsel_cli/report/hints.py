"""Advice for trouble that many candidates share, or that is the sandbox's doing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from behavsel_cli.child.protocol import DISK_QUOTA, MOST_THREADS, STOPPED
from behavsel_cli.child.refusals import REASONS
from behavsel_cli.errors import install_command
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.report.packages import MISSING_MODULE

_MISSING_NAME = re.compile(r"name '(\w+)' is not defined")
_MISSING_FILE = re.compile(r"No such file or directory: '([^'\n]{1,200})'$", re.MULTILINE)
# What a stopped program's message says, and what is said of all such programs.
_STOPS = {
    **{reason: reason for reason in REASONS},
    "that is its limit": f"it allows {DISK_QUOTA >> 20} MiB of files and {MOST_THREADS} threads",
}
_IN_DEMOS = {"PIL", "matplotlib", "numpy", "pandas", "skimage", "sklearn"}


def shared_trouble(rows: Iterable[tuple[Sequence[Outcome], int]]) -> Iterator[str]:
    """Each row comes with the number of candidates that share it."""
    messages = [
        ("\n".join({it.failure.message for it in set(row) if it.failure}), size) for row, size in rows
    ]
    total = sum(size for _, size in messages)
    for mark, reason in _STOPS.items():
        if stopped := sum(size for text, size in messages if f"{STOPPED}: {mark}" in text):
            yield f"The sandbox stopped {stopped} of {total} candidates, which may be right: {reason}."
    for pattern, advice in (
        (_MISSING_FILE, "The sandbox hides your files: give --data FOLDER, and open FOLDER/NAME."),
        (_MISSING_NAME, "If they assume an import, put it in a file and give --prelude FILE."),
        (MISSING_MODULE, "Install it, or give --python with an interpreter that has it."),
    ):
        counts = Counter(
            name for text, size in messages for name in sorted(set(pattern.findall(text))) * size
        )
        least = 1 if pattern is _MISSING_FILE else max(2, total / 10)  # One may be the only right program.
        common = [f"`{name}` in {count}" for name, count in counts.most_common(4) if count >= least]
        if common:
            yield f"Missing: {', '.join(common)} of {total} candidates. {advice}"
        if common and pattern is MISSING_MODULE:
            yield from demos_advice("\n".join(text for text, _ in messages))


def demos_advice(message: str) -> Iterator[str]:
    if _IN_DEMOS.intersection(MISSING_MODULE.findall(message)):
        command = install_command("demos")
        yield f"The 'demos' extra has the usual packages. In behavsel's source folder, run: {command}"
