"""Runs tests in the program's own process: for their verdicts, or to record the calls that they make."""

from __future__ import annotations

import functools
import inspect
import signal
import sys

from ...encoding.encode import to_json
from ...protocol import PROGRAM_FILE
from ...recipes.building import resolve
from ...recipes.objects import Objects
from ...recipes.writing import UncopyableError, Writer
from .run import Run, Stop, list_aliases
from .running import run_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..function import FunctionCaller

TIMED_OUT = "Timeout"


class SharedRun(Run):
    def __init__(
        self, suite: dict[str, Any], only: list[str] | None, caller: FunctionCaller, seconds: float
    ) -> None:
        super().__init__(suite, caller.entry or "", only)
        self._caller, self._seconds, self._is_late = caller, seconds, False

    def run(self) -> None:
        list_aliases(self.suite["aliases"], self._caller.module)
        signal.signal(signal.SIGPROF, self._interrupt)
        run_tests(self)

    def look_up(self, name: str) -> Any:
        self._caller.entry = name
        try:
            return self._caller.find_entry()
        except NameError:
            if name not in self.suite["modules"]:
                raise
            return __import__(self.suite["modules"][name])

    def _interrupt(self, *_: object) -> None:
        self._is_late = True
        raise Stop

    def begin(self, name: str, fixtures: Any = ()) -> None:
        """The timer lets the other tests have their turn. The limit that counts is kept from outside."""
        super().begin(name)
        self._is_late = False
        signal.setitimer(signal.ITIMER_PROF, self._seconds)

    def end(self, error: BaseException | None) -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)
        super().end(Stop() if self._is_late else error)

    def failure(self, error: BaseException) -> Any:
        return [[TIMED_OUT], f"ran past {self._seconds:g} s", []] if self._is_late else super().failure(error)


class Recording(SharedRun):
    """A target is a name of the program's, or `package.module:Class.method`. Failures are passed over."""

    def record(self, targets: list[str], most: int) -> None:
        self.calls: dict[str, dict[str, str]] = {target: {} for target in targets}  # Each with its place.
        self.uncopyable: dict[str, dict[str, str]] = {target: {} for target in targets}
        self._most, self._is_writing = most, False
        self._writer = Writer(Objects(self.is_own_module, is_sandboxed=True))
        for target in targets:
            self._wrap(target)
        self.run()

    def tolerates(self, is_assert: bool) -> bool:
        error: Any = sys.exc_info()[1]
        if type(error).__module__.startswith("hypothesis") or type(error).__name__ == "SkipTest":
            return False
        is_verdict = is_assert or isinstance(error, AssertionError) or type(error).__name__ == "Failed"
        return not isinstance(error, Stop) and (is_verdict or _passed_through(error, PROGRAM_FILE))

    def _wrap(self, target: str) -> None:
        module, _, path = target.rpartition(":")
        *classes, name = path.split(".")
        try:
            owner = resolve(f"{module or self._caller.module.__name__}:{'.'.join(classes)}")
            if not module and not hasattr(owner, name):
                owner, classes = owner.Solution, ["Solution"]
            member = inspect.getattr_static(owner, name)
        except (AttributeError, ImportError):
            return  # This version lacks it, so nothing calls it.
        if isinstance(member, (staticmethod, classmethod)):
            skipped = int(isinstance(member, classmethod))
            setattr(owner, name, type(member)(self._recorder(target, member.__func__, skipped)))
        elif isinstance(member, property) and member.fget:
            setattr(owner, name, member.getter(self._recorder(target, member.fget, 0)))
        elif isinstance(member, type):
            return  # A class must stay one.
        elif classes:
            # The entry's own class is made anew for each call, so `self` is no argument there.
            setattr(owner, name, self._recorder(target, member, int(not module)))
        else:
            recorder = self._recorder(target, member, 0)
            package = owner.__name__.partition(".")[0]
            for holder in [it for key, it in sys.modules.items() if key.partition(".")[0] == package]:
                vars(holder).update({key: recorder for key, it in vars(holder).items() if it is member})

    def _recorder(self, target: str, function: Callable[..., Any], skipped: int) -> Callable[..., Any]:
        depth = 0

        @functools.wraps(function)
        def record(*args: Any, **kwargs: Any) -> Any:
            nonlocal depth
            if not depth and not self._is_writing and len(self.calls[target]) < self._most:
                self._note(target, list(args[skipped:]), kwargs)
            depth += 1
            try:
                return function(*args, **kwargs)
            finally:
                depth -= 1

        for name in ("cache_clear", "cache_info"):
            if hasattr(function, name):
                setattr(record, name, getattr(function, name))
        return record

    def _note(self, target: str, args: list[Any], kwargs: dict[str, Any]) -> None:
        frame: Any = sys._getframe()
        while frame.f_back and frame.f_code.co_filename not in self.files:
            frame = frame.f_back
        place = f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}"
        self._is_writing = True
        try:
            self.calls[target].setdefault(to_json(self._writer.write([args, kwargs])), place)
        except UncopyableError as error:
            self.uncopyable[target].setdefault(place, str(error))
        finally:
            self._is_writing = False


def _passed_through(error: BaseException, file: str) -> bool:
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename not in (file, __file__):
        trace = trace.tb_next
    return trace is not None
