"""What `doctor` prints."""

from typing import TYPE_CHECKING

from behavsel_cli.errors import install_command
from behavsel_cli.features.doctor.records import Health
from behavsel_cli.model.programs import Isolation
from behavsel_cli.report.documents import Document, document

if TYPE_CHECKING:
    from rich.console import Console

_REMEDIES = {
    Isolation.LANDLOCK: "It needs Linux 5.13 or later with Landlock enabled, and libseccomp.",
    Isolation.BUBBLEWRAP: "It needs the bubblewrap package, user namespaces and libseccomp.",
}
_PURPOSES = {
    "dask": "batch --scheduler",
    "fit": "fit",
    "generate": "generate",
    "parquet": "samples in Parquet files",
    "z3": "synth's solver and --spec",
}


def health_document(health: Health) -> Document:
    fields = {"stopped": health.stopped, "unavailable": health.obstacles, "extras": health.extras}
    packages = {name: trouble or None for name, trouble in health.packages.items()}
    return document(health.isolation, {**fields, "packages": packages})


def show_health(health: Health, out: "Console") -> None:
    from behavsel_cli.report.terminal import new_table, text

    if health.isolation:
        table = new_table()
        for heading in ("A program tried", *health.stopped):
            table.add_column(heading)
        for attempt in health.stopped[health.isolation]:
            results = (results[attempt] for results in health.stopped.values())
            table.add_row(
                attempt, *(text("stopped", "green") if it else text("NOT stopped", "red") for it in results)
            )
        out.print(
            text(f"Candidates can run. Isolation: {health.isolation}.", "bold"), "", table, "", sep="\n"
        )
    else:
        out.print(text("Candidates cannot run: there is no sandbox here.", "bold red"))
        out.print("To run code that you trust without one, give --isolation none.\n")
    for isolation, cause in health.obstacles.items():
        out.print(text(f"{isolation} is not available: {cause}. {_REMEDIES.get(isolation, '')}\n"))
    if working := [name for name, trouble in health.packages.items() if not trouble]:
        out.print(text(f"These packages import in the sandbox: {', '.join(working)}.\n"))
    for name, trouble in health.packages.items():
        if trouble:
            out.print(text(f"{name} does NOT import in the sandbox: {trouble}.\n", "red"))
    for extra, installed in health.extras.items():
        state = "installed" if installed else f"missing; {install_command(extra)}"
        out.print(text(f"Extra {extra}, for {_PURPOSES[extra]}: {state}"))
    if not all(health.extras.values()):
        out.print("Run those in behavsel's source folder.")
