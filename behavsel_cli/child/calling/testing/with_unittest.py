"""Runs a module's `TestCase` classes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from .run import Run


def run_with_unittest(run: Run, path: str, module: ModuleType) -> None:
    import unittest

    def name_of(test: Any) -> str:
        return run.name_in(path, f"{type(test).__name__}::{test._testMethodName}")

    class Listener(unittest.TestResult):
        error: BaseException | None = None

        def startTest(self, test: Any) -> None:
            self.error, self.was_skipped = None, False
            run.begin(name_of(test))

        def stopTest(self, test: Any) -> None:
            if self.was_skipped and self.error is None:
                run.skip()
            else:
                run.end(self.error)

        def addError(self, test: Any, err: Any) -> None:
            if not isinstance(test, unittest.TestCase):
                raise err[1]  # From `setUpClass` or the like.
            self.error = self.error or err[1]

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                self.addError(test, err)

        def addSkip(self, test: Any, *_: Any) -> None:
            self.was_skipped = True

        addExpectedFailure = addUnexpectedSuccess = addSkip  # type: ignore[assignment]

    groups: Any = unittest.defaultTestLoader.loadTestsFromModule(module)
    tests = [test for group in groups for test in group if run.wants(name_of(test))]
    unittest.TestSuite(tests).run(Listener())
