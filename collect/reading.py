"""Parses answers during a run. When they come fast, another process does, so that no call waits for it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress

from recaudit.data.parsing.parsed import Parsed
from recaudit.data.parsing.response import parse_response

Answer = tuple[str, str]  # the text, and the finish reason

_WORTH_A_PROCESS = 20  # answers at once


class Reader:
    """Reads ahead, so that storing finds the answers parsed."""

    def __init__(self, kind: str, aliases: Mapping[str, str]) -> None:
        self._kind, self._aliases = kind, dict(aliases)
        self._read: dict[Answer, Parsed] = {}
        self._pool: ProcessPoolExecutor | None = None

    def read_ahead(self, answers: Sequence[Answer]) -> None:
        if len(answers) >= _WORTH_A_PROCESS and not self._pool:
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
        if self._pool and answers:
            with suppress(BrokenExecutor, OSError):  # `take` then parses them itself
                found = self._pool.submit(_parse, answers, self._kind, self._aliases).result()
                self._read.update(zip(answers, found, strict=True))

    def take(self, answers: Sequence[Answer], kind: str, aliases: Mapping[str, str]) -> dict[Answer, Parsed]:
        """What each holds under the audit's spellings as they are now."""
        read = self._read if (kind, aliases) == (self._kind, self._aliases) else {}
        self._kind, self._aliases, self._read = kind, dict(aliases), {}
        unread = list(set(answers) - read.keys())
        return read | dict(zip(unread, _parse(unread, kind, aliases), strict=True))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)


def _parse(answers: Sequence[Answer], kind: str, aliases: Mapping[str, str]) -> list[Parsed]:
    return [parse_response(text, kind, finish=finish, names=aliases) for text, finish in answers]


def _follow_parent() -> None:
    """Leave Ctrl-C to the run, and end with it even if it is killed."""

    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(15)  # a call that has its answer must never wait for a core behind the parser
    threading.Thread(target=end_with_parent, daemon=True).start()
