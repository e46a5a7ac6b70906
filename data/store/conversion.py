"""Turning an audit into one of another kind. What was written stays, so it can be turned back."""

import json

import pandas as pd

from recaudit.data.audit import Audit
from recaudit.data.importing.duplicates import pick_fingerprints, replace_pick_fingerprints
from recaudit.data.importing.kind_proposal import (
    SAMPLED,
    Answer,
    answer_context,
    propose_other_kind,
    reads_few,
)
from recaudit.data.kinds import KINDS
from recaudit.data.store.database import Connection
from recaudit.data.store.kept_work import put_kept
from recaudit.data.store.snapshot import Snapshot

_SET_ASIDE = "mappings set aside"


def change_kind(db: Connection, audit_id: int, audit: Audit, name: str) -> None:
    """Resolve every pick anew from what was written. The caller parses the raw text again."""
    kind, old_picks = KINDS[name], pick_fingerprints(db, audit_id, audit.kind)
    audit.kind = name
    query = "SELECT content FROM kept_work WHERE audit_id = ? AND topic = ?"
    kept = db.execute(query, [audit_id, _SET_ASIDE]).fetchall()
    mappings = (json.loads(kept[0][0]) if kept else {}) | audit.aliases
    # A name that was mapped to a zip means nothing among towns, and waits for a kind that can use it.
    audit.aliases = {spelled: meant for spelled, meant in mappings.items() if kind.can_use_mapping(meant)}
    put_kept(db, audit_id, _SET_ASIDE, {old: to for old, to in mappings.items() if old not in audit.aliases})
    spellings = db.execute("SELECT DISTINCT written FROM recommendations WHERE audit_id = ?", [audit_id]).df()
    if len(spellings):
        db.register("resolved", spellings.assign(item=spellings["written"].map(kind.resolve)))
        db.execute(
            """UPDATE recommendations p SET item = r.item FROM resolved r
            WHERE audit_id = ? AND p.written = r.written AND r.item != ''""",
            [audit_id],
        )
    replace_pick_fingerprints(db, audit_id, old_picks, pick_fingerprints(db, audit_id, name))


def better_kind(snapshot: Snapshot) -> str:
    """Return the kind that fits the audit's answers, if its own reads few of them, or else ""."""

    def proposed() -> str:
        own = snapshot.audit.kind
        items = (
            snapshot.picks["item"][snapshot.picks["listing"] == ""]
            if "listing" in snapshot.picks
            else snapshot.picks["item"]
        )
        if not reads_few(snapshot.status.value_counts().to_dict(), items, KINDS[own]):
            return ""
        return propose_other_kind(dict.fromkeys(KINDS, _sample(snapshot)), own)

    return snapshot.cached("better kind", proposed)


def _sample(snapshot: Snapshot) -> list[Answer]:
    from recaudit.data.places.asked_cities import cities_asked

    with snapshot.store.reading() as db:
        rows = db.execute(
            """WITH drawn AS (
                SELECT audit_id, response_id FROM responses WHERE audit_id = ? AND status IN ('ok', 'unparsed')
                ORDER BY hash(response_id) LIMIT ?
            )
            SELECT response_id, any_value(picks_from) = 'text' AS is_raw, any_value(prompt),
                coalesce(any_value(levels) ->> 'state', ''),
                if(is_raw, any_value(raw), coalesce(string_agg(written, chr(10) ORDER BY rank), ''))
            FROM drawn JOIN responses USING (audit_id, response_id)
                LEFT JOIN recommendations USING (audit_id, response_id)
            GROUP BY response_id ORDER BY response_id""",
            [snapshot.audit_id, SAMPLED],
        ).fetchall()
    positions = pd.Index(snapshot.ids).get_indexer([row[0] for row in rows])
    cities = cities_asked(snapshot.levels.iloc[positions])
    return [
        Answer(text, is_raw, city, answer_context("", state, prompt))
        for (_, is_raw, prompt, state, text), city in zip(rows, cities, strict=True)
    ]
