"""The page for `cluster` and `select`."""

from behavsel_cli.behaviour.separating import separating_inputs
from behavsel_cli.features.select.output_map import SHADES, output_map, shades_of
from behavsel_cli.features.select.records import Selection
from behavsel_cli.features.select.text import first_trouble, headline, verdict_lines
from behavsel_cli.report.page import MOST_ROWS, render_page
from behavsel_cli.report.text import expectation_text

_MOST_TABLE_ROWS, _MOST_TABLE_COLUMNS = 100, 8


def selection_page(selection: Selection, picking: bool) -> str:
    clusters = (selection.best_first if picking else selection.clusters)[:MOST_ROWS]
    tabled = clusters[:_MOST_TABLE_ROWS]
    telling = separating_inputs(tabled, selection.inputs, _MOST_TABLE_COLUMNS)
    few = len(selection.inputs) <= _MOST_TABLE_COLUMNS
    columns = [*dict.fromkeys([*telling, *range(len(selection.inputs) if few else 0)])]
    return render_page(
        "select/page.html",
        command="select" if picking else "cluster",
        result=selection,
        headline=headline(selection),
        verdicts=list(verdict_lines(selection, picking)),
        picks={index: place for place, index in enumerate(selection.selected if picking else (), 1)},
        unstable=set(selection.unstable),
        clusters=clusters,
        members_of=lambda cluster: [selection.by_index[index] for index in cluster.members],
        troubles=[first_trouble(selection, cluster) for cluster in clusters],
        tabled=tabled,
        telling=telling,
        columns={position: shades_of(selection, position, tabled) for position in columns},
        map=output_map(selection, clusters, telling),
        shades=SHADES,
        expectation_text=expectation_text,
    )
