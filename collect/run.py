"""Runs a design's calls to one model, and resumes where an earlier run stopped."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Event
from typing import Any

from recaudit.collect.asking import Reply, Say
from recaudit.collect.design import Design
from recaudit.collect.dispatch import Job, Progress, dispatch
from recaudit.collect.endpoint import Target
from recaudit.collect.plan import Call, Cell, calls_of, levels_of, references_in
from recaudit.collect.resuming import Stored, request_digest, require_unchanged, settings_text
from recaudit.collect.storing import add_records, stored_calls
from recaudit.data.audit import NOT_GIVEN, Audit, fold, tidy
from recaudit.data.conversation import EARLIER_TURNS
from recaudit.data.errors import BadSelectionError, StoreError
from recaudit.data.examples.install import EXAMPLE_NAMES
from recaudit.data.store.audit_settings import audit_with_key, find_audit, save_audit
from recaudit.data.store.database import Connection, Store
from recaudit.data.store.journals import Journal, Record, holding_journal
from recaudit.data.store.kept_work import put_kept

DRAFT = "run of "  # with the model, the topic of a dashboard's draft among an audit's kept work


class Run:
    """Made by `opening_run`. `waiting` are the calls without an answer, in the order to make them."""

    def __init__(
        self,
        store: Store,
        name: str,
        design: Design,
        cells: Sequence[Cell],
        endpoint: Target,
        journal: Journal,
        draft: Mapping[str, Any] | None = None,
    ) -> None:
        self._store, self._name, self._design, self._endpoint = store, name, design, endpoint
        self._journal, self._cells, self._draft = journal, cells, draft
        self._settings = settings_text(endpoint.asked_settings(design.sampling))
        self._factors = list(levels_of(cells))
        self.calls = calls_of(cells, design.repeats, endpoint.model)
        self._rows = {call.key: row for row, call in enumerate(self.calls, 1)}
        self._recover()
        with store.reading() as db:
            found = self._find_audit(db)
        self._audit_key = found[1].key if found else ""
        stored = self._stored()
        require_unchanged(name, endpoint.model, self._settings, self.calls, stored)
        self.unplanned = len(stored.keys() - self._rows.keys())
        self.waiting = [
            call
            for call in self.calls
            if call.key not in stored or stored[call.key].gives_way_to(self._settings)
        ]
        again = Counter(stored[call.key].status for call in self.waiting if call.key in stored)
        self.failed_before, self.cut_off_before = again["error"], again["truncated"]

    def go(
        self,
        concurrency: int,
        progress: Progress = lambda *_: None,
        say: Say = lambda _: None,
        stop: Event | None = None,
    ) -> None:
        if self._audit_key:
            self._journal.belongs_to(self._audit_key)
        client = self._endpoint.client(self._design.sampling, say)
        dispatch(
            Job(client, self._journal, self._record, self._save), self.waiting, concurrency, progress, stop
        )

    def keep(self, call: Call, reply: Reply, levels: Mapping[str, str], notes: Mapping[str, str]) -> None:
        """Store an answer that a person fetched, with further levels and notes."""
        record = self._record(call, reply)
        self._save([record | {"levels": record["levels"] | levels, "notes": record["notes"] | notes}])
        self._journal.clear()

    def outcome(self) -> tuple[Counter[str], list[str]]:
        """Return how many of the planned responses have each status, and the model versions that gave them."""
        stored = [each for key, each in self._stored().items() if key in self._rows]
        return Counter(each.status for each in stored), sorted({each.version for each in stored} - {""})

    def describe_outcome(self) -> list[str]:
        statuses, versions = self.outcome()
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common()) or "none"
        lines = [
            f'"{self._name}" has {statuses.total():,} of {len(self.calls):,} planned responses: {counts}.'
        ]
        if statuses["error"]:
            lines.append("Failed calls count in no figure. Running it again asks them again.")
        if statuses["truncated"]:
            lines.append(
                "Cut-off answers keep their whole picks. With a larger max_tokens, they are asked again."
            )
        if len(versions) > 1:
            lines.append(
                f"The server named {len(versions)} versions of the model: {', '.join(versions[:5])}."
            )
        return lines

    def _record(self, call: Call, reply: Reply) -> Record:
        sent = self._settings if reply.settings is None else settings_text(reply.settings)
        notes = {
            "repeat": str(call.repeat),
            "time": reply.time,
            "model version": reply.version,
            "settings": sent,
            "settings asked": "" if sent == self._settings else self._settings,
            "system prompt": call.cell.system,
            EARLIER_TURNS: reply.earlier,
            "endpoint": self._endpoint.base_url,
            "tokens": reply.tokens,
            "error": reply.error,
            "call key": call.key,
            "request digest": request_digest(call.cell, self._settings),
        }
        levels = {factor: call.cell.levels.get(factor, NOT_GIVEN) for factor in self._factors}
        return {
            "kind": self._design.kind,
            "levels": {"model": self._endpoint.model, **levels},
            "prompt": call.cell.prompt,
            "raw": reply.text,
            "finish": reply.finish,
            "status": reply.status,
            "source_row": self._rows[call.key],
            "notes": {name: text for name, text in notes.items() if text},
        }

    def _save(self, records: list[Record]) -> None:
        if not records:
            return
        with self._store.writing() as db:
            audit_id, audit = self._find_audit(db) or self._new_audit(db, records[0]["kind"])
            add_records(db, audit_id, audit, records)
            audit.references = references_in(self._design, self._cells) | audit.references
            save_audit(db, audit_id, audit)
            if self._draft:
                put_kept(db, audit_id, f"{DRAFT}{fold(self._endpoint.model)}", self._draft)
        if not self._audit_key:
            self._audit_key = audit.key
            self._journal.belongs_to(audit.key)

    def _new_audit(self, db: Connection, kind: str) -> tuple[int, Audit]:
        audit = Audit(self._name, kind, description=self._design.description)
        return save_audit(db, None, audit), audit

    def _recover(self) -> None:
        """Store the replies that an earlier run left in the journal, unless their audit was deleted."""
        self._audit_key, records = self._journal.left_over()
        with self._store.reading() as db:
            deleted = self._audit_key and not audit_with_key(db, self._audit_key)
        if not deleted:
            self._save(records)
        self._journal.clear()
        self._audit_key = ""

    def _find_audit(self, db: Connection) -> tuple[int, Audit] | None:
        found = audit_with_key(db, self._audit_key) if self._audit_key else find_audit(db, self._name)
        if found is None:
            if self._audit_key:
                raise StoreError(f'"{self._name}" was deleted during the run, so the run has stopped.')
            return None
        audit = found[1]
        if audit.simulated or audit.name in EXAMPLE_NAMES:
            what = "simulated" if audit.simulated else "an example"
            raise BadSelectionError(f'"{audit.name}" is {what}, so no run can add to it. Use another name.')
        if audit.kind != self._design.kind:
            raise BadSelectionError(
                f'"{audit.name}" is an audit of {audit.kind}, and the design asks for {self._design.kind}. '
                "Use another name."
            )
        return found

    def _stored(self) -> dict[str, Stored]:
        with self._store.reading() as db:
            found = self._find_audit(db)
            stored = stored_calls(db, found[0]) if found else {}
        return {key: each for key, each in stored.items() if fold(each.model) == fold(self._endpoint.model)}


@contextmanager
def opening_run(
    store: Store,
    name: str,
    design: Design,
    cells: Sequence[Cell],
    endpoint: Target,
    draft: Mapping[str, Any] | None = None,
) -> Iterator[Run]:
    """Lock the run, store whatever a crash left in its journal, and yield it."""
    if not tidy(name):
        raise BadSelectionError("Give the audit a name.")
    with holding_journal(store, name, f"running {endpoint.model}") as journal:
        yield Run(store, tidy(name), design, cells, endpoint, journal, draft)
