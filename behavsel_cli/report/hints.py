"""Advice for trouble that many candidates share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from behavsel_cli.errors import install_command
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.results import Selection

_MISSING_NAME = re.compile(r"name '(\w+)' is not defined")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")
_IN_DEMOS = {"PIL", "matplotlib", "numpy", "pandas", "skimage", "sklearn"}


def shared_trouble(rows: Iterable[Row]) -> Iterator[str]:
    every = list(rows)
    distinct = {id(row): row for row in every}
    messages = {key: {it.failure.message for it in set(row) if it.failure} for key, row in distinct.items()}
    for pattern, advice in (
        (_MISSING_NAME, "If they assume an import, put it in a file and give --prelude FILE."),
        (_MISSING_MODULE, "Install it, or give --python with an interpreter that has it."),
    ):
        names = {key: set(pattern.findall("\n".join(texts))) for key, texts in messages.items()}
        counts = Counter(name for row in every for name in sorted(names[id(row)]))
        common = [
            f"`{name}` in {count}"
            for name, count in counts.most_common(4)
            if count >= max(2, len(every) / 10)
        ]
        if common:
            yield f"Missing: {', '.join(common)} of {len(every)} candidates. {advice}"
        if common and pattern is _MISSING_MODULE:
            yield from demos_advice("\n".join(chain.from_iterable(messages.values())))


def demos_advice(message: str) -> Iterator[str]:
    if _IN_DEMOS.intersection(_MISSING_MODULE.findall(message)):
        command = install_command("demos")
        yield f"The 'demos' extra has the usual packages. In behavsel's source folder, run: {command}"


def misread_inputs(selection: Selection) -> Iterator[str]:
    """`[1, 2, 3]` as a whole file is three calls, which fit a function of one list but cannot work."""
    given = [(at, item) for at, item in enumerate(selection.inputs) if not item.generated]
    if not given or not all(len(it.args) == 1 and type(it.args[0]) in (int, float) for _, it in given):
        return
    outcomes = [cluster.outcomes[at] for cluster in selection.clusters if cluster.loads for at, _ in given]
    errors = {it.failure.names[0] if it.failure else None for it in outcomes}
    if "TypeError" in errors and None not in errors:
        call = given[0][1].call_text(selection.entry, 60)
        yield f"Every call failed, such as {call}. If the argument is a list, write it as `- [[1, 2, 3]]`."
