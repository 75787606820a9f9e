"""What every kind of report says about a selection."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.text import expectation_text, failure_text, labels

_ONE_NUMBER = re.compile(r"f\(-?[\d.]+\)")
_FEW_INPUTS = 5  # Below this, wrong programs often sit in the largest cluster.


class Trouble(NamedTuple):
    candidate: Candidate
    text: str
    line: int | None = None


def headline(selection: Selection) -> str:
    generated = sum(item.generated for item in selection.inputs)
    inputs = counted(len(selection.inputs), selection.noun)
    inputs += f" ({generated} generated)" if generated else ""
    subject = f"{selection.entry}: " if selection.entry else ""
    clusters = counted(len(selection.clusters), "cluster")
    return f"{subject}{counted(len(selection.candidates), 'candidate')}, {inputs}, {clusters}"


def verdict_lines(selection: Selection, picking: bool) -> Iterator[str]:
    def named(indices: list[int]) -> str:
        return labels([selection.by_index[index] for index in indices])

    ranking = selection.ranking
    if unfinished := selection.unfinished:
        yield f"Not run to the end, since that could not change the pick: {named(unfinished)}."
    if unstable := sorted(selection.flaws.unstable):
        yield f"Disagreed with themselves under other seeds: {named(unstable)}."
    if stateful := sorted(selection.flaws.order_dependent):
        yield f"Gave other answers when called in another order: {named(stateful)}."
    if picking and (strained := sorted(selection.flaws.strained)):
        yield f"Agree, but do worse on the largest or oddest inputs: {named(strained)}."
    if picking and selection.selected:
        yield f"First pick: {named(selection.selected[:1])}, because {ranking.reason}."
        yield from _thin_evidence(selection)
    elif picking:
        passing = any(cluster.passes_examples for cluster in selection.clusters)
        loading = any(cluster.loads for cluster in selection.clusters)
        cause = "gives a value" if passing else "passes the examples" if loading else "loads"
        closest = named([cluster.members[0] for cluster in ranking.rejected[:3]])
        yield f"Nothing to select: no candidate {cause}. Closest: {closest}."
    total = len(selection.candidates)
    yield f"Agreement {ranking.agreement:.0%} ({round(ranking.agreement * total)} of {total})."


def _thin_evidence(selection: Selection) -> Iterator[str]:
    if selection.only_checks or any(case.generated for case in selection.inputs):
        return
    rivals = sum(cluster.size for cluster in selection.ranking.selectable) > 1
    if selection.ranking.tied:
        yield "That is a tie. --extra 100 generates inputs that may break it."
    elif rivals and len(selection.inputs) < _FEW_INPUTS:
        yield f"That rests on {counted(len(selection.inputs), 'input')}. --extra 100 generates more."


def first_trouble(selection: Selection, cluster: Cluster) -> Trouble | None:
    """The first member's first missed example, or else its first error that no example asks for."""
    failed = (
        at
        for at, outcome in enumerate(cluster.outcomes)
        if outcome.kind not in (Kind.VALUE, Kind.UNKNOWN) and not selection.inputs[at].raises
    )
    position = cluster.missed[0] if cluster.missed else next(failed, None)
    if position is None:
        return None
    candidate, outcome = selection.face_of(cluster), cluster.outcomes[position]
    if outcome.failure:
        outcome = selection.results.row_of(candidate.index)[position]  # Its own message and line.
    item = selection.inputs[position]
    call = shorten(item.call_text(selection.entry, 60), 60)
    if outcome.failure:
        said = f"{call}: {failure_text(outcome)}" if cluster.loads else failure_text(outcome)
        return Trouble(candidate, said, outcome.failure.line)
    expected = " and ".join(map(expectation_text, item.examples))
    return Trouble(candidate, f"{call} gave {outcome.text(60)}, expected {expected}")


def misread_inputs(selection: Selection) -> Iterator[str]:
    """`[1, 2, 3]` as a whole file is three calls, which fit a function of one list but cannot work."""
    given = [(at, item) for at, item in enumerate(selection.inputs) if not item.generated]
    if not given or not all(_ONE_NUMBER.fullmatch(it.call_text(None, 60)) for _, it in given):
        return
    outcomes = [cluster.outcomes[at] for cluster in selection.clusters if cluster.loads for at, _ in given]
    errors = {it.failure.names[0] if it.failure else None for it in outcomes}
    if "TypeError" in errors and None not in errors:
        call = given[0][1].call_text(selection.entry, 60)
        yield f"Every call failed, such as {call}. If the argument is a list, write it as `- [[1, 2, 3]]`."
