"""What `diff --base` found."""

from dataclasses import dataclass, field

from behavsel_cli.features.diff.records import Differences, Finding
from behavsel_cli.model.programs import Isolation


@dataclass(frozen=True)
class Change:
    """A function or class that was compared, or something that could not be."""

    entry: str  # As `pkg.module:name`, or a file's path.
    differences: Differences  # With one finding.
    lines_not_run: list[int] = field(default_factory=list)  # Changed ones, in the working tree's file.

    @property
    def finding(self) -> Finding:
        return self.differences.findings[0]


@dataclass(frozen=True)
class Changes:
    base: str
    entry: str | None
    rows: list[Change]
    isolation: Isolation
