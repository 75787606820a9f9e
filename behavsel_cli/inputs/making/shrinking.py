"""Makes an input simpler for as long as it still shows what it showed."""

from collections.abc import Callable
from itertools import islice

from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.model.cases import Case

_MOST_ROUNDS, MOST_TRIES = 60, 300
_PARTS_PER_ROUND = 50_000


def shrink(item: Case, maker: Maker, showing: Callable[[list[Case]], list[bool]]) -> Case:
    """Each round tries many simpler inputs in one go, and takes the simplest that still shows it."""
    for _ in range(_MOST_ROUNDS):
        bar = maker.complexity(item)
        affordable = max(8, min(MOST_TRIES, _PARTS_PER_ROUND // (bar[0] + 1)))
        tries = {maker.complexity(option): option for option in islice(maker.simpler(item), affordable)}
        ordered = [tries[key] for key in sorted(tries) if key < bar]
        kept = [option for option, shows in zip(ordered, showing(ordered), strict=True) if shows]
        if not kept:
            break
        item = kept[0]
    return item
