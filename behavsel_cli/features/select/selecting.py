"""Runs a task's candidates, clusters them and picks."""

from dataclasses import replace

from behavsel_cli.behaviour.grouping import first_of_each
from behavsel_cli.behaviour.questions import best_question
from behavsel_cli.behaviour.ranking import Rank, contenders
from behavsel_cli.behaviour.typical import Typical
from behavsel_cli.errors import NoInputsError
from behavsel_cli.features.select.evidence import Evidence
from behavsel_cli.features.select.options import Oracle, SelectOptions
from behavsel_cli.features.select.records import Selection
from behavsel_cli.features.select.settling import settle_most, settle_picks, settle_rows
from behavsel_cli.features.select.steadiness import Steadiness
from behavsel_cli.model.cases import Case, Expectation
from behavsel_cli.model.clusters import Flaws, Question, Ranking, Reaction
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.task import GENERATED_BY_DEFAULT, Observer, Task


def select(
    task: Task, options: SelectOptions, runner: Runner, observer: Observer, whole_rows: bool = True
) -> Selection:
    """With `whole_rows`, programs that cannot be picked are run to the end too."""
    evidence = Evidence(task, runner, details=not options.brief)
    results = evidence.results
    _gather(task, options, evidence, runner)
    flaws = Flaws(mended=frozenset(it.index for it in task.candidates if it.left_out))
    oracle = _reference_oracle(task, runner) if task.reference else options.oracle
    if oracle and options.ask:
        _ask(oracle, options, evidence, observer)
    steadiness = Steadiness(task, evidence, runner, options.repeat)
    ranking, flaws = _settled(evidence, options, steadiness, flaws)
    # These come last, so that all before them is the same in every command and mode.
    if runner.settings.full_timeouts or (whole_rows and not options.brief):
        if runner.settings.full_timeouts:
            evidence.fill_all()
        settle_rows(evidence)
        ranking, flaws = _settled(evidence, options, steadiness, flaws)
    if not options.brief:
        evidence.tell_twins_apart()
    return Selection(
        entry=task.harness.entry,
        candidates=task.candidates,
        results=results,
        clusters=evidence.clusters,
        ranking=ranking,
        selected=_picks(ranking, evidence, options, flaws),
        isolation=runner.isolation(task.harness),
        sameness=task.sameness,
        min_agreement=options.min_agreement,
        flaws=flaws,
    )


def _gather(task: Task, options: SelectOptions, evidence: Evidence, runner: Runner) -> None:
    """The user's cases, then guessed and generated ones, each for the programs that are still in."""
    evidence.add([case for case in task.inputs if not case.doubtful])
    evidence.add([case for case in task.inputs if case.doubtful])
    needs_inputs = options.ask or options.generator or (options.brief and not task.inputs)
    extra = GENERATED_BY_DEFAULT if options.extra is None and needs_inputs else options.extra
    if extra:
        evidence.add(_generated(task, extra, evidence, runner))
    if not evidence.results.cases:
        raise NoInputsError(tried_to_generate=bool(extra))


def _settled(
    evidence: Evidence, options: SelectOptions, steadiness: Steadiness, flaws: Flaws
) -> tuple[Ranking, Flaws]:
    while True:
        ranking = settle_picks(evidence, options, flaws)
        before, flaws = flaws, steadiness.updated(flaws)
        if flaws == before:
            return ranking, flaws


def _picks(ranking: Ranking, evidence: Evidence, options: SelectOptions, flaws: Flaws) -> list[int]:
    if options.method is Rank.SIZE:
        return first_of_each((cluster.members for cluster in ranking.selectable), options.budget)
    typical = Typical(evidence.results, flaws, ranking.by_consensus)
    return [typical.member(cluster.members) for cluster in ranking.selectable[: options.budget]]


def _witnesses(evidence: Evidence) -> list[list[Program]]:
    """The contenders' programs, cluster by cluster, without the few that may hang."""
    settle_most(evidence)
    clusters = contenders(evidence.clusters) or evidence.clusters
    known = [cluster for cluster in clusters if not cluster.unknown]
    if 2 * sum(it.size for it in known) > sum(it.size for it in clusters):
        clusters = known
    return [[evidence.programs[index] for index in cluster.members] for cluster in clusters]


def _generated(task: Task, count: int, evidence: Evidence, runner: Runner) -> list[Case]:
    from behavsel_cli.tasks.scouting import generate, maker_for

    groups = _witnesses(evidence)
    maker = maker_for(task, [program for group in groups for program in group], runner)
    return generate(maker, count, groups, task, task.sameness, runner)


def _ask(oracle: Oracle, options: SelectOptions, evidence: Evidence, observer: Observer) -> None:
    asked: list[Case] = []
    cases = evidence.results.cases
    while len(asked) < options.ask:
        settle_most(evidence)
        best = best_question(evidence.clusters, cases, asked)
        if not best:
            return
        position, question = best
        asked.append(question.input)
        answer = oracle(question)
        observer.answered(question.input, answer)
        if answer is Reaction.STOP:
            return
        if isinstance(answer, Expectation):
            cases[position] = replace(question.input, examples=(answer,))
        elif len(cases) > 1:
            evidence.results.drop([position])
        evidence.changed()


def _reference_oracle(task: Task, runner: Runner) -> Oracle:
    """The reference sees only the questions."""
    from behavsel_cli.tasks.reference import Reference

    assert task.reference
    reference = Reference(task.reference, task.harness, runner)

    def answer(question: Question) -> Expectation | Reaction:
        return reference.answers([question.input])[0] or Reaction.INVALID

    return answer
