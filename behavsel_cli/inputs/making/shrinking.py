"""Makes an input simpler for as long as it still shows what it showed."""

from collections.abc import Callable
from itertools import islice

from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.model.cases import Case

# A round can halve a list or a number, so twenty do for most inputs. The rest is for those that go slowly.
_MOST_ROUNDS = 60
MOST_TRIES = 300  # In a round. About here the calls begin to cost more than starting their process.
_PARTS_PER_ROUND, _FEWEST_TRIES = 50_000, 8  # A huge input gets only the boldest cuts, which come first.


def shrink(item: Case, maker: Maker, showing: Callable[[list[Case]], list[bool]]) -> Case:
    """Each round tries many simpler inputs in one go, and takes the simplest that still shows it."""
    for _ in range(_MOST_ROUNDS):
        bar = maker.complexity(item)
        affordable = max(_FEWEST_TRIES, min(MOST_TRIES, _PARTS_PER_ROUND // (bar[0] + 1)))
        tries = {maker.complexity(option): option for option in islice(maker.simpler(item), affordable)}
        ordered = [tries[key] for key in sorted(tries) if key < bar]
        kept = [option for option, shows in zip(ordered, showing(ordered), strict=True) if shows]
        if not kept:
            break
        item = kept[0]
    return item
