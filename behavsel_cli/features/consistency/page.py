"""The page for `consistency` and `generate`."""

from collections.abc import Hashable

from behavsel_cli.features.consistency.records import CAVEAT, Consistency, ResultKind, Step
from behavsel_cli.features.consistency.text import (
    Standing,
    headline,
    script_trouble,
    standing,
    step_heading,
    verdict,
)
from behavsel_cli.features.consistency.thumbnails import thumbnails
from behavsel_cli.model.values import Array, Table, render
from behavsel_cli.report.page import MOST_ROWS, render_page
from behavsel_cli.report.text import outcome_text

_MOST_STEPS, _MOST_STRINGS, _MOST_CARDS = 6000, 20, 200


def consistency_page(result: Consistency, unfinished: str = "", only: str = "") -> str:
    """`only` is "summary" or "history", for a page of that part alone."""
    longest = max(len(run.steps) for run in result.runs)
    runs = result.runs[: min(max(_MOST_STEPS // longest, 1), MOST_ROWS)]
    clusters = result.clusters[:_MOST_CARDS]
    steps = [*(cluster.result for cluster in clusters), *(step for run in runs for step in run.steps)]
    images = {
        _image_key(step): step.outcome.value
        for step in steps
        if step.kind is ResultKind.IMAGE and isinstance(step.outcome.value, Array)
    }
    pictures = thumbnails(images)
    standings = {step: standing(result, step) for step in steps}
    return render_page(
        "consistency/page.html",
        command="consistency",
        result=result,
        only=only,
        headline=headline(result),
        verdict=verdict(result),
        caveat=CAVEAT,
        advice=list(filter(None, [unfinished, *script_trouble(result)])),
        runs=runs,
        scripts=sum(len(run.steps) for run in runs),
        headings=[step_heading(back) for back in reversed(range(max(len(run.steps) for run in runs)))],
        standings=standings,
        legend=[it for it in Standing if it in standings.values()],
        clusters=clusters,
        strings=[it for it in result.clusters if it.result.kind is ResultKind.STRING][:_MOST_STRINGS],
        pictures=pictures.values(),
        picture_of=lambda step: pictures.get(_image_key(step)),
        is_table=lambda value: isinstance(value, Table),
        outcome_text=outcome_text,
        render=render,
    )


def _image_key(step: Step) -> Hashable:
    """Steps that agree share a thumbnail."""
    return step.outcome if step.cluster is None else step.cluster
