"""Advice for trouble that many candidates share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from behavsel_cli.model.outcomes import Row

_MISSING_NAME = re.compile(r"name '(\w+)' is not defined")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")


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
