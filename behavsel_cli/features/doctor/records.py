"""What `doctor` found."""

from dataclasses import dataclass

from behavsel_cli.model.programs import Isolation


@dataclass(frozen=True)
class Health:
    # For each boundary that works, whether it stopped each attempt.
    stopped: dict[Isolation, dict[str, bool]]
    obstacles: dict[Isolation, str]  # Why each of the others does not.
    extras: dict[str, bool]
    packages: dict[str, str]  # For each large package that is installed, why the sandbox breaks it, if so.

    @property
    def isolation(self) -> Isolation | None:
        """The one that other commands would use."""
        return next(iter(self.stopped), None)
