"""What `doctor` found."""

from dataclasses import dataclass

from behavsel_cli.model.programs import Isolation


@dataclass(frozen=True)
class Health:
    stopped: dict[
        Isolation, dict[str, bool]
    ]  # For each boundary that works, whether it stopped each attempt.
    obstacles: dict[Isolation, str]  # Why each of the others does not.
    extras: dict[str, bool]

    @property
    def isolation(self) -> Isolation | None:
        """The one that other commands would use."""
        return next(iter(self.stopped), None)
