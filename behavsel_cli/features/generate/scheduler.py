"""Lets several runs wait for the model at once, while one thread runs their programs in batches."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from queue import SimpleQueue

from behavsel_cli.features.generate.plan import Draft, NoReplyError, Trial
from behavsel_cli.features.generate.saved import SavedRun


class Scheduler:
    def __init__(self, try_all: Callable[[list[Draft]], list[Trial]], notify: Callable[[str], None]) -> None:
        self._try_all, self._notify = try_all, notify
        self._trials: dict[Draft, Trial] = {}
        # Code to try, news to tell, or None from a thread that has finished.
        self._inbox: SimpleQueue[tuple[Draft, Future[Trial]] | str | None] = SimpleQueue()
        self._fatal: list[BaseException] = []
        self.unfinished: dict[str, str] = {}  # Why, by the run's name.

    def notify(self, news: str) -> None:
        """For the runs' threads, whose lines would otherwise mix."""
        self._inbox.put(news)

    def attempt(self, draft: Draft) -> Trial:
        """For the runs' threads."""
        if draft in self._trials:
            return self._trials[draft]
        answer: Future[Trial] = Future()
        self._inbox.put((draft, answer))
        return answer.result()

    def run_all(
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
            if new := list(dict.fromkeys(draft for draft, _ in asked if draft not in self._trials)):
                self._trials.update(zip(new, self._try_all(new), strict=True))
            for draft, answer in asked:
                answer.set_result(self._trials[draft])
        if self._fatal:
            raise self._fatal[0]

    def _work(self, waiting: Iterator[SavedRun], develop: Callable[[SavedRun], Iterator[str]]) -> None:
        try:
            while not self._fatal and (run := next(waiting, None)):
                try:
                    for news in develop(run):
                        self.notify(f"{run.name} {news}")
                        if self._fatal:
                            break
                except NoReplyError as error:
                    self.unfinished[run.name] = str(error)
        except BaseException as error:
            self._fatal.append(error)
        finally:
            self._inbox.put(None)
