"""An order of cases that does not depend on how they were listed."""

from behavsel_cli.model.cases import Case


def bulk(case: Case) -> tuple[int, str]:
    """Sorts the shortest first, which tend to be the lightest."""
    return len(case.identity), case.identity
