"""Generates a task's extra inputs, with a few of its programs as scouts."""

from collections.abc import Hashable, Sequence
from itertools import chain, zip_longest

from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.model.inputs import Input, Sameness
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import CallKind, Program
from behavsel_cli.model.tasks import Task
from behavsel_cli.probe.exploring import Sighting, explore
from behavsel_cli.probe.harvest import spread
from behavsel_cli.probe.maker import CallMaker, Maker, StdinMaker
from behavsel_cli.run.runner import Runner

_MOST_SCOUTS, _FEWEST_SCOUTS, _SCOUTING_CALLS = 8, 3, 1000
_TRIAL_PROGRAMS = 20
_HEAVY = (Kind.UNKNOWN, Kind.TIMEOUT, Kind.MEMORY)


def maker_for(task: Task, witnesses: Sequence[Program], runner: Runner) -> Maker:
    """`witnesses` are the programs that are most likely to be right."""
    seed = runner.settings.seed
    if task.harness.kind is CallKind.STDIN:
        return StdinMaker(task.inputs, seed)
    programs = [*witnesses, *(candidate.program for candidate in task.candidates)]
    tried = spread(witnesses, _TRIAL_PROGRAMS)
    harness = task.harness_for(witnesses[0])
    return CallMaker(
        task.inputs, programs, witnesses, harness.entry or "", seed, lambda it: runner.run(tried, it, harness)
    )


def generate(
    maker: Maker,
    count: int,
    groups: Sequence[Sequence[Program]],
    task: Task,
    sameness: Sameness,
    runner: Runner,
) -> list[Input]:
    """Scouts come from each of `groups` in turn."""
    whole_programs = task.harness.kind is CallKind.STDIN
    wanted = (
        _FEWEST_SCOUTS if whole_programs else max(_FEWEST_SCOUTS, min(_MOST_SCOUTS, _SCOUTING_CALLS // count))
    )
    in_turn = chain.from_iterable(zip_longest(*(spread(group, wanted) for group in groups[: 2 * wanted])))
    scouts = runner.distinct(
        [program for program in in_turn if program and task.harness_for(program) is task.harness]
    )

    def scout(inputs: list[Input]) -> list[Sighting]:
        answers = Answers(sameness.unordered)
        traces = runner.trace(scouts[:wanted], inputs, task.harness)
        # A scout that hangs on most inputs says nothing about any of them.
        traces = [it for it in traces if 2 * sum(call[0].kind in _HEAVY for call in it) <= len(it)] or traces
        sightings = [
            _sighting([trace[at] for trace in traces], answers, sameness) for at in range(len(inputs))
        ]
        # Standard input that most programs choke on has lost its format.
        return [it._replace(unfit=True) if whole_programs and it.rejected else it for it in sightings]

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
