"""On random tables of outcomes, waiting for some calls gives the picks that waiting for all does."""

import random
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from behavsel_cli.behaviour import consensus
from behavsel_cli.features.select import waiting
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.features.select.selecting import select
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.outcomes import UNKNOWN, Failure, Kind, Outcome
from behavsel_cli.model.programs import Candidate, Program, RunSettings
from behavsel_cli.tasks.task import Observer, Task

OUTCOMES = [
    *(Outcome(Kind.VALUE, value) for value in ([0], [0], [0], (0,), [1], [1], [2], None)),
    Outcome.failed(Kind.TIMEOUT, "Timeout"),
    Outcome.failed(Kind.ERROR, "KeyError"),
    Outcome(Kind.ERROR, failure=Failure(("ValueError",), deliberate=True)),
]


@dataclass(frozen=True)
class Table(Harness):
    """Each program's outcomes, and whether each is slow."""

    cells: dict = field(default_factory=dict)
    waited: list = field(default_factory=list)

    def run_each(self, runner, work, details, patience):
        rows = [[self.cells[program.source][case.call.args[0]] for case in cases] for program, cases in work]
        self.waited.extend(slow for row in rows for _, slow in row if slow and not patience.brief)
        return [[UNKNOWN if slow and patience.brief else outcome for outcome, slow in row] for row in rows]


def random_task(rng):
    width = rng.randint(1, 8)
    kinds = [rng.choices(OUTCOMES, k=width) for _ in range(rng.randint(1, 4))]
    cells = {}
    for number in range(rng.randint(2, 9)):
        row = [it if rng.random() < 0.85 else rng.choice(OUTCOMES) for it in rng.choice(kinds)]
        if rng.random() < 0.05:
            row[0] = Outcome.failed(Kind.ERROR, "NameError")
        slowness = rng.choice([0, 0, 0.3, 1])
        cells[f"{number}"] = [(it, it.kind is Kind.TIMEOUT or rng.random() < slowness) for it in row]
    claim = lambda chance: (Expectation(Relation.EQUALS, [rng.randrange(2)]),) * (rng.random() < chance)  # noqa: E731
    guessing = rng.choice([0, 0.5])
    cases = [Case(Arguments((at,)), claim(0.08), claim(guessing)) for at in range(width)]
    sources = rng.choices(list(cells), k=len(cells) + 2)
    demos = {source: (1,) * (rng.random() < 0.2) for source in cells}
    candidates = [Candidate(at, "", Program(it), left_out=demos[it]) for at, it in enumerate(sources)]
    return Task(candidates, cases, Table(cells=cells))


def selection(task, options, full):
    runner = SimpleNamespace(
        settings=RunSettings(full_timeouts=full),
        twin_key=lambda program, *_, **__: program.source,
        isolation=lambda _: None,
        timeout=lambda _: 2,
        slow_calls=lambda _: 0,
    )
    task.harness.waited.clear()
    return select(task, options, runner, Observer(), whole_rows=False), len(task.harness.waited)


@pytest.mark.parametrize("rank", ["auto", "consensus", "size"])
def test_the_picks_and_the_agreement_are_those_of_full_timeouts(rank, monkeypatch):
    # Here a timeout says nothing of the next call.
    monkeypatch.setattr(waiting, "_SHARE_PER_TIMEOUT", 0.001)
    monkeypatch.setattr(consensus, "_LARGE_POOL", 1)
    spared = 0
    for seed in range(400):
        rng = random.Random(seed)
        task = random_task(rng)
        options = SelectOptions(rank=rank, budget=rng.choice([1, 1, 2]), brief=rng.random() < 0.5)
        (quick, few), (full, all_of_them) = (selection(task, options, mode) for mode in (False, True))
        assert quick.selected == full.selected, seed
        assert options.brief or quick.ranking.agreement == full.ranking.agreement, seed
        spared += few < all_of_them
    assert spared > 40
