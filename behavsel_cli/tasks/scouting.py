"""Generates a task's extra inputs, with a few of its programs as scouts."""

from collections.abc import Hashable, Sequence
from itertools import chain, zip_longest

from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.inputs.making.arguments.harvest import spread
from behavsel_cli.inputs.making.exploring import Sighting, explore
from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.task import Task

_FEWEST_SCOUTS, _SCOUTING_CALLS = 3, 1000
_HEAVY = (Kind.UNKNOWN, Kind.TIMEOUT, Kind.MEMORY)


def maker_for(task: Task, witnesses: Sequence[Program], runner: Runner) -> Maker:
    """`witnesses` are the programs that are most likely to be right."""

    def usual(seeds: Sequence[Case]) -> Maker:
        return task.harness.maker(runner, seeds, witnesses, task.programs)

    # Sorted, so that the order in which the user wrote them changes nothing.
    given = sorted(task.inputs, key=lambda case: (len(case.identity), case.identity))
    return task.own_maker(given, usual) if task.own_maker else usual(given)


def generate(
    maker: Maker,
    count: int,
    groups: Sequence[Sequence[Program]],
    task: Task,
    sameness: Sameness,
    runner: Runner,
) -> list[Case]:
    """Scouts come from each of `groups` in turn."""
    harness = task.harness
    wanted = max(_FEWEST_SCOUTS, min(harness.most_scouts, _SCOUTING_CALLS // count))
    in_turn = chain.from_iterable(zip_longest(*(spread(group, wanted) for group in groups[: 2 * wanted])))
    scouts = list({runner.twin_key(program, harness): program for program in in_turn if program}.values())

    def scout(inputs: list[Case]) -> list[Sighting]:
        answers = Answers()
        traces = harness.trace(runner, scouts[:wanted], inputs)
        # A scout that hangs on most inputs says nothing about any of them.
        traces = [it for it in traces if 2 * sum(call[0].kind in _HEAVY for call in it) <= len(it)] or traces
        sightings = [
            _sighting([trace[at] for trace in traces], answers, sameness) for at in range(len(inputs))
        ]
        return [it._replace(unfit=True) if harness.strict_format and it.rejected else it for it in sightings]

    return explore(maker, count, scout)


def _sighting(calls: list[tuple[Outcome, frozenset[str]]], answers: Answers, sameness: Sameness) -> Sighting:
    outcomes = [outcome for outcome, _ in calls]
    numbers = answers.of_column(outcomes, sameness)
    places: dict[int, int] = {}
    split = tuple(-1 if it.failure else places.setdefault(numbers[it], len(places)) for it in outcomes)
    signs: set[Hashable] = {split, tuple(bool(outcome.value) for outcome in outcomes)}
    signs.update((scout, branch) for scout, (_, branches) in enumerate(calls) for branch in branches)
    heavy = sum(outcome.kind in _HEAVY for outcome in outcomes)
    failed = sum(outcome.failure is not None for outcome in outcomes)
    rejected = failed > len(calls) * 0.6
    return Sighting(frozenset(signs), rejected, unfit=heavy > len(calls) / 4)
