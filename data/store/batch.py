"""Responses on their way into the store, from a file or a simulator."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from recaudit.data.audit import NOT_GIVEN, Audit
from recaudit.data.store.audit_evidence import weigh_readings
from recaudit.data.store.audit_settings import next_id
from recaudit.data.store.database import Connection

_RESPONSE_DEFAULTS = {
    "prompt": "",
    "unit": "",
    "notes": "{}",  # a JSON object
    "raw": "",
    "priorities": "[]",  # a JSON array, most important first
    "status": "ok",
    "picks_from": "columns",  # or "text" (parsed from `raw`), "model" (read by one), or "correction"
    "doubt": "",  # why the picks may be misread
    "status_stated": False,  # by the file, so that parsing again leaves it alone
    "priorities_stated": False,
    "finish": "",  # why the model stopped, where the file says
    "source_row": 0,
    "fingerprint": np.uint64(0),
}
_PICK_DEFAULTS = {"genre": "", "reason": "", "fields": "", "warned": False}


@dataclass
class Batch:
    """The responses of one source. Row i of `levels` and of `responses` is response i."""

    name: str
    sha256: str
    levels: pd.DataFrame  # a text column per factor
    responses: pd.DataFrame  # any of the columns in _RESPONSE_DEFAULTS
    picks: pd.DataFrame  # response (i), rank (distinct within it), written, item, and any of _PICK_DEFAULTS
    rows_read: int
    rows_skipped: int = 0
    spellings: dict[str, dict[str, str]] = field(default_factory=dict)  # factor → a stored level → as written
    repeats: pd.DataFrame | None = None  # source_row and fingerprint of the duplicates that were left out
    repeated_sources: tuple[str, ...] = ()  # the sha256 of the sources that hold those


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def append_batch(db: Connection, audit_id: int, audit: Audit, batch: Batch, *, is_last: bool = True) -> int:
    """Add the batch's rows, and its new factors to `audit`, which the caller saves. Return its source id.

    The audit's readings are weighed against each other after the last of several batches.
    """
    audit.factors += [factor for factor in batch.levels.columns if factor not in audit.factors]
    source_id = next_id(db, "sources", "source_id", audit_id)
    first_id = last_response_id(db, audit_id, audit) + 1
    source = [audit_id, source_id, batch.name, batch.sha256, batch.rows_read, batch.rows_skipped, now()]
    db.execute(
        "INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", [*source, json.dumps(batch.spellings)]
    )
    responses = _with_defaults(batch.responses, _RESPONSE_DEFAULTS).assign(
        audit_id=audit_id,
        source_id=source_id,
        response_id=first_id + np.arange(len(batch.levels)),
        levels=_levels_as_json(batch.levels),
    )
    insert_rows(db, "responses", responses)
    picks = batch.picks.assign(response_id=batch.picks["response"] + first_id).drop(columns="response")
    append_picks(db, audit_id, picks)
    if is_last:
        weigh_readings(db, audit_id, audit)
    return source_id


def record_row_starts(db: Connection, audit_id: int, by_sha256: Mapping[str, np.ndarray]) -> None:
    starts = pa.array(list(by_sha256.values()), pa.list_(pa.int32()))
    db.register("incoming", pa.table({"file": pa.array(list(by_sha256), pa.string()), "starts": starts}))
    db.execute(
        "UPDATE sources SET row_starts = starts FROM incoming WHERE audit_id = ? AND sha256 = file",
        [audit_id],
    )
    db.unregister("incoming")


def last_response_id(db: Connection, audit_id: int, audit: Audit) -> int:
    """Return the highest id that a response of the audit has ever had."""
    return max(audit.last_response_id, next_id(db, "responses", "response_id", audit_id) - 1)


def append_picks(db: Connection, audit_id: int, picks: pd.DataFrame) -> None:
    """Add picks that carry their response's `response_id`."""
    insert_rows(
        db, "recommendations", _with_defaults(picks, _PICK_DEFAULTS).assign(audit_id=np.int32(audit_id))
    )


def insert_rows(db: Connection, table: str, rows: pd.DataFrame) -> None:
    if len(rows):
        # DuckDB reads Arrow in place, but would copy a data frame's text into Python strings.
        db.register("incoming", pa.Table.from_pandas(rows, preserve_index=False, nthreads=1))
        db.execute(f"INSERT INTO {table} BY NAME SELECT * FROM incoming")
        db.unregister("incoming")


def _with_defaults(frame: pd.DataFrame, defaults: dict) -> pd.DataFrame:
    missing = {name: value for name, value in defaults.items() if name not in frame}
    zeros = np.zeros(len(frame), dtype=np.int8)
    return frame.assign(**{n: _coded([v], zeros) if isinstance(v, str) else v for n, v in missing.items()})


def _levels_as_json(levels: pd.DataFrame) -> pd.Categorical:
    if levels.columns.empty:
        return _coded(["{}"], np.zeros(len(levels), dtype=np.int8))
    cell = levels.groupby(list(levels.columns), sort=False, dropna=False).ngroup().to_numpy()
    rows = np.zeros(cell.max(initial=-1) + 1, dtype=np.int64)
    rows[cell] = np.arange(len(cell))  # any one row of each cell
    texts = [
        json.dumps({name: level for name, level in row.items() if level not in ("", NOT_GIVEN)})
        for row in levels.iloc[rows].to_dict("records")
    ]
    return _coded(texts, cell)


def _coded(texts: list[str], codes: np.ndarray) -> pd.Categorical:
    return pd.Categorical(texts).take(codes)
