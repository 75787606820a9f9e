"""How many inputs the functions that use one change get, so that a change with many users stays quick."""

from behavsel_cli.features.diff.diffing import GENERATED
from behavsel_cli.features.diff.records import Finding, Verdict

FEWEST_GENERATED = 100
_MOST_SEARCHED = 8  # Users of a change that is known to differ. The rest get only the tests' calls.


class Budget:
    def __init__(self) -> None:
        self._users = 0
        self._differs = False
        self.is_settled = False  # Whether its users can add nothing to the exit code.

    @property
    def inputs(self) -> int:
        if self._differs and self._users >= _MOST_SEARCHED:
            return 0
        return max(0 if self.is_settled else GENERATED >> self._users, FEWEST_GENERATED)

    def note(self, finding: Finding, is_private: bool, is_user: bool) -> None:
        """A private function's difference may never reach a caller, so only its agreement settles much."""
        self._users += bool(is_user and finding.compared)
        self._differs |= finding.verdict is Verdict.DIFFERS and not is_private
        self.is_settled |= self._differs or (finding.verdict is Verdict.NO_DIFFERENCE_FOUND and is_private)
