"""Runs a task's candidates, clusters them and picks."""

from dataclasses import replace

from behavsel_cli.behaviour.questions import best_question
from behavsel_cli.behaviour.ranking import Rank
from behavsel_cli.behaviour.typical import Typical
from behavsel_cli.features.select.evidence import Evidence
from behavsel_cli.features.select.gathering import gather
from behavsel_cli.features.select.options import Oracle, SelectOptions
from behavsel_cli.features.select.records import Selection
from behavsel_cli.features.select.settling import settle_most, settle_picks, settle_rows
from behavsel_cli.features.select.steadiness import Steadiness
from behavsel_cli.model.cases import Case, Expectation
from behavsel_cli.model.clusters import Cluster, Flaws, Question, Ranking, Reaction
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.task import Observer, Task


def select(
    task: Task, options: SelectOptions, runner: Runner, observer: Observer, whole_rows: bool = True
) -> Selection:
    """With `whole_rows`, programs that cannot be picked are run to the end too."""
    evidence = Evidence(task, runner, details=not options.brief)
    results = evidence.results
    large = gather(task, options, evidence, runner, observer)
    mended = frozenset(it.index for it in task.candidates if it.left_out)
    flaws = Flaws(mended=mended, strained=evidence.strained)
    oracle = _reference_oracle(task, runner) if task.reference else options.oracle
    if oracle and options.ask:
        _ask(oracle, options, evidence, observer)
    steadiness = Steadiness(task, evidence, runner, options.repeat)
    ranking, flaws = _settled(evidence, options, steadiness, flaws)
    # These come last, so that all before them is the same in every command and mode.
    if whole_rows and not options.brief:
        settle_rows(evidence)
        ranking, flaws = _settled(evidence, options, steadiness, flaws)
    if runner.settings.full_timeouts:
        evidence.fill_all()
        ranking, flaws = _settled(evidence, options, steadiness, flaws)
    if not options.brief:
        evidence.tell_twins_apart()
    picks = ranking.selectable[: options.budget]
    if options.method is Rank.SIZE:
        selected = [cluster.members[0] for cluster in picks]
    else:
        if large:
            flaws = replace(flaws, strained=frozenset(_strained(task, picks, large, evidence, runner)))
        typical = Typical(results, flaws, ranking.by_consensus)
        selected = [typical.member(cluster.members) for cluster in picks]
    return Selection(
        entry=task.harness.entry,
        candidates=task.candidates,
        results=results,
        clusters=evidence.clusters,
        ranking=ranking,
        selected=selected,
        isolation=runner.isolation(task.harness),
        sameness=task.sameness,
        min_agreement=options.min_agreement,
        flaws=flaws,
    )


def _settled(
    evidence: Evidence, options: SelectOptions, steadiness: Steadiness, flaws: Flaws
) -> tuple[Ranking, Flaws]:
    while True:
        ranking = settle_picks(evidence, options, flaws)
        before, flaws = flaws, steadiness.updated(flaws)
        if flaws == before:
            return ranking, flaws


def _strained(
    task: Task, picks: list[Cluster], large: list[Case], evidence: Evidence, runner: Runner
) -> set[int]:
    """The members of the picked clusters that bear the largest inputs worse than another does."""
    from behavsel_cli.features.select.large import fittest, strains

    strained: set[int] = set()
    for cluster in picks:
        programs = {index: evidence.programs[index] for index in cluster.members}
        strained |= programs.keys() - fittest(strains(task, programs, large, runner))
    return strained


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
