"""How long each program is waited for. Generated and guessed inputs have a budget; the user's have none."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from behavsel_cli.behaviour.bounds import Gaps
from behavsel_cli.behaviour.results import Results
from behavsel_cli.inputs.making.maker import spread
from behavsel_cli.inputs.making.order import bulk
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.sandbox.setup import ENDLESS, GLANCE, MOST_SLOW_CALLS, NOT_RUN, UNTIL_A_TIMEOUT, Patience

_SECOND_GLANCE = Patience(GLANCE, most_waits=4, stretches=False)
# One that has timed out gets one more run at its own pace. After that, most of its calls will hang too.
_AT_ITS_PACE = Patience(0.01, most_waits=2)
_LAST_GLANCE = Patience(0.005, most_waits=8, stretches=False)
_MOST_LAST_GLANCES = 2  # For a program that is too small for a whole timeout.
_FIRST_HELPING, _GROWTH = 4, 4  # Calls waited for at a time: the first few often show all that is needed.
_SHARE_PER_TIMEOUT = 0.05  # A program may time out once for each such share of the candidates that it is.
# If so many are slow they could outvote the rest, so each gets a whole timeout, until a few have used it.
_MANY, _FEW = 0.25, 4

Runs = dict[Patience, dict[int, Sequence[int]]]  # The positions that each row is to be run on.


class Field(NamedTuple):
    """The numbers of candidates that a cluster's size is measured by."""

    everyone: int
    running: int
    unfinished: int  # Of those in the running.


class Waiting:
    """With `most_timeouts`, every program is allowed that many, however small its share."""

    def __init__(self, results: Results, timeout: float) -> None:
        self._results, self._timeout = results, timeout
        self._slow_calls: Counter[int] = Counter()  # By row, of those that it finished on optional inputs.
        self._helpings: Counter[tuple[int, bool]] = Counter()  # By row, and whether they were optional.
        self._glanced: set[int] = set()  # The rows that have had a second glance.
        self._spent: set[int] = set()  # Those that have run out of time on an optional input.
        self._last_runs: Counter[int] = Counter()  # Since it was given up on.

    def gap(self, cluster: Cluster, field: Field, most_timeouts: float | None) -> list[int]:
        """Its unknown calls. Once it has been given up on, only those that had no glance."""
        timeouts = sum(map(_is_timeout, cluster.outcomes))
        given_up = timeouts >= (most_timeouts or cluster.size / field.everyone / _SHARE_PER_TIMEOUT)
        is_spent = self._part(cluster, field, most_timeouts) < 1 and self._place(cluster) in self._spent
        has_glances = not is_spent or self._last_runs[self._place(cluster)] < _MOST_LAST_GLANCES
        cases = self._results.cases
        return [
            at
            for at in cluster.unknown
            if not (given_up or (is_spent and cases[at].optional))
            or (cluster.outcomes[at] is NOT_RUN and (has_glances or not cases[at].optional))
            or (cases[at].examples and not cluster.missed)
        ]

    def too_heavy(self, gaps: Gaps, field: Field) -> set[int]:
        """Optional inputs that programs with a say have left, after all their slow calls."""
        slow = [it for it in gaps if self._slow_calls[self._place(it)] >= MOST_SLOW_CALLS]
        if sum(it.size for it in slow) < _SHARE_PER_TIMEOUT * field.running:
            self._spent.update(map(self._place, slow))
            return set()
        return {at for cluster in slow for at in cluster.unknown if self._results.cases[at].optional}

    def next_runs(self, gaps: Gaps, field: Field, most_timeouts: float | None) -> Runs:
        """One step for each cluster: a second glance, or a few calls with more time."""
        cases, runs = self._results.cases, defaultdict[Patience, dict[int, Sequence[int]]](dict)
        for cluster, gap in gaps.items():
            # The simplest first: a program that hangs on those will hardly finish the others.
            gap = sorted(gap, key=lambda at: bulk(cases[at]))
            gap = [at for at in gap if cases[at].examples] or gap
            allowed = set(self.gap(cluster, field, most_timeouts))
            given_up = len(allowed) < len(cluster.unknown)
            part = self._part(cluster, field, most_timeouts)
            for place in {self._results.places[index] for index in cluster.members}:
                untried = [at for at in gap if self._results.rows[place][at] is NOT_RUN]
                if untried and given_up:
                    is_paced = self._last_runs[place] or (
                        place in self._spent and _own_part(cluster, field) < 1
                    )
                    runs[_LAST_GLANCE if is_paced else _AT_ITS_PACE][place] = untried
                    self._last_runs[place] += 1
                elif untried and (place not in self._glanced or len(untried) == len(gap)):
                    self._glanced.add(place)
                    runs[_SECOND_GLANCE][place] = untried
                elif own := [at for at in gap if not cases[at].optional]:
                    runs[UNTIL_A_TIMEOUT][place] = self._helping(place, own)
                elif left := [at for at in gap if at in allowed]:
                    brief = max(part * self._timeout / 2, GLANCE) if part < 1 else None
                    run = runs[Patience(brief, most_waits=1, stretches=False)]
                    if brief or most_timeouts or _own_part(cluster, field) >= 1 or len(run) < _FEW:
                        run[place] = self._helping(place, left)
        return runs

    def note(self, patience: Patience, place: int, positions: Sequence[int], slow_calls: int) -> None:
        """Hears how one of `next_runs` went."""
        row, optional = self._results.rows[place], self._results.cases[positions[0]].optional
        if patience.most_waits == 1:
            if slow_calls <= 1 or not optional:  # One may only have filled a cache.
                self._helpings[place, optional] += 1
            ran_out = (row[at].kind is Kind.UNKNOWN or _is_timeout(row[at]) for at in positions)
            if optional and any(ran_out):
                self._spent.add(place)
        if optional:
            self._slow_calls[place] += slow_calls

    def _helping(self, place: int, gap: list[int]) -> list[int]:
        optional = self._results.cases[gap[0]].optional
        if optional and self._slow_calls[place] > 1:  # These may be its last, so not only trivial ones.
            return spread(gap, _FIRST_HELPING)
        return gap[: _FIRST_HELPING * _GROWTH ** self._helpings[place, optional]]

    def _part(self, cluster: Cluster, field: Field, most_timeouts: float | None) -> float:
        """How much of a timeout it is worth on an optional input."""
        if most_timeouts or (field.unfinished >= _MANY * field.running and len(self._spent) < _FEW):
            return 1
        return _own_part(cluster, field)

    def _place(self, cluster: Cluster) -> int:
        return self._results.places[cluster.members[0]]


def _own_part(cluster: Cluster, field: Field) -> float:
    return cluster.size / field.running / _SHARE_PER_TIMEOUT


def _is_timeout(outcome: Outcome) -> bool:
    """One that was waited for."""
    return outcome.kind is Kind.TIMEOUT and outcome is not ENDLESS
