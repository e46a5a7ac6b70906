"""Giving a stored column another role. The audit is then as if it had been imported with that role."""

import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from recaudit.data.audit import NOT_GIVEN, PROMPT, UNIT, Audit, find_spelling, fold
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import level_key, level_text, map_distinct, quoted
from recaudit.data.importing import stated_warnings
from recaudit.data.importing.answer_tables import check_factor_count
from recaudit.data.importing.duplicates import level_fingerprints, note_fingerprints
from recaudit.data.importing.levels import common_spellings
from recaudit.data.importing.options import STORED_ROLES, factor_name, overridden_roles
from recaudit.data.outcomes.names import name_and_unit
from recaudit.data.store.audit_evidence import weigh_readings
from recaudit.data.store.audit_settings import require_audit
from recaudit.data.store.corrections import log_change
from recaudit.data.store.database import Connection, Store
from recaudit.data.store.level_changes import follow_cities, settle_default_reference, withdraw_rename
from recaudit.data.store.manage import editing

OUTCOME = "outcome"
_RUNS_NOTE = "call key"
_OWN_NOTES = (stated_warnings.NOTE, _RUNS_NOTE, "simulated")  # recaudit reads these itself
_CHANGED = ["levels", "renamed", "notes", PROMPT, UNIT]


class StoredColumn(NamedTuple):
    name: str  # in the audit's tables
    role: str
    header: str  # in the files


def stored_columns(store: Store, name: str) -> list[StoredColumn]:
    """Return the columns whose role can be changed."""
    with store.reading() as db:
        audit_id, audit = require_audit(db, name)
        return [_shown(audit, column) for column in _columns(db, audit_id, audit)]


def _shown(audit: Audit, column: StoredColumn) -> StoredColumn:
    """An outcome is stored as a note that the audit names."""
    is_outcome = column.role == "note" and find_spelling(column.header, audit.outcome_columns)
    return column._replace(role=OUTCOME) if is_outcome else column


def _switch_outcome(
    db: Connection, audit_id: int, audit: Audit, column: StoredColumn, role: str
) -> list[str]:
    before = _shown(audit, column).role
    names = {fold(column.header), fold(name_and_unit(column.header)[0])}
    audit.outcome_columns = [each for each in audit.outcome_columns if fold(each) not in names]
    audit.outcomes_off = [each for each in audit.outcomes_off if fold(each) not in names]
    (audit.outcome_columns if role == OUTCOME else audit.outcomes_off).append(column.header)
    audit.roles = overridden_roles(audit.roles, {column.header: role})
    if column.role == "note" and role in ("note", OUTCOME):
        log_change(db, audit_id, f"role of {column.header}", before, role)
    return [f'"{column.header}" now has the role {role}, in place of {before}.']


def set_role(store: Store, name: str, column: str, role: str) -> list[str]:
    """Give a column another role, for later imports too, and return what was done.

    A column that had the role before becomes a plain factor, or a note if it was the prompt.
    """
    role = fold(role)
    if role not in STORED_ROLES:
        raise BadSelectionError(
            f'A stored column cannot take the role "{role}", only one of: {", ".join(STORED_ROLES)}. For any '
            "other, remove the file and import it again."
        )
    with editing(store, name) as (db, audit_id, audit):
        columns = _columns(db, audit_id, audit)
        moving = _require_column(columns, column)
        if OUTCOME in (role, _shown(audit, moving).role) and role != _shown(audit, moving).role:
            done = _switch_outcome(db, audit_id, audit, moving, role)
            if moving.role == "note" and role in ("note", OUTCOME):
                return done
        elif role == OUTCOME:
            raise BadSelectionError(f'"{moving.header}" has the role {role} already.')
        wanted, role = role, "note" if role == OUTCOME else role
        if moving.role == role or (
            role == "factor" and moving.role != "note" and moving.name == factor_name(moving.header)
        ):
            raise BadSelectionError(f'"{moving.header}" has the role {role} already.')
        _refuse_a_run(db, audit_id, audit)
        moves = [(moving, role)]
        if role not in ("factor", "note"):
            for held in (each for each in columns if each.role == role):
                is_free = role != PROMPT and factor_name(held.header) != role
                moves.insert(0, (held, "factor" if is_free else "note"))
        for source, target in moves:
            _move(db, audit_id, audit, source, target)
        check_factor_count(audit.factors)
        done = [
            f'"{source.header}" now has the role {wanted if source is moving else target}, in place of {source.role}.'
            for source, target in moves
        ]
        audit.roles = overridden_roles(audit.roles, {moving.header: wanted})
        follow_cities(db, audit_id, audit, moving.role, role)
        weigh_readings(db, audit_id, audit)
        return done[::-1] + settle_default_reference(db, audit_id, audit)


def _columns(db: Connection, audit_id: int, audit: Audit) -> list[StoredColumn]:
    query = "SELECT bool_or(prompt != ''), bool_or(unit != '') FROM responses WHERE audit_id = ?"
    held = [
        name
        for name, has in zip((PROMPT, UNIT), db.execute(query, [audit_id]).fetchall()[0], strict=True)
        if has
    ]
    query = "SELECT DISTINCT unnest(json_keys(notes)) FROM responses WHERE audit_id = ? ORDER BY ALL"
    notes = {fold(key): key for (key,) in db.execute(query, [audit_id]).fetchall() if key not in _OWN_NOTES}
    named = set(STORED_ROLES) - {"factor", "note", OUTCOME}
    return [
        *(
            StoredColumn(name, name if name in named else "factor", audit.headers.get(name, name))
            for name in (*audit.factors, *held)
        ),
        *(StoredColumn(key, "note", key) for key in notes.values()),
    ]


def _require_column(columns: list[StoredColumn], wanted: str) -> StoredColumn:
    for names in ([each.name for each in columns], [each.header for each in columns]):
        if (found := find_spelling(wanted, names)) is not None:
            return columns[names.index(found)]
    listed = quoted([each.name for each in columns], 50) or "none"
    raise BadSelectionError(f'The audit has no column "{wanted}" whose role can change. It has: {listed}.')


def _refuse_a_run(db: Connection, audit_id: int, audit: Audit) -> None:
    query = "SELECT count(*) FROM responses WHERE audit_id = ? AND contains(notes, ?)"
    if db.execute(query, [audit_id, f'"{_RUNS_NOTE}":']).fetchall()[0][0]:
        raise BadSelectionError(
            f'"{audit.name}" was run from a design, which fixes the roles of its columns.'
        )


def _move(db: Connection, audit_id: int, audit: Audit, source: StoredColumn, role: str) -> None:
    name = {"note": source.header, "factor": factor_name(source.header)}.get(role, role)
    target = StoredColumn(name, role, source.header)
    taken = [each.name for each in _columns(db, audit_id, audit) if (each.role == "note") == (role == "note")]
    if find_spelling(name, taken):
        raise BadSelectionError(f'The audit has a {role} "{name}" already, from another file or column.')
    if _is_factor(source):  # renamings belong to a factor, and would be lost with it
        for rename in [each for each in audit.renames if each["factor"] == source.name][::-1]:
            if _is_factor(target):
                rename["factor"] = name
            else:
                withdraw_rename(db, audit_id, audit, rename)
    rows = db.execute(
        f"SELECT response_id, fingerprint, {', '.join(_CHANGED)} FROM responses WHERE audit_id = ?",
        [audit_id],
    ).df()
    values = _take_out(rows, source)
    shift = _fingerprints(target, values) - _fingerprints(source, values)
    rows["fingerprint"] = rows["fingerprint"].to_numpy(np.uint64) + shift
    _put_in(rows, target, values)
    if _is_factor(source):
        rows["renamed"] = map_distinct(rows["renamed"], lambda text: _with_key_moved(text, source.name, name))
    db.register("moved", rows)
    assignments = ", ".join(f"{each} = m.{each}" for each in ("fingerprint", *_CHANGED))
    db.execute(
        f"UPDATE responses r SET {assignments} FROM moved m WHERE audit_id = ? AND r.response_id = m.response_id",
        [audit_id],
    )
    db.unregister("moved")
    _follow(db, audit_id, audit, source, target)
    log_change(db, audit_id, f"role of {source.header}", source.role, role)


def _follow(db: Connection, audit_id: int, audit: Audit, source: StoredColumn, target: StoredColumn) -> None:
    """Move what the audit and its files record under the column's name."""
    new = target.name if _is_factor(target) else None
    if source.role != "note":
        audit.headers.pop(source.name, None)
    if target.role != "note":
        audit.headers[target.name] = source.header
    audit.roles = overridden_roles(audit.roles, {source.header: target.role})
    if not _is_factor(source):
        audit.factors += [new] if new else []
        return
    audit.factors = [each for name in audit.factors if (each := new if name == source.name else name)]
    audit.compared = (new or "") if audit.compared == source.name else audit.compared
    if (reference := audit.references.pop(source.name, None)) and new:
        audit.references[new] = reference
    for (text,) in db.execute(
        "SELECT DISTINCT spellings FROM sources WHERE audit_id = ?", [audit_id]
    ).fetchall():
        query = "UPDATE sources SET spellings = ? WHERE audit_id = ? AND spellings = ?"
        db.execute(query, [_with_key_moved(text, source.name, new), audit_id, text])


def _is_factor(column: StoredColumn) -> bool:
    return column.role not in ("note", PROMPT, UNIT)


def _with_key_moved(text: str, old: str, new: str | None) -> str:
    return json.dumps(
        {new if key == old else key: value for key, value in json.loads(text).items() if new or key != old}
    )


def _fingerprints(column: StoredColumn, values: pd.Series) -> np.ndarray:
    return (note_fingerprints if column.role == "note" else level_fingerprints)(column.name, values)


def _json_column(column: StoredColumn) -> tuple[str, Callable[[dict], str]]:
    """Return the JSON column that holds it, and how an import writes that one."""
    is_note = column.role == "note"
    return "notes" if is_note else "levels", json.JSONEncoder(ensure_ascii=not is_note).encode


def _take_out(rows: pd.DataFrame, column: StoredColumn) -> pd.Series:
    if column.role in (PROMPT, UNIT):
        values, rows[column.name] = rows[column.name].astype("str"), ""
        return values
    holder, encode = _json_column(column)

    def entries(text: str, *, own: bool) -> dict[str, str]:
        return {
            key: value for key, value in json.loads(text).items() if (fold(key) == fold(column.name)) == own
        }

    values = map_distinct(rows[holder], lambda text: str(next(iter(entries(text, own=True).values()), "")))
    rows[holder] = map_distinct(rows[holder], lambda text: encode(entries(text, own=False)))
    return values


def _put_in(rows: pd.DataFrame, column: StoredColumn, values: pd.Series) -> None:
    if column.role != "note":
        values = map_distinct(values, str.strip if column.role == PROMPT else level_text)
        values = map_distinct(
            values, common_spellings(Counter(values.tolist()), set(), level_key).__getitem__
        )
    if column.role in (PROMPT, UNIT):
        rows[column.name] = values
        return
    holder, encode = _json_column(column)

    @cache
    def with_value(text: str, value: str) -> str:
        is_blank = not value or (_is_factor(column) and fold(value) == NOT_GIVEN)
        return text if is_blank else encode(json.loads(text) | {column.name: value})

    rows[holder] = list(map(with_value, rows[holder].tolist(), values.tolist()))
