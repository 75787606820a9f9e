"""Runs a task's candidates, clusters them and picks."""

from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.grouping import first_of_each
from behavsel_cli.behaviour.ranking import rank
from behavsel_cli.errors import NoInputsError
from behavsel_cli.model.programs import CallKind
from behavsel_cli.model.results import Selection
from behavsel_cli.model.tasks import Strategy, Task
from behavsel_cli.run.runner import Runner


def select(task: Task, strategy: Strategy, runner: Runner, details: bool = True) -> Selection:
    """Without `details` it is quicker, and errors carry only their class."""
    probing = task.harness.kind is CallKind.PROBE
    inputs = runner.probes(task.harness, strategy.sameness) if probing else task.inputs
    if not inputs:
        raise NoInputsError
    programs = [candidate.program for candidate in task.candidates]
    outcomes = runner.run(programs, inputs, task.harness, details)
    rows = {candidate.index: row for candidate, row in zip(task.candidates, outcomes, strict=True)}
    clusters = find_clusters(rows, inputs, strategy.sameness)
    ranking = rank(clusters, inputs, strategy.rank)
    selected = first_of_each((cluster.members for cluster in ranking.selectable), strategy.budget)
    return Selection(
        task.harness.entry, task.candidates, inputs, rows, clusters, ranking, selected, runner.isolation
    )
