"""The options of `diff --base`."""

import os
from dataclasses import dataclass
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.features.diff.options import DiffOptions

_NOT_FOR_REVISIONS = ("driver", "stdin", "glob", "ref", "reference")
_FOR_ONE_FUNCTION = ("examples", "guesses", "statement", "generator", "validator", "checker", "domain")


@dataclass(frozen=True, kw_only=True)
class ChangesOptions(DiffOptions):
    write_tests: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in _NOT_FOR_REVISIONS:
            if getattr(self, name):
                raise UsageError(f"--{name} does not go with --base.")
        if self.write_tests and os.path.lexists(self.write_tests):
            raise UsageError(
                f"--write-tests {self.write_tests}: it exists, and would be lost. Name a new file."
            )

    @property
    def for_one_function(self) -> list[str]:
        """Those that were given, and mean nothing without a function's name."""
        listed = ["inputs"] if self.inputs is not None and self.python_inputs is None else []
        return listed + [name for name in _FOR_ONE_FUNCTION if getattr(self, name)]
