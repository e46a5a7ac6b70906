"""Makes calls a few at a time, journals each reply at once, and stores them every few seconds."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from recaudit.collect.client import Client, EndpointError, Reply
from recaudit.collect.journal import Journal, Record
from recaudit.collect.plan import Call

Progress = Callable[[int, int], None]  # the calls that have ended, and how many of them failed

_STORE_EVERY = 3.0  # seconds
_FAILURES_IN_A_ROW = 20
_TICK = 0.1


@dataclass(frozen=True)
class Job:
    client: Client
    journal: Journal
    record: Callable[[Call, Reply], Record]
    store: Callable[[list[Record]], None]
    prepare: Callable[[list[Record]], None] = lambda records: None  # soon after they arrive


class _Workers:
    """What the threads share. Each takes the next call as soon as it is free."""

    def __init__(self, job: Job, calls: Sequence[Call], concurrency: int, threads: int) -> None:
        self._job, self._waiting = job, deque(calls)
        self._most_failures = max(_FAILURES_IN_A_ROW, 2 * concurrency)
        self._lock = threading.Lock()
        self._arrived: list[Record] = []
        # Failures before the first answer are held back: a mistyped command must leave nothing behind.
        self._held: list[Record] = []
        self._streak, self._running, self._closed = 0, threads, False
        self.answered = self.failed = 0
        self.last_failure = ""
        self.error: Exception | None = None
        self.ended = threading.Event()

    def work(self) -> None:
        _share_one_core()
        try:
            while call := self._next():
                reply = self._job.client.ask(call.cell)
                self._keep(self._job.record(call, reply), reply)
        except Exception as error:
            self.error = self.error or error
            self.ended.set()
        with self._lock:
            self._running -= 1
            if not self._running:
                self.ended.set()

    def take(self, *, last: bool = False) -> list[Record]:
        with self._lock:
            self._closed = last
            arrived, self._arrived = self._arrived, []
        return arrived

    def _next(self) -> Call | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting and not (self._closed or self.error) else None

    def _keep(self, record: Record, reply: Reply) -> None:
        with self._lock:
            if self._closed:
                return
            self._held.append(record)
            if reply.status == "error":
                self.failed, self._streak, self.last_failure = self.failed + 1, self._streak + 1, reply.error
            else:
                self.answered, self._streak = self.answered + 1, 0
            while self.answered and self._held:
                self._job.journal.write(self._held[0])
                self._arrived.append(self._held.pop(0))
            if self._streak >= self._most_failures:
                raise EndpointError(f"{self._streak} calls in a row failed. The last: {reply.error}")


def _share_one_core() -> None:
    """Python runs one thread at a time anyway, and handing over between cores costs a twentieth of the rate."""
    with suppress(AttributeError, OSError):  # only Linux can do this
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[os.getpid() % len(cores)]})


def dispatch(job: Job, calls: Sequence[Call], concurrency: int, progress: Progress) -> None:
    """However this ends, what has arrived is in the store or still in the journal."""
    job.client.send_at_most(concurrency)
    threads = concurrency + concurrency // 5  # the spare ones have the next requests ready
    workers = _Workers(job, calls, concurrency, threads)
    arrived: list[Record] = []
    gc.freeze()  # a collection that looks through the client library's classes would halt every call
    with _deferring_ctrl_c() as interrupted:
        try:
            for _ in range(threads):
                # Daemons, so that Ctrl-C need not wait for calls that are under way.
                threading.Thread(target=workers.work, daemon=True).start()
            due = time.monotonic() + _STORE_EVERY
            while not workers.ended.wait(_TICK) and not interrupted:
                progress(workers.answered + workers.failed, workers.failed)
                job.prepare(new := workers.take())
                arrived += new
                if time.monotonic() >= due and arrived:
                    started = time.monotonic()
                    job.store(arrived)
                    arrived = []
                    # A large store takes seconds to copy, and imports need their turn at it too.
                    due = time.monotonic() + max(_STORE_EVERY, 4 * (time.monotonic() - started))
        finally:
            arrived += workers.take(last=True)
        job.store(arrived)
        job.journal.clear()
    progress(workers.answered + workers.failed, workers.failed)
    if interrupted:
        raise KeyboardInterrupt
    if workers.error:
        raise workers.error
    if workers.failed and not workers.answered:
        raise EndpointError(f"Every call failed. The last: {workers.last_failure}")


@contextmanager
def _deferring_ctrl_c() -> Iterator[list[int]]:
    """Notes Ctrl-C in the list, so that it cannot land in the middle of a write."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return
    before = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        signal.signal(signal.SIGINT, before)
