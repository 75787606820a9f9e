"""`--json` prints a document even where there is no sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager

from behavsel_cli.cli.groups import Values
from behavsel_cli.cli.reports import report
from behavsel_cli.report.refusal import RefusedError


@contextmanager
def reporting_refusal(reports: Values) -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if reports["json"] and error.result:
            report(error.result, reports)
        raise
