"""Replies that are on disk from the moment they arrive, because a write to the store copies all of it."""

import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from recaudit.collect.plan import digest
from recaudit.data.audit import fold
from recaudit.data.errors import StoreError
from recaudit.data.store import Store

Record = dict[str, Any]


class Journal:
    """A line of JSON for each reply. It is replayed after a crash, so storing a record twice must do nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()

    def write(self, record: Record) -> None:
        # The newline comes first, so that a line torn by a crash cannot spoil the next.
        line = b"\n" + json.dumps(record).encode()
        with self._lock:
            self._file = self._file or self._path.open("ab")
            self._file.write(line)
            self._file.flush()

    def belongs_to(self, audit_key: str) -> None:
        """Name the audit for good, so that a replay follows a rename and does not undo a deletion."""
        self.write({"audit key": audit_key})

    def left_over(self) -> tuple[str, list[Record]]:
        """The audit's key, if it got as far as having one, and the records of a run that did not end."""
        audit_key, records = "", []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            try:
                record = json.loads(line)
            except ValueError:  # torn: its call is made again
                continue
            if "audit key" in record:
                audit_key = record["audit key"]
            else:
                records.append(record)
        return audit_key, records

    def clear(self) -> None:
        self.close()
        self._path.unlink(missing_ok=True)

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None


@contextmanager
def holding_journal(store: Store, audit: str, job: str, *, shown_as: str = "") -> Iterator[Journal]:
    """The journal of one job on one audit, which no other process can hold meanwhile."""
    name = f"run-{digest(fold(audit), fold(job))}"
    store.path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(store.side_file(f"{name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise StoreError(
            f'Another command is already {job} for "{shown_as or audit}". Wait for it, or stop it.'
        ) from error
    try:
        with closing(Journal(store.side_file(f"{name}.jsonl"))) as journal:
            yield journal
    finally:
        lock.release()
