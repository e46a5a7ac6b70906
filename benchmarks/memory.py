"""Watching a process's memory."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

_SAMPLE_SECONDS = 0.02


@contextmanager
def peak_memory(pid: int) -> Iterator[Callable[[], int]]:
    """Yields a function that gives the most resident memory seen while the block ran, in bytes."""
    samples, done = [0], threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while not done.wait(_SAMPLE_SECONDS):
                samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: max(samples)
    finally:
        done.set()
        watcher.join()
