"""Only loads a program, to see whether what it imports can be imported here."""

from __future__ import annotations

from .caller import Caller, line_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    from .caller import Write


class ImportCaller(Caller):
    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        try:
            exec(self.compiled(code, steps), vars(self.module))
        except BaseException as error:
            write(self.failure(error, loading=True))
        else:
            write(line_of("null"))


CALLER = ImportCaller
