"""Runs that the dashboard starts. Each is a thread of the server, so it outlives the tab."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recaudit.collect.design import Design
from recaudit.collect.endpoint import Target
from recaudit.collect.plan import Cell
from recaudit.collect.run import opening_run
from recaudit.data.audit import fold
from recaudit.data.errors import BadSelectionError, RecauditError
from recaudit.data.store.database import Store


@dataclass
class Watched:
    audit: str
    model: str
    planned: int
    done: int = 0  # with those that were stored before
    failed: int = 0
    said: list[str] = field(default_factory=list)
    error: str = ""
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


_RUNS: dict[tuple[Path, str, str], Watched] = {}
_STARTING = threading.Lock()


def runs_on(store: Store) -> list[Watched]:
    """Return the runs that this server has started, the latest first."""
    return [run for (path, _, _), run in list(_RUNS.items())[::-1] if path == store.path]


def start_run(
    store: Store,
    audit: str,
    design: Design,
    cells: Sequence[Cell],
    target: Target,
    concurrency: int,
    draft: dict[str, Any],
) -> Watched:
    """`draft` is kept with the audit, so that the run can be resumed after a restart. It must hold no key."""
    watched, key = (
        Watched(audit, target.model, len(cells) * design.repeats),
        (store.path, fold(audit), fold(target.model)),
    )
    with _STARTING:
        if key in _RUNS and not _RUNS[key].ended.is_set():
            raise BadSelectionError(f"{target.model} is already running into “{audit}”.")
        _RUNS.pop(key, None)
        _RUNS[key] = watched

    def work() -> None:
        try:
            with opening_run(store, audit, design, cells, target, draft) as run:
                before = watched.done = len(run.calls) - len(run.waiting)

                def progress(done: int, failed: int) -> None:
                    watched.done, watched.failed = before + done, failed

                if run.waiting:
                    run.go(concurrency, progress, watched.said.append, watched.stop)
                watched.said += run.describe_outcome()
        except (RecauditError, OSError) as error:
            watched.error = str(error)
        except Exception:
            logging.getLogger("recaudit").exception("A run failed")
            watched.error = (
                "The run met a fault in recaudit. What had arrived is kept; the terminal has the details."
            )
        finally:
            watched.ended.set()

    threading.Thread(target=work, daemon=True).start()
    return watched
