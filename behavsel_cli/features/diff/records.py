"""What `diff` found."""

from dataclasses import dataclass, field
from enum import StrEnum

from behavsel_cli.behaviour.difference import Contrast
from behavsel_cli.model.cases import Case, Expectation
from behavsel_cli.model.programs import Candidate, Isolation


class Verdict(StrEnum):
    DIFFERS = "differs"
    NO_DIFFERENCE_FOUND = "no_difference_found"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Counterexample(Contrast):
    earlier: tuple[Case, ...] = ()  # Calls that must come first, in the same process.
    missed: Expectation | None = None  # An example that it fails, where the reference shows no difference.

    @property
    def strangeness(self) -> int:
        return max(case.strangeness for case in (*self.earlier, self.input))

    def calls_text(self, entry: str | None, limit: int | None = None) -> str:
        return "; ".join(case.call_text(entry, limit) for case in (*self.earlier, self.input))


@dataclass(frozen=True)
class Finding:
    candidate: Candidate
    verdict: Verdict
    compared: int
    contrast: Counterexample | None = None  # Shrunk and confirmed.
    probes: list[Counterexample] = field(default_factory=list)  # Every case that checks itself.
    note: str = ""  # Why it is inconclusive.
    unusual: bool = False  # It differs only on inputs unlike the user's.


@dataclass(frozen=True)
class Differences:
    entry: str | None
    reference: Candidate
    findings: list[Finding]
    cases: list[Case]  # Those that the reference answered.
    skipped: int  # Inputs that are invalid for the reference, or too heavy.
    exhaustive: bool  # Every candidate was compared on every point of an explicit domain.
    isolation: Isolation

    @property
    def compared(self) -> int:
        return len(self.cases)

    def alike(self) -> list[list[Finding]]:
        """The candidates that differ, with those that fail alike together. Unusual ones come last."""
        groups: dict[tuple[str, ...], list[Finding]] = {}
        for finding in self.findings:
            if finding.contrast:
                contrasts = [probe for probe in finding.probes if probe.differs] or [finding.contrast]
                key = tuple(part for it in contrasts for part in (it.calls_text(None), it.got.text()))
                # Any two failed asserts have the same class, so a probe's message tells them apart.
                key += tuple(str(it.got.failure) for it in finding.probes if it.differs)
                groups.setdefault(key, []).append(finding)
        return sorted(groups.values(), key=lambda group: (group[0].unusual, -len(group)))
