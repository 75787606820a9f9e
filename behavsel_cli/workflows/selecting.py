"""Runs a task's candidates, clusters them and picks."""

from collections.abc import Callable
from dataclasses import replace

from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.effects import as_compared, effective
from behavsel_cli.behaviour.grouping import first_of_each
from behavsel_cli.behaviour.questions import best_question
from behavsel_cli.behaviour.ranking import contenders, rank
from behavsel_cli.behaviour.sameness import same_outcomes
from behavsel_cli.behaviour.typical import typical_member
from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.model.inputs import Expectation, Input, Relation, Sameness
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import CallKind
from behavsel_cli.model.results import Cluster, Question, Ranking, Reaction, Selection
from behavsel_cli.model.tasks import GENERATED_BY_DEFAULT, Strategy, Task
from behavsel_cli.model.values import Unreadable
from behavsel_cli.run.fingerprint import fingerprint
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.tasks import run_reference

Oracle = Callable[[Question], Expectation | Reaction]


class _Evidence:
    """The inputs so far, and what each candidate did on them."""

    def __init__(self, task: Task, sameness: Sameness, runner: Runner, details: bool) -> None:
        self._task, self._sameness, self._runner, self._details = task, sameness, runner, details
        self.inputs: list[Input] = []
        self.rows: dict[int, Row] = {candidate.index: [] for candidate in task.candidates}

    def add(self, inputs: list[Input]) -> None:
        programs = [candidate.program for candidate in self._task.candidates]
        outcomes = self._runner.run(programs, inputs, self._task.harness, self._details)
        joined: dict[tuple[int, int], Row] = {}  # Candidates that share both rows go on sharing one.
        for (index, old), new in zip(list(self.rows.items()), outcomes, strict=True):
            key = (id(old) if old else 0, id(new))
            self.rows[index] = joined[key] = joined.get(key) or old + new
        self.inputs += inputs

    def drop(self, position: int) -> None:
        del self.inputs[position]
        for row in {id(row): row for row in self.rows.values()}.values():
            del row[position]

    def clusters(self) -> list[Cluster]:
        return find_clusters(self.rows, self.inputs, self._sameness)


def select(
    task: Task, strategy: Strategy, runner: Runner, details: bool = True, oracle: Oracle | None = None
) -> Selection:
    """Without `details` it is quicker, and errors carry only their class.

    Questions go to `oracle`, or else to the task's reference.
    """
    probing = task.harness.kind is CallKind.PROBE
    if probing and (strategy.extra or strategy.ask):
        raise UsageError("With --driver the probes are the only inputs: leave out --extra and --ask.")
    evidence = _Evidence(task, strategy.sameness, runner, details)
    evidence.add(runner.probes(task.harness, strategy.sameness) if probing else task.inputs)
    extra = GENERATED_BY_DEFAULT if strategy.extra is None and strategy.ask else strategy.extra
    if extra:
        evidence.add(_generated(task, extra, evidence, strategy.sameness, runner))
    if not evidence.inputs:
        raise NoInputsError(tried_to_generate=bool(extra))
    clusters = evidence.clusters()
    oracle = oracle or (reference_oracle(task, runner) if task.reference else None)
    if oracle and strategy.ask:
        clusters = _ask(oracle, strategy.ask, evidence, clusters)
    unstable = _unstable(task, strategy, evidence, runner)
    ranking = rank(clusters, evidence.inputs, strategy.rank, unstable)
    return Selection(
        entry=task.harness.entry,
        candidates=task.candidates,
        inputs=evidence.inputs,
        rows=evidence.rows,
        clusters=clusters,
        ranking=ranking,
        selected=_picks(task, ranking, evidence, strategy.budget),
        isolation=runner.isolation,
        unstable=sorted(unstable),
    )


def _picks(task: Task, ranking: Ranking, evidence: _Evidence, budget: int) -> list[int]:
    if not ranking.by_consensus:
        return first_of_each((cluster.members for cluster in ranking.selectable), budget)
    programs = {candidate.index: candidate.program for candidate in task.candidates}
    return [
        typical_member(
            {index: fingerprint(programs[index], exact=False) for index in it.members}, evidence.rows
        )
        for it in ranking.selectable[:budget]
    ]


def _generated(
    task: Task, count: int, evidence: _Evidence, sameness: Sameness, runner: Runner
) -> list[Input]:
    from behavsel_cli.workflows.extra_inputs import generate, maker_for

    programs = {candidate.index: candidate.program for candidate in task.candidates}
    clusters = evidence.clusters()
    groups = [[programs[index] for index in it.members] for it in contenders(clusters) or clusters]
    maker = maker_for(task, [program for group in groups for program in group], runner)
    return generate(maker, count, groups, task, sameness, runner)


def _ask(oracle: Oracle, most: int, evidence: _Evidence, clusters: list[Cluster]) -> list[Cluster]:
    asked: list[Input] = []
    while len(asked) < most and (best := best_question(clusters, evidence.inputs, asked)):
        position, question = best
        asked.append(question.input)
        answer = oracle(question)
        if answer is Reaction.STOP:
            break
        if isinstance(answer, Expectation):
            evidence.inputs[position] = replace(question.input, examples=(answer,))
        elif len(evidence.inputs) > 1:
            evidence.drop(position)
        clusters = evidence.clusters()
    return clusters


def reference_oracle(task: Task, runner: Runner) -> Oracle:
    """The reference sees only the questions. An input that it fails on is taken to be invalid."""

    def answer(question: Question) -> Expectation | Reaction:
        [outcome] = effective(
            run_reference(task, [runner.with_full_time(question.input, task.harness)], runner)
        )
        if outcome.kind is not Kind.VALUE or type(outcome.value) is Unreadable:
            return Reaction.INVALID
        return Expectation(Relation.EQUALS, outcome.value)

    return answer


def _unstable(task: Task, strategy: Strategy, evidence: _Evidence, runner: Runner) -> set[int]:
    def changed(before: Outcome, after: Outcome, item: Input) -> bool:
        known = all(
            it.kind is not Kind.UNKNOWN and type(it.value) is not Unreadable for it in (before, after)
        )
        return known and not same_outcomes(before, after, item.sameness or strategy.sameness)

    unstable: set[int] = set()
    for again in range(1, strategy.repeat + 1):
        with Runner(replace(runner.settings, seed=runner.settings.seed + again)) as other:
            rows = other.run(
                [candidate.program for candidate in task.candidates], evidence.inputs, task.harness
            )
        for candidate, row in zip(task.candidates, rows, strict=True):
            before, after = (as_compared(it, evidence.inputs) for it in (evidence.rows[candidate.index], row))
            if any(map(changed, before, after, evidence.inputs)):
                unstable.add(candidate.index)
    return unstable
