"""From each script's outcome to clusters of final results."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from string import ascii_uppercase

from behavsel_cli.behaviour.closeness import with_scale
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.child.protocol import IMAGE_DIGEST, TABLE_DIGEST
from behavsel_cli.features.consistency.records import (
    Bin,
    Consistency,
    History,
    ResultCluster,
    ResultKind,
    ScriptRun,
    Step,
)
from behavsel_cli.model.clusters import ALONE
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Candidate, Isolation
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Alias, Array, Record, Table

_MOST_BINS = 10
_REAL = (int, float, Fraction, Decimal)
_LARGEST_PLOTTED = 10**300  # So that the histogram's range fits a float.
_DIGESTS = {IMAGE_DIGEST: ResultKind.IMAGE, TABLE_DIGEST: ResultKind.DATAFRAME}


def kind_of(outcome: Outcome) -> ResultKind:
    if outcome.failure:
        return ResultKind.ERROR
    match value := _content(outcome):
        case str():
            return ResultKind.STRING
        case Array(shape) if len(shape) in (2, 3):
            return ResultKind.IMAGE
        case Table():
            return ResultKind.DATAFRAME
        case Record(name) if name in _DIGESTS:
            return _DIGESTS[name]
    return ResultKind.NUMERIC if type(value) in (*_REAL, complex) else ResultKind.OTHER


def _content(outcome: Outcome) -> object:
    value = outcome.value
    while type(value) is Alias:
        value = value.content
    return value


def comparable(outcome: Outcome, sameness: Sameness) -> Outcome:
    """The result alone, without what was printed on the way."""
    value = outcome.value
    return replace(outcome, value=_plain_form(value, sameness) if type(value) is Table else value, printed="")


def _plain_form(table: Table, sameness: Sameness) -> object:
    """What the table's other spellings come to as well."""
    positions = list(range(len(table.index)))
    labels = table.index
    if sameness.unordered and all(type(label) is int for label in labels):
        labels = sorted(labels)  # Sorting a frame shuffles its row numbers.
    if labels == positions and len(table.data) == 1:
        return table.data[0]  # As a Series without labels is.
    if not sameness.unordered:
        return table
    order = sorted(range(len(table.columns)), key=lambda at: str(table.columns[at]))
    columns = [table.data[at] for at in order]
    rows = zip(*columns, strict=True) if labels == positions else zip(table.index, *columns, strict=True)
    return [Record("columns", [table.columns[at] for at in order]), *rows]


def compare_runs(
    runs: Sequence[ScriptRun],
    outcomes: Mapping[Candidate, Outcome],
    sameness: Sameness,
    isolation: Isolation,
) -> Consistency:
    shared: dict[tuple[int, int], Outcome] = {}  # Equal images are one object, and are compared once.
    forms = {
        script: shared.setdefault((id(it.value), id(it.failure)), comparable(it, sameness))
        for script, it in outcomes.items()
    }
    finals = [forms[run.scripts[-1]] for run in runs]
    numbering, sameness = Answers(), with_scale(sameness, ([final] for final in finals))
    # The finals are numbered alone: closeness is not transitive, so earlier steps could move their borders.
    answers = numbering.of_column(finals, sameness)
    groups = group_equal(
        (at, (at,) if answers[final] == ALONE else answers[final]) for at, final in enumerate(finals)
    )
    final_places = {member: place for place, members in enumerate(groups) for member in members}
    earlier = [forms[script] for run in runs for script in run.scripts[:-1]]
    answers = numbering.of_column([*finals, *earlier], sameness) if earlier else answers
    places = {answers[finals[at]]: place for at, place in reversed(final_places.items())}
    places.pop(ALONE, None)

    def history(at: int, run: ScriptRun) -> History:
        clusters = [*(places.get(answers[forms[script]]) for script in run.scripts[:-1]), final_places[at]]
        steps = zip(run.scripts, clusters, strict=True)
        return History(
            run.name, [Step(it, outcomes[it], kind_of(outcomes[it]), place) for it, place in steps]
        )

    histories = [history(at, run) for at, run in enumerate(runs)]
    clusters = [
        ResultCluster(_letters(place), [histories[member] for member in members])
        for place, members in enumerate(groups)
    ]
    working = [cluster for cluster in clusters if cluster.result.kind is not ResultKind.ERROR]
    kinds = Counter(run.final.kind for run in histories)
    return Consistency(
        histories,
        clusters,
        next((cluster for cluster in working if cluster.result.outcome.value is not None), None),
        {kind: kinds[kind] for kind in ResultKind},
        len(runs) - (working[0].size if working else 0),
        _histogram(working),
        isolation,
    )


def _letters(place: int) -> str:
    rest, last = divmod(place, len(ascii_uppercase))
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]


def _histogram(clusters: list[ResultCluster]) -> list[Bin]:
    """A bar for each value while they are few, and otherwise bars of equal width."""
    values = [
        Bin(float(value), float(value), cluster.size, cluster.result.outcome.text(24))
        for cluster in clusters
        if cluster.result.kind is ResultKind.NUMERIC
        and isinstance(value := _content(cluster.result.outcome), _REAL)
        and value == value
        and -_LARGEST_PLOTTED < value < _LARGEST_PLOTTED
    ]
    values.sort(key=lambda single: single.low)
    if len(values) <= _MOST_BINS:
        return values
    low, high = values[0].low, values[-1].low
    whole = all(single.low.is_integer() for single in values)
    width = math.ceil((high - low + 1) / _MOST_BINS) if whole else (high - low) / _MOST_BINS
    counts: Counter[int] = Counter()
    for single in values:
        counts[min(int((single.low - low) / width), _MOST_BINS - 1) if width else 0] += single.count
    edges = [low + at * width for at in range(max(counts) + 2)]
    digits = next((n for n in range(4, 17) if len({f"{edge:.{n}g}" for edge in edges}) == len(edges)), 17)
    digits = max(digits, 15) if whole else digits
    return [
        Bin(start, end, counts[at], f"{start:.{digits}g} to {end:.{digits}g}")
        for at, (start, end) in enumerate(zip(edges, (edge - whole for edge in edges[1:]), strict=False))
    ]
