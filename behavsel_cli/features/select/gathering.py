"""Brings a task's cases in by stages, each for the programs that are still in the running."""

from behavsel_cli.behaviour.ranking import are_far_off, contenders
from behavsel_cli.behaviour.scatter import outside_the_task, outvoted_outside
from behavsel_cli.behaviour.statements import set_aside
from behavsel_cli.errors import NoInputsError
from behavsel_cli.features.select.evidence import Evidence
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.features.select.settling import settle_examples, settle_most
from behavsel_cli.model.cases import Case, Origin
from behavsel_cli.model.programs import Program
from behavsel_cli.model.values import counted
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.task import GENERATED_BY_DEFAULT, Observer, Task


def gather(
    task: Task, options: SelectOptions, evidence: Evidence, runner: Runner, observer: Observer
) -> list[Case]:
    """Returns inputs of the largest size, if the user's generator makes any. Those are not run here."""
    evidence.add([case for case in task.inputs if not case.doubtful])
    notices = _set_aside_wrong_examples(task, evidence) + _add_guesses(task, evidence, runner)
    for notice in notices:
        task.notices.append(notice)
        observer.notice(notice)
    needs_inputs = options.ask or options.generator or (options.brief and not task.inputs)
    extra = GENERATED_BY_DEFAULT if options.extra is None and needs_inputs else options.extra
    large = []
    if extra and not _is_decided(options, evidence):
        large = _add_generated(task, extra, evidence, runner)
    if not evidence.results.cases:
        from behavsel_cli.tasks.demos import check_loading

        check_loading(task, runner)
        raise NoInputsError(tried_to_generate=bool(extra))
    return large


def _set_aside_wrong_examples(task: Task, evidence: Evidence) -> list[str]:
    if not any(case.origin is Origin.STATEMENT for case in task.inputs):
        return []
    settle_examples(evidence)
    notices = set_aside(evidence.results, evidence.clusters, task.harness.entry)
    evidence.changed()
    return notices


def _add_guesses(task: Task, evidence: Evidence, runner: Runner) -> list[str]:
    guessed = [case for case in task.inputs if case.doubtful]
    if not guessed:
        return []
    from behavsel_cli.tasks.scouting import Scouts

    kept = Scouts(_witnesses(evidence), len(guessed), task, runner).bearable(guessed)
    if not kept and not evidence.results.cases:
        kept = guessed
    evidence.add(kept)
    heavy = counted(len(guessed) - len(kept), "guess", "guesses")
    return [f"Skipped {heavy} that would take most candidates too long."] if len(kept) < len(guessed) else []


def _is_decided(options: SelectOptions, evidence: Evidence) -> bool:
    """Whether the examples have left one program or none near, and only the picks are wanted."""
    results = evidence.results
    if not options.brief or options.min_agreement or not any(it.examples for it in results.cases):
        return False
    settle_examples(evidence)
    left = {results.places[index] for cluster in evidence.hopefuls() for index in cluster.members}
    has_one = len(left) == 1 and not options.ask
    return len(evidence.clusters) > 1 and (has_one or are_far_off(evidence.clusters, results.cases))


def _add_generated(task: Task, count: int, evidence: Evidence, runner: Runner) -> list[Case]:
    from behavsel_cli.features.select.large import LARGE_INPUTS
    from behavsel_cli.tasks.scouting import Scouts, maker_for

    groups = _witnesses(evidence)
    maker = maker_for(task, [program for group in groups for program in group], runner)
    scouts = Scouts(groups, count, task, runner)
    evidence.add(scouts.generate(maker, count), scouts.seen)
    if task.harness.strict_format and not task.own_maker:
        settle_most(evidence)
        rivals = contenders(evidence.clusters)
        outside = outside_the_task(rivals, evidence.results.cases)
        evidence.strained = frozenset(outvoted_outside(rivals, outside))
        evidence.results.drop(outside)
        evidence.changed()
    return maker.largest(LARGE_INPUTS)


def _witnesses(evidence: Evidence) -> list[list[Program]]:
    """The contenders' programs, cluster by cluster, without the few that may hang."""
    settle_most(evidence)
    clusters = contenders(evidence.clusters) or evidence.clusters
    known = [cluster for cluster in clusters if not cluster.unknown]
    if 2 * sum(it.size for it in known) > sum(it.size for it in clusters):
        clusters = known
    groups = [[evidence.programs[index] for index in cluster.members] for cluster in clusters]
    return [kept for group in groups if (kept := [it for it in group if it.code])] or groups
