"""What `doctor` returns."""

from typing import TYPE_CHECKING

from behavsel_cli.features.doctor.records import Health
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Result

if TYPE_CHECKING:
    from rich.console import Console


class DoctorResult(Result[Health]):
    stopped: dict[str, dict[str, bool]]
    unavailable: dict[str, str]
    extras: dict[str, bool]
    packages: dict[str, str | None]

    def document(self) -> Document:
        from behavsel_cli.features.doctor.report import health_document

        return health_document(self.record)

    def show(self, out: "Console") -> None:
        from behavsel_cli.features.doctor.report import show_health

        show_health(self.record, out)
