"""The steps that make up inputs, from those most like the user's to those least like them."""

from collections.abc import Sequence
from functools import cache

from behavsel_cli.features.diff.comparing import Comparison
from behavsel_cli.features.diff.coverage import Coverage, Route
from behavsel_cli.features.diff.thresholds import threshold_cases
from behavsel_cli.inputs.making.maker import FAR, Axis, Maker, spread
from behavsel_cli.model.cases import Case

# Shares of the inputs. What a step leaves unspent goes to the last.
_FIRST_ROUND, _ROUND, _THRESHOLDS = 0.1, 0.15, 0.25
_ROUNDS_LIKE_SEEDS = 2  # After the first, which is short since it exposes most wrong programs.
_MOST_WIDE_ROUNDS = 6  # Foreign inputs that the reference has no branch for are not counted.
_MOST_AXES, _AXES_OF_A_CASE = 10, 5  # An axis costs about 200 traced calls.
_COST_OF_HEAVY = 5  # In inputs. Tracing one to the limit takes as long as dozens of light ones.
_MOST_HEAVY = 40  # Where there were light inputs too.
_LARGEST = 2  # These are slow, and one is much like another.


class Search:
    def __init__(self, comparison: Comparison, maker: Maker) -> None:
        self._comparison, self._maker = comparison, maker
        reference = comparison.reference
        self._coverage = Coverage(reference.candidate.program, reference.harness, reference.runner)
        self._heavy: list[Case] = []
        self._left = 0
        self._complexity = cache(maker.complexity)

    def generate(self, count: int, given: Sequence[Case], with_heavy: bool) -> None:
        """The user's cases go with the first round, whose results give the scale for their tolerance."""
        comparison, self._left = self._comparison, count
        self._maker.measure_by_given()
        comparison.compare([*given, *self._light_cases(count * _FIRST_ROUND)])
        comparison.compare(self._rounds(_ROUNDS_LIKE_SEEDS, count * _ROUND))
        self._maker.widen()
        cases = self._rounds(1, count * _ROUND)
        starts = [*self._maker.seeds[:1], *self._coverage.parents()]
        cases += self.at_thresholds(starts, min(self._left, int(count * _THRESHOLDS)))
        comparison.compare(self._plainest_first(cases))
        comparison.compare(self._rounds(_MOST_WIDE_ROUNDS, count * _ROUND))
        if with_heavy or not comparison.answered:
            self._try_heavy()

    def at_thresholds(self, starts: Sequence[Case], most: int) -> list[Case]:
        if not self._comparison.in_question or most <= 0:
            return []
        axes: list[Axis] = []
        for case in starts:
            if len(axes) < _MOST_AXES and case.strangeness < FAR:
                axes += spread(self._maker.axes(case), _AXES_OF_A_CASE)
        cases = self._maker.allowed(threshold_cases(axes, self._follow, most))
        self._left -= len(cases)
        return self._plainest_first(cases)

    def _rounds(self, rounds: int, size: float) -> list[Case]:
        """Each builds on the branches that those before it reached."""
        cases = []
        for _ in range(rounds):
            if self._comparison.in_question and self._left > 0:
                cases += self._light_cases(size)
        return self._plainest_first(cases)

    def _light_cases(self, size: float) -> list[Case]:
        made = self._maker.make(min(self._left, int(size) + 1), self._coverage.parents())
        cases = self._plainest_first(made)
        light: list[Case] = []
        for case, route in zip(cases, self._follow(cases), strict=True):
            if self._coverage.is_provided_for(case, route):
                (self._heavy if route.heavy else light).append(case)
                self._left -= _COST_OF_HEAVY if route.heavy_for_any else 1
        return light

    def _try_heavy(self) -> None:
        heavy = sorted(self._heavy, key=self._complexity)
        if len(self._comparison.answered) > len(heavy):
            heavy = spread(heavy, _MOST_HEAVY)
        self._comparison.compare_heavy(heavy)
        if self._comparison.in_question:
            self._comparison.compare_heavy(self._maker.largest(_LARGEST))

    def _follow(self, cases: list[Case]) -> list[Route]:
        subjects = sorted(self._comparison.in_question, key=lambda it: it.found is not None)
        return self._coverage.follow(cases, [subject.program for subject in subjects])

    def _plainest_first(self, cases: Sequence[Case]) -> list[Case]:
        return sorted(cases, key=lambda case: (case.strangeness, self._complexity(case)))
