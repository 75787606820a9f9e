"""Which packages the programs failed to import."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from behavsel_cli.model.outcomes import Outcome

MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")


def missing_packages(rows: Iterable[tuple[Sequence[Outcome], int]]) -> dict[str, int]:
    """How many programs lack each. A row comes with the number of programs that share it."""
    counts: Counter[str] = Counter()
    for row, sharers in rows:
        messages = "\n".join({it.failure.message for it in set(row) if it.failure})
        counts.update(dict.fromkeys(MISSING_MODULE.findall(messages), sharers))
    return dict(sorted(counts.items()))
