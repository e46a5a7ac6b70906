"""Makes calls a few at a time, journals each reply at once, and stores them every few seconds."""

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from recaudit.collect.asking import Asker, Reply
from recaudit.collect.faults import EndpointError
from recaudit.collect.plan import Call
from recaudit.data.store.journals import Journal, Record

Progress = Callable[[int, int], None]  # is told how many calls have ended, and how many of them failed

_SECONDS_BETWEEN_STORES = 3.0
_SECONDS_BETWEEN_UPDATES = 0.1
_MOST_FAILURES_IN_A_ROW = 20
_MOST_BLANKS = 5  # cut-off answers without a word, once they are also half of all
_HEAD_START = (
    3.0  # seconds in which the first call is alone. A refusal comes sooner, and a slow answer need not.
)


@dataclass(frozen=True)
class Job:
    client: Asker
    journal: Journal
    record: Callable[[Call, Reply], Record]
    store: Callable[[list[Record]], None]


class _Workers:
    """The state that the calling threads share. Each thread takes the next call as soon as it is free."""

    def __init__(self, job: Job, calls: Sequence[Call], concurrency: int) -> None:
        self._job, self._waiting = job, deque(calls)
        self._most_failures = max(_MOST_FAILURES_IN_A_ROW, 2 * concurrency)
        self._lock = threading.Lock()
        self._unstored: list[Record] = []
        # Failures before the first answer are held back: a mistyped command must leave nothing behind.
        self._held_back: list[Record] = []
        self._failures_in_a_row = 0
        self._closed = False
        self.answered = self.failed = self._blank = 0
        self._has_tried = threading.Event()
        self.last_failure = ""
        self.error: Exception | None = None
        self.ended = threading.Event()
        self._finish_line = threading.Barrier(concurrency, action=self.ended.set)

    def work(self, is_first: bool) -> None:
        self._has_tried.wait(0 if is_first else _HEAD_START)
        try:
            while call := self._next_call():
                reply = self._job.client.ask(call.cell)
                self._keep(self._job.record(call, reply), reply)
                self._has_tried.set()
        except Exception as error:
            self.error = self.error or (None if self._closed else error)
            self.ended.set()
        self._has_tried.set()
        self._finish_line.wait()

    def take_unstored(self) -> list[Record]:
        with self._lock:
            records, self._unstored = self._unstored, []
        return records

    def close(self) -> None:
        """Start no more calls, and drop the replies to those under way."""
        with self._lock:
            self._closed = True
        self._job.client.close()

    def _next_call(self) -> Call | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting and not (self._closed or self.error) else None

    def _keep(self, record: Record, reply: Reply) -> None:
        with self._lock:
            if self._closed:
                return
            self._held_back.append(record)
            if reply.status == "error":
                self.failed += 1
                self._failures_in_a_row += 1
                self.last_failure = reply.error
            else:
                self.answered += 1
                self._failures_in_a_row = 0
            while self.answered and self._held_back:
                self._job.journal.write(self._held_back[0])
                self._unstored.append(self._held_back.pop(0))
            self._blank += reply.is_spent_on_nothing
            if self._blank >= max(_MOST_BLANKS, self.answered / 2):
                raise EndpointError(
                    f"{self._blank} of {self.answered} answers were cut off before their first word, as happens when a "
                    "reasoning model spends its limit on thinking. Run this again with a higher one, such as --setting "
                    "max_tokens=16000, and they are asked again."
                )
            if self._failures_in_a_row >= self._most_failures:
                raise EndpointError(
                    f"{self._failures_in_a_row} calls in a row failed. The last: {reply.error}"
                )


def dispatch(
    job: Job, calls: Sequence[Call], concurrency: int, progress: Progress, stop: threading.Event | None = None
) -> None:
    """Make the calls, until `stop` is set. However this ends, every reply that arrived is stored or journalled."""
    workers = _Workers(job, calls, concurrency)
    with _deferring_ctrl_c() as interrupted:
        try:
            for number in range(concurrency):
                # Daemons, unlike a ThreadPoolExecutor's threads, let Ctrl-C skip the calls under way.
                threading.Thread(target=workers.work, args=[not number], daemon=True).start()
            due = time.monotonic() + _SECONDS_BETWEEN_STORES
            while not workers.ended.wait(_SECONDS_BETWEEN_UPDATES) and not (
                interrupted or (stop and stop.is_set())
            ):
                progress(workers.answered + workers.failed, workers.failed)
                if time.monotonic() >= due and (records := workers.take_unstored()):
                    started = time.monotonic()
                    job.store(records)
                    # A large store takes seconds to copy, and imports need their turn at it too.
                    due = time.monotonic() + max(_SECONDS_BETWEEN_STORES, 4 * (time.monotonic() - started))
        finally:
            workers.close()
        job.store(workers.take_unstored())
        job.journal.clear()
    progress(workers.answered + workers.failed, workers.failed)
    if interrupted:
        raise KeyboardInterrupt
    if workers.error:
        raise workers.error
    if workers.failed and not workers.answered and not (stop and stop.is_set()):
        raise EndpointError(f"Every call failed. The last: {workers.last_failure}")


@contextmanager
def _deferring_ctrl_c() -> Iterator[list[int]]:
    """Append each Ctrl-C to the yielded list instead of raising it, so that it cannot interrupt a write."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return
    before = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        signal.signal(signal.SIGINT, before)
