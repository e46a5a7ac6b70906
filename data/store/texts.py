"""An audit's long text, read from the store when it is asked for."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from recaudit.data.errors import BadSelectionError
from recaudit.data.store.readings import Reading, stored_readings
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.views import MODEL_LABELLED


def response_texts(snapshot: Snapshot, positions: np.ndarray) -> pd.DataFrame:
    """Return the raw text, notes, priorities and origin of these responses, in the order given."""
    texts = _query(
        snapshot,
        positions,
        f"""SELECT r.response_id, raw, notes, priorities, picks_from, confirmed, doubt, finish,
            coalesce(read_by, '') AS read_by,
            coalesce(read_at, '') AS read_at, s.name AS source_file, source_id, source_row
        FROM wanted JOIN responses r USING (response_id) JOIN sources s USING (audit_id, source_id)
            LEFT JOIN ({MODEL_LABELLED}) USING (audit_id, response_id)
        WHERE audit_id = $1 ORDER BY place""",
    )
    rows, lines = np.full(len(texts), np.nan), texts["source_row"].to_numpy()
    for source, own in texts.groupby("source_id").indices.items():
        if (starts := _row_starts(snapshot).get(source)) is not None:
            rows[own] = np.searchsorted(starts, lines[own], "right") if len(starts) else lines[own]
    return texts.assign(sheet_row=rows)


def _row_starts(snapshot: Snapshot) -> dict[Any, np.ndarray]:
    def read() -> dict[Any, np.ndarray]:
        with snapshot.store.reading() as db:
            query = "SELECT source_id, row_starts FROM sources WHERE audit_id = ? AND row_starts IS NOT NULL"
            return {
                source: np.array(starts)
                for source, starts in db.execute(query, [snapshot.audit_id]).fetchall()
            }

    return snapshot.cached("row starts", read)


def place_in_file(texts: Mapping[str, Any]) -> str:
    """Return a response's file, with its row as a spreadsheet numbers it where that is known."""
    row = texts["sheet_row"]
    return f"{texts['source_file']}, " + (f"line {texts['source_row']}" if pd.isna(row) else f"row {row:.0f}")


def answer_hash(raw: str) -> str:
    return hashlib.sha256(raw.encode()).hexdigest() if raw else ""


def reading_of(snapshot: Snapshot, response_id: int) -> Reading:
    with snapshot.store.reading() as db:
        found = stored_readings(db, snapshot.audit_id, [response_id])
    if not found:
        raise BadSelectionError("That response has been removed meanwhile.")
    return found[response_id]


def reading_models(snapshot: Snapshot) -> pd.Series:
    """Return, by response id, the name of the model that read its picks."""

    def read() -> pd.Series:
        with snapshot.store.reading() as db:
            found = db.execute(f"FROM ({MODEL_LABELLED}) WHERE audit_id = ?", [snapshot.audit_id]).df()
        return found.set_index("response_id")["read_by"]

    return snapshot.cached("reading models", read)


def pick_texts(snapshot: Snapshot, positions: np.ndarray, *, warned: bool = False) -> pd.DataFrame:
    """Return the picks (or warnings) of these responses, with their spellings as written and their reasons."""
    picks = snapshot.warnings if warned else snapshot.picks
    wanted = np.zeros(len(snapshot), dtype=bool)
    wanted[positions] = True
    picks = picks[wanted[picks["response"].to_numpy()]]
    if picks.empty:
        return picks.assign(written="", reason="")
    texts = _query(
        snapshot,
        positions,
        f"""SELECT position AS response, rank, written, reason
        FROM wanted JOIN recommendations USING (response_id) WHERE audit_id = $1 AND warned = {warned}""",
    )
    return picks.merge(texts, on=["response", "rank"], how="inner")


def search_responses(snapshot: Snapshot, text: str) -> np.ndarray:
    """Return which responses hold the text, in any letter case, in their prompt, answer, picks or notes."""
    with snapshot.store.reading() as db:
        found = db.execute(
            """SELECT response_id FROM responses WHERE audit_id = $1
                AND contains(lower(concat_ws(' ', prompt, raw, notes, priorities)), lower($2))
            UNION SELECT response_id FROM recommendations WHERE audit_id = $1
                AND contains(lower(concat_ws(' ', item, written, genre, reason)), lower($2))""",
            [snapshot.audit_id, text],
        ).fetchnumpy()
    return np.isin(snapshot.ids, found["response_id"])


def notes_mentioning(snapshot: Snapshot, pattern: str) -> tuple[np.ndarray, list[dict[str, str]]]:
    """Return the positions of the responses whose notes match the pattern in any letter case, and those notes."""
    with snapshot.store.reading() as db:
        found = db.execute(
            "SELECT response_id, notes FROM responses WHERE audit_id = $1 AND regexp_matches(notes, $2, 'i')",
            [snapshot.audit_id, pattern],
        ).fetchnumpy()
    known = np.isin(found["response_id"], snapshot.ids)  # the store may be newer than the snapshot
    positions = np.searchsorted(snapshot.ids, found["response_id"][known])
    return positions, [json.loads(text) for text in found["notes"][known]]


def text_hashes(snapshot: Snapshot) -> np.ndarray:
    """Return a hash of each response's text, status and picks, by which identical answers are found."""
    hashes = np.zeros(len(snapshot), dtype=np.uint64)
    with snapshot.store.reading() as db:
        for table, columns in (
            ("responses", "raw, priorities, status"),
            ("recommendations", "rank, written, reason"),
        ):
            query = f"SELECT response_id, hash({columns}) FROM {table} WHERE audit_id = ?"
            for batch in db.sql(query, params=[snapshot.audit_id]).to_arrow_reader():
                ids, parts = (column.to_numpy() for column in batch.columns)
                place = np.minimum(np.searchsorted(snapshot.ids, ids), len(snapshot) - 1)
                known = snapshot.ids[place] == ids  # the store may be newer than the snapshot
                np.add.at(hashes, place[known], pd.util.hash_array(parts[known]))
    return hashes


def audit_records(snapshot: Snapshot, table: str) -> pd.DataFrame:
    """Return the audit's rows in `sources`, `catalogue` or `corrections`, oldest first."""
    with snapshot.store.reading() as db:
        query = f"FROM {table} WHERE audit_id = ? ORDER BY rowid"
        records = (
            db.execute(query, [snapshot.audit_id])
            .df()
            .drop(columns=["audit_id", "spellings", "row_starts"], errors="ignore")
        )
    # A sheet's name follows its workbook's hash.
    return records.assign(sha256=[each[:64] for each in records["sha256"]]) if table == "sources" else records


def _query(snapshot: Snapshot, positions: np.ndarray, sql: str) -> pd.DataFrame:
    wanted = pd.DataFrame(
        {"response_id": snapshot.ids[positions], "position": positions, "place": np.arange(len(positions))}
    )
    with snapshot.store.reading() as db:
        db.register("wanted", wanted)
        return db.execute(sql, [snapshot.audit_id]).df()
