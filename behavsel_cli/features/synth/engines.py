"""Chooses between enumeration and the solver."""

from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

from behavsel_cli.errors import has_extra, install_command
from behavsel_cli.features.synth.enumeration import Enumeration
from behavsel_cli.features.synth.records import Answered, Engine, Proposal, Sketch
from behavsel_cli.features.synth.stops import Deadline, UndecidedError

if TYPE_CHECKING:
    from behavsel_cli.features.synth.solving import Solving

_QUICK_TO_ENUMERATE = 2_000_000  # About a second's work.
_SOLVER_SHARE = 0.1


class Engines:
    def __init__(
        self,
        sketch: Sketch,
        entry: str,
        wanted: Engine,
        enumeration: Enumeration,
        deadline: Deadline,
        notify: Callable[[str], None],
    ) -> None:
        self.enumeration = enumeration
        self._sketch, self._entry, self._wanted = sketch, entry, wanted
        self._deadline, self._notify = deadline, notify
        self._solving: Solving | None = None
        large = wanted is Engine.AUTO and sketch.size > _QUICK_TO_ENUMERATE
        self.engine = Engine.Z3 if wanted is Engine.Z3 or (large and has_extra("z3")) else Engine.ENUMERATE
        if large and self.engine is Engine.ENUMERATE:
            notify(
                f"This sketch has many fills. If it is arithmetic, Z3 may be quicker: {install_command('z3')}"
            )

    def propose(self, examples: list[Answered]) -> Proposal | None:
        """The smallest fill that fits the examples. None means that no fill does."""
        if not examples:
            return Proposal(self._sketch.first_fill, self.engine, smallest=True)
        if self.engine is Engine.Z3:
            try:
                return self._solve(examples)
            except UndecidedError as error:
                self._deadline.remaining()
                if self._wanted is Engine.Z3:
                    raise
                self._notify(f"{error}. Enumerating instead.")
                self.engine = Engine.ENUMERATE
        return self.enumeration.propose(examples)

    def _solve(self, examples: list[Answered]) -> Proposal | None:
        from behavsel_cli.features.synth.solving import Solving

        self._solving = self._solving or Solving(self._sketch, self._entry)
        seconds = self._deadline.remaining()
        if self._wanted is Engine.AUTO:
            # No longer than enumeration would take, and with time left over for it.
            enumerating = min(self._sketch.size, 10**15) / _QUICK_TO_ENUMERATE
            seconds = min(seconds * _SOLVER_SHARE, enumerating)
        return self._solving.propose(examples, monotonic() + seconds)
