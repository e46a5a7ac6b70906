"""Stores a run's responses. A call that is replayed from a journal is stored only once."""

import json
from collections.abc import Mapping, Sequence

import pandas as pd

from recaudit.collect.plan import digest
from recaudit.collect.resuming import Stored
from recaudit.data.audit import NOT_GIVEN, Audit
from recaudit.data.importing.cell_picks import parsed_picks
from recaudit.data.importing.levels import stored_levels, unify_spellings
from recaudit.data.importing.renames import follow_renames
from recaudit.data.kinds import KINDS
from recaudit.data.parsing.response import parse_response
from recaudit.data.store.audit_settings import next_id
from recaudit.data.store.batch import Batch, append_batch, last_response_id
from recaudit.data.store.database import Connection
from recaudit.data.store.journals import Record, run_source_name
from recaudit.data.store.removal import OF_A_RESPONSE


def stored_calls(db: Connection, audit_id: int) -> dict[str, Stored]:
    """Return the audit's responses that came from runs, by their call's key."""
    rows = db.execute(
        """SELECT notes ->> 'call key', response_id, status, levels ->> 'model', notes ->> 'request digest',
            coalesce(notes ->> 'settings asked', notes ->> 'settings', '{}'), coalesce(notes ->> 'model version', ''),
            finish, picks_from = 'correction'
        FROM responses WHERE audit_id = ? AND contains(notes, '"call key":')""",
        [audit_id],
    ).fetchall()
    return {row[0]: Stored(*row[1:]) for row in rows}


def add_records(db: Connection, audit_id: int, audit: Audit, records: Sequence[Record]) -> None:
    """Add the records whose call has no answer yet. A later attempt replaces a failed or cut-off call."""
    stored = stored_calls(db, audit_id)
    latest = {record["notes"]["call key"]: record for record in records}
    new = {
        key: each
        for key, each in latest.items()
        if key not in stored or stored[key].gives_way_to(_settings_asked(each))
    }
    if not new:
        return
    if replaced := [stored[key].response_id for key in new if key in stored]:
        audit.last_response_id = last_response_id(db, audit_id, audit)
        for table in ("responses", *OF_A_RESPONSE):
            db.execute(
                f"DELETE FROM {table} WHERE audit_id = ? AND response_id IN (SELECT unnest(?))",
                [audit_id, replaced],
            )
    batch = _batch(list(new.values()), audit, KINDS[audit.kind].mappings(db, audit_id, audit))
    batch, _ = follow_renames(batch, audit)
    (batch,), _, _ = unify_spellings([batch], stored_levels(db, audit_id, audit))
    source_id = next_id(db, "sources", "source_id", audit_id)
    append_batch(db, audit_id, audit, batch)
    _merge_source(db, audit_id, source_id, batch.sha256)


def _settings_asked(record: Record) -> str:
    return record["notes"].get("settings asked") or record["notes"].get("settings", "{}")


def _batch(records: list[Record], audit: Audit, names: Mapping[str, str]) -> Batch:
    levels = pd.DataFrame([record["levels"] for record in records], dtype="str").fillna(NOT_GIVEN)
    asked = levels.assign(prompt=[record["prompt"] for record in records])
    cities = asked.assign(city=KINDS[audit.kind].cities_asked(asked))["city"]
    rows, parsed = [], {}
    for place, record in enumerate(records):
        notes = json.dumps(record["notes"], ensure_ascii=False)
        row = record | {"notes": notes, "priorities": "[]", "picks_from": "columns", "doubt": ""}
        if not record["status"]:  # a status that the API stated is not parsed again
            found = parse_response(
                record["raw"], audit.kind, finish=record["finish"], names=names, city=cities[place]
            )
            priorities = json.dumps(found.priorities, ensure_ascii=False)
            row |= {
                "status": found.status,
                "priorities": priorities,
                "picks_from": "text",
                "doubt": found.doubt,
            }
            parsed[place] = found
        rows.append(row)
    responses = pd.DataFrame(rows).drop(columns=["kind", "levels"])
    name = run_source_name(records[0]["levels"]["model"])
    return Batch(name, digest(name), levels, responses, parsed_picks(parsed.items()), len(records))


def _merge_source(db: Connection, audit_id: int, source_id: int, sha256: str) -> None:
    """Merge the source that was just added into the run's earlier one, so that a run is one source."""
    ours = {"audit": audit_id, "sha": sha256}
    where = "WHERE audit_id = $audit AND sha256 = $sha"
    first = db.execute(f"SELECT min(source_id) FROM sources {where}", ours).fetchall()[0][0]
    db.execute(
        "UPDATE responses SET source_id = ? WHERE audit_id = ? AND source_id = ?",
        [first, audit_id, source_id],
    )
    db.execute(f"DELETE FROM sources {where} AND source_id != {first:d}", ours)
    count = f"SELECT count(*) FROM responses WHERE audit_id = $audit AND source_id = {first:d}"
    db.execute(f"UPDATE sources SET rows_read = ({count}) {where}", ours)
