"""How much time each call gets.

Hangs would dwarf all other work if every call had the full timeout. So a generated input, or any
input after a program's first timeout, gets a limit scaled from what the program and its peers needed.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from behavsel_cli.model.inputs import Input
from behavsel_cli.model.programs import CallKind, RunSettings

_AFTER_TIMEOUT = 0.01
_FOR_GENERATED = 0.03
_FIRST_EVER_CALL = 1.0
_OWN_MARGIN, _PEER_MARGIN = 3, 4
_SLOW_IMPORTS = 30.0
_MOST_CUTS = 6
_MOST_RELOADING = 1.0


@dataclass
class Pace:
    """What is known of one program's speed. It lasts as long as the program does."""

    tried: bool = False
    slowest: float = 0.0  # Of the calls that it finished; generated inputs would let it creep up.
    timed_out: bool = False
    missed_example: bool = False
    stuck_loading: bool = False
    allowance: float = 1.0  # Seconds that it may still waste on scaled limits. Slow calls that end earn more.


class Limits:
    """The limits for one list of inputs."""

    def __init__(self, inputs: Sequence[Input], settings: RunSettings, kind: CallKind, persist: bool) -> None:
        self._persist = persist
        self._inputs = inputs
        self._settings = settings
        self._timeout = settings.timeout_for(kind)
        self.full = [item.timeout or self._timeout for item in inputs]
        self.peer_seconds: dict[int, float] = {}
        self._usual: dict[tuple[bool, bool], bytes] = {}

    def packed(self, pace: Pace, slow_imports: bool) -> bytes:
        """Loading's limit and then each call's, as the server takes them."""
        key = (pace.tried, slow_imports)
        usual = not pace.slowest and not pace.timed_out
        if usual and key in self._usual:
            return self._usual[key]
        loading = max(self._timeout, _SLOW_IMPORTS if slow_imports else 0)
        packed = array("d", [loading, *(self.of(position, pace) for position in range(len(self.full)))])
        return self._usual.setdefault(key, packed.tobytes()) if usual else packed.tobytes()

    def of(self, position: int, pace: Pace) -> float:
        item, full = self._inputs[position], self.full[position]
        if self._settings.full_timeouts or item.probe is not None or item.timeout:
            return full
        if self.is_trial(position, pace):
            return min(full, _FIRST_EVER_CALL)
        # An example cut short would leave it open whether the program may be selected.
        if not item.generated and (not pace.timed_out or (item.examples and not pace.missed_example)):
            return full
        floor = _AFTER_TIMEOUT if pace.timed_out else _FOR_GENERATED
        scaled = max(_OWN_MARGIN * pace.slowest, _PEER_MARGIN * self.peer_seconds.get(position, 0))
        return min(full, max(floor, min(scaled, pace.allowance)))

    def is_trial(self, position: int, pace: Pace) -> bool:
        """With only generated inputs, the first gets a generous limit, to learn the program's pace."""
        return position == 0 and not pace.tried and self._inputs[0].generated

    def note_finish(self, position: int, pace: Pace, seconds: float) -> None:
        pace.allowance = max(pace.allowance, 0) + seconds / 2
        if not self._inputs[position].generated or self.is_trial(position, pace):
            pace.slowest = max(pace.slowest, seconds)

    def note_timeout(self, position: int, pace: Pace) -> bool:
        """Returns whether the call had its full time."""
        limit = self.of(position, pace)
        if pace.timed_out or self._inputs[position].generated:
            pace.allowance -= limit
        if limit < self.full[position]:
            return False
        pace.timed_out = True
        pace.missed_example |= bool(self._inputs[position].examples)
        return True

    def has_example(self, position: int) -> bool:
        return bool(self._inputs[position].examples)

    def gives_up(self, position: int, pace: Pace, cuts: int, reloading: float) -> bool:
        """Whether an input is not worth trying on a program that was cut short so often.

        Each cut costs a new child, so one that loads slowly would cost that again for every input.
        """
        if cuts < _MOST_CUTS or self._persist:
            return False
        return self._inputs[position].generated or (
            reloading > _MOST_RELOADING and self.of(position, pace) < self.full[position]
        )
