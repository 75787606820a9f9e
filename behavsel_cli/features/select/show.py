"""What `show` prints: everything known of one candidate."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from typing import TYPE_CHECKING, Any

from behavsel_cli.behaviour.difference import Contrast, contrast
from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.expectations import misses_example
from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.result import Result
from behavsel_cli.report.text import (
    expectation_text,
    frame_lines,
    label,
    labels,
    outcome_text,
    safe,
    source_line,
)

if TYPE_CHECKING:
    from rich.console import Console

_LONGEST_VALUE, _LONGEST_PRINTED = 2000, 20_000
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
Line = tuple[str, str]  # Text and style.


@dataclass(frozen=True)
class Observation:
    outcome: Outcome
    missed: bool
    versus_pick: Contrast


@dataclass(frozen=True)
class Account:
    selection: Selection
    candidate: Candidate
    pick: Candidate | None
    sameness: Sameness

    @property
    def cluster(self) -> Cluster:
        return next(it for it in self.selection.clusters if self.candidate.index in it.members)

    @property
    def other(self) -> Candidate | None:
        """The first pick, unless this is it."""
        return None if self.pick is self.candidate else self.pick

    def calls(self) -> Iterator[Observation]:
        row_of, inputs = self.selection.results.row_of, self.selection.inputs
        ours, theirs = (
            as_compared(row_of(it.index), inputs) for it in (self.candidate, self.other or self.candidate)
        )
        for item, outcome, got, picked in zip(
            inputs, row_of(self.candidate.index), ours, theirs, strict=True
        ):
            comparable = self.other and picked.kind is not Kind.UNKNOWN
            versus = (
                contrast(item, picked, got, self.sameness)
                if comparable
                else Contrast(item, picked, got, False)
            )
            yield Observation(outcome, misses_example(outcome, item, self.sameness), versus)

    def source_diff(self) -> list[str]:
        if not self.other:
            return []
        before, after = (
            it.program.as_in_file.removesuffix("\n").split("\n") for it in (self.other, self.candidate)
        )
        return list(unified_diff(before, after, self.other.path, self.candidate.path, lineterm=""))


class ShowResult(Result[Account]):
    def document(self) -> Document:
        return account_document(self.record)

    def show(self, out: "Console") -> None:
        show_account(self.record, out)


def account_document(account: Account) -> Document:
    selection, candidate, pick = account.selection, account.candidate, account.pick

    def call_fields(call: Observation) -> dict[str, Any]:
        failure, versus = call.outcome.failure, call.versus_pick
        return {
            "input": versus.input.call_text(selection.entry),
            "output": versus.got.text(),
            "message": failure.message if failure else None,
            "traceback": [
                {"line": line, "function": function, "source": source_line(candidate, line)}
                for line, function in (failure.frames if failure else ())
            ],
            "printed": call.outcome.printed,
            "misses_example": call.missed,
            "differs": versus.differs,
            "first_pick": versus.expected.text() if pick else None,
            "where": versus.where or None,
        }

    fields = {
        "entry": selection.entry,
        "index": candidate.index,
        "path": candidate.path,
        "cluster": account.cluster.members,
        "passes_examples": account.cluster.passes_examples,
        "unstable": candidate.index in selection.unstable,
        "first_pick": {"index": pick.index, "path": pick.path} if pick else None,
        "outcomes": list(map(call_fields, account.calls())),
        "source": candidate.program.source,
        "diff": "".join(f"{line}\n" for line in account.source_diff()) if pick else None,
    }
    return document(selection.isolation, fields)


def show_account(account: Account, out: "Console") -> None:
    from behavsel_cli.report.terminal import text

    blocks = (_summary(account), _outcomes(account), _source(account))
    lines = [text(safe(line.expandtabs(4)), style) for block in blocks for line, style in (("", ""), *block)]
    out.print(*lines[1:], sep="\n", soft_wrap=True)


def _summary(account: Account) -> Iterator[Line]:
    selection, candidate, cluster = account.selection, account.candidate, account.cluster
    yield f"Candidate {candidate.index}: {candidate.path}", "bold"
    peers = [selection.by_index[index] for index in cluster.members if index != candidate.index]
    yield f"Behaves like {labels(peers)}." if peers else "No other candidate behaves like it.", ""
    if cluster.missed and cluster.loads:
        yield f"Misses {counted(len(cluster.missed), 'example')}.", "yellow"
    if candidate.index in selection.unstable:
        yield "Disagreed with itself under other seeds.", "yellow"
    if account.other:
        yield f"The first pick is {label(account.other)}.", ""
    else:
        yield "It is the first pick." if account.pick else "There is no first pick to compare it with.", ""


def _outcomes(account: Account) -> Iterator[Line]:
    for call in account.calls():
        outcome, versus = call.outcome, call.versus_pick
        item = versus.input
        if account.cluster.loads:
            yield item.call_text(account.selection.entry, _LONGEST_VALUE), "bold"
        else:
            yield "It does not load", "bold"
        result = outcome_text(versus.got, _LONGEST_VALUE)
        yield from ((f"  {line}", "red" if outcome.failure else "") for line in result.split("\n"))
        yield from ((f"    {line}", "dim") for line in frame_lines(account.candidate, outcome))
        yield from _printed(outcome.printed)
        if not account.cluster.loads:
            return
        if call.missed and not item.checks_itself:
            yield f"  expected {' and '.join(map(expectation_text, item.examples))}", "yellow"
        if versus.differs:
            yield f"  first pick: {versus.expected.text(_LONGEST_VALUE)}", "yellow"
        if versus.where:
            yield f"  {versus.where}", "yellow"


def _printed(printed: str) -> Iterator[Line]:
    if printed:
        yield "  printed:", "dim"
        lines = shorten(printed, _LONGEST_PRINTED).removesuffix("\n").split("\n")
        yield from ((f"    {line}", "") for line in lines)
    if len(printed) > _LONGEST_PRINTED:
        yield "  --json has more of what it printed.", "dim"


def _source(account: Account) -> Iterator[Line]:
    if not account.other:
        yield "Source", "bold"
        lines = account.candidate.program.as_in_file.removesuffix("\n").split("\n")
        yield from ((f"{number:4} {line}".rstrip(), "") for number, line in enumerate(lines, 1))
    elif changes := account.source_diff():
        yield "Source, against the first pick", "bold"
        yield from ((line, _DIFF_STYLES.get(line[0], "")) for line in changes)
    else:
        yield "Its source is the same as the first pick's.", ""
