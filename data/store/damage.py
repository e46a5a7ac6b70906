"""Looks for damage in a store or an unpacked export, before any figure is computed from it."""

from duckdb import DuckDBPyConnection as Connection

from recaudit.data.audit import STATUSES, Audit
from recaudit.data.kinds import KINDS
from recaudit.data.store.migrations import tables_of

# A problem → the first format that can have it, and the rows that do.
_PROBLEMS = {
    "a response cannot be read": (
        1,
        f"""FROM responses WHERE status NOT IN {STATUSES} OR NOT (
            json_valid(levels) AND levels ^@ '{{' AND json_valid(priorities) AND json_valid(notes))""",
    ),
    "a pick has lost its response": (
        1,
        "FROM recommendations ANTI JOIN responses USING (audit_id, response_id)",
    ),
    "a response has lost its source": (1, "FROM responses ANTI JOIN sources USING (audit_id, source_id)"),
    "a spot check cannot be read": (
        2,
        """FROM spot_check_sample s WHERE NOT (json_valid(reading) AND weight > 0 AND isfinite(weight))
            OR NOT EXISTS (FROM responses r WHERE r.audit_id = s.audit_id AND r.response_id = s.response_id)""",
    ),
    "a pick's fields cannot be read": (
        2,
        "FROM recommendations WHERE fields != '' AND NOT (json_valid(fields) AND fields ^@ '{')",
    ),
    "a cover or a kept question cannot be read": (2, "FROM kept_work WHERE NOT json_valid(content)"),
}


def find_damage(db: Connection, version: int) -> str | None:
    """Return what is wrong with the rows. DuckDB raises its own error for a bad block or a missing table."""
    for table in tables_of(version):  # reading every value has every block's checksum checked
        db.execute(f"SELECT max(hash(COLUMNS(*))) FROM {table}").fetchall()
    for (settings,) in db.execute("SELECT settings FROM audits").fetchall():
        try:
            audit = Audit.from_json(settings)
        except (ValueError, TypeError):
            return "an audit's settings cannot be read"
        if audit.kind not in KINDS:
            return f'the kind of "{audit.name}" is "{audit.kind}", which this recaudit does not know'
    for problem, (first_format, rows) in _PROBLEMS.items():
        if version >= first_format and db.execute(f"SELECT 1 {rows} LIMIT 1").fetchall():
            return problem
    return None
