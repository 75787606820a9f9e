"""Runs a suite through pytest."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .run import Run

_OPTIONS = "--assert=plain --capture=sys --tb=no --no-header --no-summary -q -c /dev/null"
_UNWANTED_PLUGINS = "cacheprovider faulthandler junitxml pastebin stepwise"


class _Listener:
    def __init__(self, run: Run) -> None:
        import pytest

        self._run, self._pytest = run, pytest
        self._error: BaseException | None = None
        self.collection_error: BaseException | None = None

    def _name_of(self, item: Any) -> str:
        return self._run.name_in(str(item.path), item.nodeid.partition("::")[2])

    def candidate(self) -> Any:
        return self._run.look_up(self._run.entry)

    def pytest_collectstart(self, collector: Any) -> None:
        """A module is loaded here, where its own error can be caught."""
        if isinstance(collector, self._pytest.Module):
            try:
                self._run.run_check(str(collector.path), collector.obj)
            except self._pytest.skip.Exception:
                pass
            except BaseException as error:
                self.collection_error = error.__cause__ or error

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            self.collection_error = self.collection_error or call.excinfo.value

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [it for it in items if self._run.wants(self._name_of(it)) and not self.collection_error]

    def pytest_runtest_protocol(self, item: Any) -> Any:
        self._error, self._skipped = None, False
        self._run.begin(self._name_of(item), getattr(item, "fixturenames", ()))
        yield
        if self._skipped and self._error is None:
            self._run.skip()
        else:
            self._run.end(self._error)

    def pytest_runtest_makereport(self, call: Any) -> Any:
        report = (yield).get_result()
        if report.skipped or hasattr(report, "wasxfail"):
            self._skipped = True
        elif call.excinfo and self._error is None:
            self._error = call.excinfo.value
            if isinstance(self._error, self._pytest.FixtureLookupError):
                self._run.fault = (
                    f"{self._run.test} needs a fixture '{self._error.argname}', and there is none"
                )


def run_with_pytest(run: Run) -> None:
    import pytest  # Not at the top, since this module is loaded whether or not pytest is installed.

    class Plugin(_Listener):
        candidate = pytest.fixture(_Listener.candidate)
        pytest_runtest_protocol = pytest.hookimpl(hookwrapper=True)(_Listener.pytest_runtest_protocol)
        pytest_runtest_makereport = pytest.hookimpl(hookwrapper=True, tryfirst=True)(
            _Listener.pytest_runtest_makereport
        )

    if not run.suite["needs_plugins"]:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    listener = Plugin(run)
    words = [*_OPTIONS.split(), *(f"-pno:{name}" for name in _UNWANTED_PLUGINS.split())]
    words += [
        f"--rootdir={run.scratch}",
        f"--confcutdir={run.scratch}",
        f"--basetemp={run.scratch}/.temporary",
    ]
    status = pytest.main([*words, *run.suite["tests"]], plugins=[listener])
    if listener.collection_error:
        raise listener.collection_error
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise RuntimeError(f"pytest could not run the tests or a conftest.py: {status!r}")
