"""Runs a task's candidates, clusters them and picks."""

from contextlib import closing
from dataclasses import replace

from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.grouping import first_of_each
from behavsel_cli.behaviour.questions import best_question
from behavsel_cli.behaviour.ranking import contenders, rank
from behavsel_cli.behaviour.results import Results
from behavsel_cli.behaviour.sameness import same_outcomes
from behavsel_cli.behaviour.typical import typical_member
from behavsel_cli.errors import NoInputsError
from behavsel_cli.features.select.evidence import Evidence
from behavsel_cli.features.select.options import Oracle, SelectOptions
from behavsel_cli.features.select.records import Selection
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.clusters import Cluster, Question, Ranking, Reaction
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Unreadable
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.task import GENERATED_BY_DEFAULT, Observer, Task


def select(task: Task, options: SelectOptions, runner: Runner, observer: Observer) -> Selection:
    sameness = options.sameness()
    evidence = Evidence(task, sameness, runner, details=not options.brief)
    results = evidence.results
    evidence.add(task.inputs)
    evidence.settle()
    needs_inputs = options.ask or options.generator or (options.brief and not task.inputs)
    extra = GENERATED_BY_DEFAULT if options.extra is None and needs_inputs else options.extra
    if extra:
        evidence.add(_generated(task, extra, evidence, sameness, runner))
        evidence.settle()
    if not results.cases:
        raise NoInputsError(tried_to_generate=bool(extra))
    clusters = evidence.clusters()
    oracle = _reference_oracle(task, runner) if task.reference else options.oracle
    if oracle and options.ask:
        clusters = _ask(oracle, options.ask, evidence, clusters, observer)
    unstable = _unstable(task, options.repeat, sameness, results, runner)
    ranking = rank(clusters, results.cases, options.method, unstable)
    return Selection(
        entry=task.harness.entry,
        candidates=task.candidates,
        results=results,
        clusters=clusters,
        ranking=ranking,
        selected=_picks(task, ranking, evidence, options.budget, runner),
        isolation=runner.isolation(task.harness),
        sameness=sameness,
        min_agreement=options.min_agreement,
        unstable=sorted(unstable),
    )


def _picks(task: Task, ranking: Ranking, evidence: Evidence, budget: int, runner: Runner) -> list[int]:
    if not ranking.by_consensus:
        return first_of_each((cluster.members for cluster in ranking.selectable), budget)
    return [
        typical_member(
            {index: runner.twin_key(evidence.programs[index], task.harness) for index in cluster.members},
            evidence.results,
        )
        for cluster in ranking.selectable[:budget]
    ]


def _generated(task: Task, count: int, evidence: Evidence, sameness: Sameness, runner: Runner) -> list[Case]:
    from behavsel_cli.tasks.scouting import generate, maker_for

    clusters = evidence.clusters()
    groups = [[evidence.programs[index] for index in it.members] for it in contenders(clusters) or clusters]
    maker = maker_for(task, [program for group in groups for program in group], runner)
    return generate(maker, count, groups, task, sameness, runner)


def _ask(
    oracle: Oracle, most: int, evidence: Evidence, clusters: list[Cluster], observer: Observer
) -> list[Cluster]:
    asked: list[Case] = []
    cases = evidence.results.cases
    while len(asked) < most and (best := best_question(clusters, cases, asked)):
        position, question = best
        asked.append(question.input)
        answer = oracle(question)
        observer.answered(question.input, answer)
        if answer is Reaction.STOP:
            break
        if isinstance(answer, Expectation):
            cases[position] = replace(question.input, examples=(answer,))
        elif len(cases) > 1:
            evidence.results.drop([position])
        clusters = evidence.clusters()
    return clusters


def _reference_oracle(task: Task, runner: Runner) -> Oracle:
    """The reference sees only the questions. An input that it fails on is taken to be invalid."""

    def answer(question: Question) -> Expectation | Reaction:
        [outcome] = as_compared(task.run_reference(runner, [question.input]), [question.input])
        if outcome.kind is not Kind.VALUE or type(outcome.value) is Unreadable:
            return Reaction.INVALID
        return Expectation(Relation.EQUALS, outcome.value)

    return answer


def _unstable(task: Task, repeats: int, sameness: Sameness, results: Results, runner: Runner) -> set[int]:
    def changed(before: Outcome, after: Outcome, item: Case) -> bool:
        known = all(
            it.kind is not Kind.UNKNOWN and type(it.value) is not Unreadable for it in (before, after)
        )
        return known and not same_outcomes(before, after, item.sameness or sameness)

    unstable: set[int] = set()
    for again in range(1, repeats + 1):
        with closing(Pool(replace(runner.settings, seed=runner.settings.seed + again))) as pool:
            rows = task.harness.run(Runner(pool), task.programs, results.cases)
        for candidate, row in zip(task.candidates, rows, strict=True):
            before, after = (as_compared(it, results.cases) for it in (results.row_of(candidate.index), row))
            if any(map(changed, before, after, results.cases)):
                unstable.add(candidate.index)
    return unstable
