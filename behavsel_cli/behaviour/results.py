"""The table of what each program did on each case."""

from collections.abc import Collection, Iterator, Sequence

from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome, Row


class Results:
    """Candidates that run as one program are twins, and share a row."""

    def __init__(self, twins: Sequence[Sequence[int]]) -> None:
        self.twins = twins  # For each row, its candidates' indices, ascending.
        self.cases: list[Case] = []
        self.rows: list[Row] = [[] for _ in twins]
        self.places = {index: place for place, members in enumerate(twins) for index in members}
        self.own_rows: dict[int, Row] = {}  # Of twins whose errors have other lines or messages.

    def row_of(self, index: int) -> Row:
        return self.own_rows.get(index) or self.rows[self.places[index]]

    def add(self, cases: Sequence[Case], rows: Sequence[Row]) -> None:
        self.cases += cases
        for row, more in zip(self.rows, rows, strict=True):
            row += more

    def drop(self, positions: Collection[int]) -> None:
        for position in sorted(positions, reverse=True):
            del self.cases[position]
            for row in self.rows:
                del row[position]

    def counted_rows(self) -> Iterator[tuple[Sequence[Outcome], int]]:
        """Each row, with the number of candidates that share it."""
        return zip(self.rows, map(len, self.twins), strict=True)
