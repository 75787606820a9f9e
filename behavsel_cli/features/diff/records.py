"""What `diff` found."""

from dataclasses import dataclass, field
from enum import StrEnum

from behavsel_cli.behaviour.difference import Contrast
from behavsel_cli.model.programs import Candidate, Isolation


class Verdict(StrEnum):
    DIFFERS = "differs"
    NO_DIFFERENCE_FOUND = "no_difference_found"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Finding:
    candidate: Candidate
    verdict: Verdict
    compared: int
    contrast: Contrast | None = None  # Shrunk and confirmed. With a driver, the first probe that differs.
    probes: list[Contrast] = field(default_factory=list)  # With a driver, every probe.
    note: str = ""  # Why it is inconclusive.


@dataclass(frozen=True)
class Differences:
    entry: str | None
    reference: Candidate
    findings: list[Finding]
    compared: int
    skipped: int  # Inputs on which the reference raised or hung.
    exhaustive: bool  # Every point of an explicit domain was tried.
    isolation: Isolation

    def alike(self) -> list[list[Finding]]:
        """The candidates that differ, with those that fail alike together. Largest group first."""
        groups: dict[tuple[str, ...], list[Finding]] = {}
        for finding in self.findings:
            if finding.contrast:
                contrasts = [probe for probe in finding.probes if probe.differs] or [finding.contrast]
                key = tuple(part for it in contrasts for part in (it.input.identity, it.got.text()))
                # Any two failed asserts have the same class, so a probe's message tells them apart.
                key += tuple(str(it.got.failure) for it in finding.probes if it.differs)
                groups.setdefault(key, []).append(finding)
        return sorted(groups.values(), key=lambda group: -len(group))
