"""Python that calls the programs: tests, or a file of inputs."""

from dataclasses import dataclass, field

from behavsel_cli.model.calls import Call
from behavsel_cli.model.programs import Files


@dataclass(frozen=True, eq=False)
class Suite:
    place: str  # Where it came from, for messages.
    files: Files  # With their helpers and data.
    tests: tuple[str, ...]  # The files that are run.
    aliases: tuple[str, ...] = ()  # The module names under which it imports a program.
    free_names: tuple[str, ...] = ()  # What it uses and does not define.
    modules: dict[str, str] = field(default_factory=dict)  # The free names that stand for modules.
    errors: tuple[str, ...] = ()  # The program's names that stand for exceptions.
    libraries: frozenset[str] = frozenset()
    needs_pytest: bool = False
    needs_plugins: bool = False  # Of pytest's, which are slow to load.
    needs_folder: bool = False  # Whether its files must be on disk, and each run needs a new process.


@dataclass(frozen=True, eq=False)
class Test(Call):
    __test__ = False
    noun = "test"

    name: str

    def text(self, entry: str | None, limit: int | None = None) -> str:
        return self.name
