"""A missing sandbox, for the features whose document has a status for that."""

from typing import Any

from behavsel_cli.errors import NoIsolationError
from behavsel_cli.report.result import Result


class RefusedError(NoIsolationError):
    def __init__(self, cause: str, result: Result[Any] | None = None) -> None:
        super().__init__(cause)
        self.result = result
