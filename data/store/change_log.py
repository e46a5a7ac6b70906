"""The log of what people changed in an audit."""

from recaudit.data.store.batch import now
from recaudit.data.store.database import Connection


def log_change(db: Connection, audit_id: int, subject: str, before: str, after: str, by: str = "") -> None:
    db.execute(
        "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?)", [audit_id, now(), subject, before, after, by]
    )
