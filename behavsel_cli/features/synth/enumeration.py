"""Tries every fill in order, on all cores.

A fill that is slow moves to a queue with a longer limit, and from the last one to a real run under the
full timeout. The queues share the time, so hangs cost little while there are other fills to try, and no
fill is ruled out for being slow until it has had all its time.
"""

import heapq
from dataclasses import dataclass, field
from time import monotonic

from behavsel_cli.features.synth.checking import Checker
from behavsel_cli.features.synth.records import Answered, Engine, Proposal, Sketch
from behavsel_cli.features.synth.sifting import Block, Sifted, Sifter, Span
from behavsel_cli.model.outcomes import Kind

_LIMITS = (0.0005, 0.005, 0.05)
_GRACE = 0.3  # Seconds spent on smaller, slower fills once one fits.
_USEFUL_TIME_DISCOUNT = 0.25
_MOST_TURNS = 32
_MOST_HITS = 256


@dataclass(eq=False)
class _Queue:
    limit: float
    spans: list[Span] = field(default_factory=list)  # A heap.
    block_size: int = 1
    charged: float = 0.0

    def add(self, start: int, stop: int) -> None:
        if start < stop:
            heapq.heappush(self.spans, (start, stop))

    def has_below(self, ceiling: int) -> bool:
        return bool(self.spans) and self.spans[0][0] < ceiling

    def take(self, ceiling: int) -> Block:
        block: Block = []
        room = self.block_size
        while room and self.has_below(ceiling):
            start, stop = heapq.heappop(self.spans)
            end = min(stop, start + room, ceiling)
            self.add(end, stop)
            block.append((start, end))
            room -= end - start
        return block


def _size(spans: list[Span]) -> int:
    return sum(stop - start for start, stop in spans)


class Enumeration:
    """Examples only accumulate, so a fill that is dropped once is never tried again."""

    def __init__(self, sketch: Sketch, sifter: Sifter, checker: Checker, jobs: int, timeout: float) -> None:
        self._sifter, self._checker, self._jobs, self._size = sifter, checker, jobs, sketch.size
        self._queues = [_Queue(limit) for limit in (*_LIMITS, timeout)]
        self._queues[0].add(0, self._size)
        self._queues[0].block_size = 256
        self._examples: list[Answered] = []
        self._turns = self._most_hits = 1

    @property
    def tried(self) -> int:
        return self._size - _size(self._queues[0].spans)

    @property
    def slow(self) -> int:
        """How many fills were cut short, and are still waiting for more time."""
        return sum(_size(queue.spans) for queue in self._queues[1:])

    def propose(self, examples: list[Answered]) -> Proposal | None:
        """The smallest fill that fits the examples. None means that no fill does."""
        self._examples = self._checker.replayed(examples)
        self._sifter.set_examples(self._examples)
        self._turns = 1
        best = self._size
        while best == self._size:
            waiting = [queue for queue in self._queues if queue.spans]
            if not waiting:
                return None
            source = min(waiting, key=lambda queue: queue.charged + queue.limit)
            best = self._advance(source, best)
        patience = monotonic() + _GRACE
        for level, queue in enumerate(self._queues[: max(1, self._queues.index(source)) + 1]):
            while queue.has_below(best) and (level == 0 or monotonic() < patience):
                best = self._advance(queue, best)
        smallest = not any(queue.has_below(best) for queue in self._queues)
        return Proposal(self._sifter.fill_at(best), Engine.ENUMERATE, smallest)

    def _advance(self, queue: _Queue, ceiling: int) -> int:
        """Works on the queue's fills below the ceiling. Returns the first that fits, or else the ceiling."""
        started = monotonic()
        hits = self._unrefuted(queue, ceiling) if queue is self._queues[-1] else self._sift(queue, ceiling)
        fits = self._confirmed(hits)
        if len(fits) < len(hits):
            self._most_hits = min(2 * self._most_hits, _MOST_HITS)  # The sieve can't judge these results.
        for position in fits:
            queue.add(position, position + 1)  # The next example may rule it out.
        queue.charged += (monotonic() - started) * (1 if queue is self._queues[-1] else _USEFUL_TIME_DISCOUNT)
        return min(fits, default=ceiling)

    def _confirmed(self, hits: list[int]) -> list[int]:
        results = self._checker.compare([self._sifter.fill_at(hit) for hit in hits], self._examples)
        return [hit for hit, result in zip(hits, results, strict=True) if not result.misses]

    def _unrefuted(self, queue: _Queue, ceiling: int) -> list[int]:
        """A wrong answer on any other input spares a fill the full timeout."""
        positions = [start for _ in range(self._jobs) for start, _ in queue.take(ceiling)]
        results = self._checker.glance([self._sifter.fill_at(position) for position in positions])
        return [position for position, result in zip(positions, results, strict=True) if not result.misses]

    def _sift(self, queue: _Queue, ceiling: int) -> list[int]:
        blocks = [block for _ in range(self._jobs * self._turns) if (block := queue.take(ceiling))]
        self._turns = min(2 * self._turns, _MOST_TURNS if queue is self._queues[0] else 4)
        reports = self._sifter.sift(blocks, self._jobs, queue.limit, self._most_hits)
        hits: list[int] = []
        sizes = []
        for block, report in zip(blocks, reports, strict=True):
            sifted = report if isinstance(report, Sifted) else _after_loss(block, report)
            hits += sifted.hits
            for position in sifted.cuts:
                self._queues[self._queues.index(queue) + 1].add(position, position + 1)
            queue.charged += len(sifted.cuts) * queue.limit / self._jobs
            left = [(max(start, sifted.reached), stop) for start, stop in block if stop > sifted.reached]
            for span in left:
                queue.add(*span)
            if not isinstance(report, Sifted):
                sizes.append(_size(block) // 8)  # Closes in on the fill that ended the process.
            elif left and sifted.reached and not sifted.hits:
                sizes.append(_size(block) - _size(left))  # As many as there was time for.
        filled = not hits and _size(blocks[0]) == queue.block_size
        queue.block_size = max(1, min(sizes, default=queue.block_size * (4 if filled else 1)))
        return hits


def _after_loss(block: Block, ending: Kind) -> Sifted:
    """A block whose process was killed or crashed is tried again, until one fill is left to blame."""
    start, stop = block[0]
    if _size(block) > 1:
        return Sifted(start, [], [])
    return Sifted(stop, [], [start]) if ending is Kind.TIMEOUT else Sifted(stop, [start], [])
