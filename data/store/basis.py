"""An audit's basis: a digest of all that its figures rest on, by which an added figure is known to be stale.

Unlike a revision, it is the same after a rename, an export, or a write that changed nothing.
"""

import hashlib
import json
from dataclasses import asdict, replace

from recaudit.data.audit import Audit
from recaudit.data.census.audit_rows import census_rows_of
from recaudit.data.kinds import KINDS
from recaudit.data.store.audit_settings import audit_with_key
from recaudit.data.store.database import Connection, OpenStore
from recaudit.data.store.snapshot import Snapshot, read_snapshot

# Columns are named, so that a later format's new ones leave the digest as it is.
_COLUMNS = {
    "responses": "response_id, levels, prompt, unit, raw, json(priorities) ->> '$[*]', status",
    "recommendations": "response_id, rank, written, item, genre, reason, warned, nullif(fields, '')",
    "catalogue": "title, genre, source",
    "catalogue_values": "item, name, value, source",
    "area_values": "city, area, measure, value, source",
    "area_outlines": "city, area, wkb, source",
    "place_decisions": "city, name, same_as, zips, lat, lon",
    "area_names": "city, area, name, position",
}
_NO_FIGURE_RESTS_ON = {"name", "description", "revision", "key", "last_response_id", "census_after"}


def basis_of(snapshot: Snapshot) -> str:
    def compute() -> str:
        with snapshot.store.reading() as db:
            found = audit_with_key(db, snapshot.audit.key)
            if found is None or found[1].revision != snapshot.audit.revision:
                return snapshot.audit.revision  # the rows of this revision are gone
            return _digest(db, replace(snapshot, store=OpenStore(db)))

    return snapshot.cached("basis", compute)


def basis_in(db: Connection, audit_id: int, audit: Audit) -> str:
    return _digest(db, read_snapshot(OpenStore(db), db, audit_id, audit))


def _digest(db: Connection, snapshot: Snapshot) -> str:
    audit = (
        snapshot.audit if KINDS[snapshot.audit.kind].rests_on_census else replace(snapshot.audit, edition="")
    )
    parts = {name: value for name, value in asdict(audit).items() if name not in _NO_FIGURE_RESTS_ON}
    tables = {
        table: db.sql(f"SELECT {columns} FROM {table} WHERE audit_id = {snapshot.audit_id:d}")
        for table, columns in _COLUMNS.items()
    } | {table: db.from_arrow(rows) for table, rows in census_rows_of(snapshot).items()}
    for table, rows in tables.items():
        # MD5 is slower than DuckDB's hash(), but will be the same in its next version.
        parts[table] = rows.aggregate("sum(md5_number_lower(concat_ws(chr(31), *COLUMNS(*))))").fetchall()[0][
            0
        ]
    given = {name: value for name, value in parts.items() if value}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:24]
