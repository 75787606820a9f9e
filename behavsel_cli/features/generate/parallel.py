"""Lets several runs wait for the model at once, while one thread runs their programs in batches."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from queue import SimpleQueue

from behavsel_cli.features.generate.plan import NoReplyError, Trial
from behavsel_cli.features.generate.saved import SavedRun


class Workshop:
    def __init__(self, try_all: Callable[[list[str]], list[Trial]], notify: Callable[[str], None]) -> None:
        self._try_all, self._notify = try_all, notify
        self._trials: dict[str, Trial] = {}
        # Code to try, news to tell, or None from a thread that has finished.
        self._inbox: SimpleQueue[tuple[str, Future[Trial]] | str | None] = SimpleQueue()
        self._fatal: list[BaseException] = []
        self.unfinished: dict[str, str] = {}  # Why, by the run's name.

    def tell(self, news: str) -> None:
        """For the runs' threads, whose lines would otherwise mix."""
        self._inbox.put(news)

    def attempt(self, code: str) -> Trial:
        """For the runs' threads."""
        if code in self._trials:
            return self._trials[code]
        answer: Future[Trial] = Future()
        self._inbox.put((code, answer))
        return answer.result()

    def finish(
        self, runs: Sequence[SavedRun], develop: Callable[[SavedRun], Iterator[str]], width: int
    ) -> None:
        """After a failure that concerns every run, replies that are on their way are still saved."""
        waiting, working = iter(runs), min(width, len(runs))
        for _ in range(working):
            # Daemons, so that Ctrl-C does not wait for a slow reply.
            threading.Thread(target=self._work, args=(waiting, develop), daemon=True).start()
        while working:
            messages = [self._inbox.get() for _ in range(max(self._inbox.qsize(), 1))]
            working -= messages.count(None)
            for message in messages:
                if isinstance(message, str):
                    self._notify(message)
            asked = [message for message in messages if isinstance(message, tuple)]
            if new := list(dict.fromkeys(code for code, _ in asked if code not in self._trials)):
                self._trials.update(zip(new, self._try_all(new), strict=True))
            for code, answer in asked:
                answer.set_result(self._trials[code])
        if self._fatal:
            raise self._fatal[0]

    def _work(self, waiting: Iterator[SavedRun], develop: Callable[[SavedRun], Iterator[str]]) -> None:
        try:
            while not self._fatal and (run := next(waiting, None)):
                try:
                    for news in develop(run):
                        self.tell(f"{run.name} {news}")
                        if self._fatal:
                            break
                except NoReplyError as error:
                    self.unfinished[run.name] = str(error)
        except BaseException as error:
            self._fatal.append(error)
        finally:
            self._inbox.put(None)
