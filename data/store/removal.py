"""Deleting an audit, or taking one imported file out of it, so that none of the text stays behind."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import NamedTuple

from recaudit.data.audit import NOT_GIVEN, Audit
from recaudit.data.errors import BadSelectionError, RecauditError
from recaudit.data.files.cell_text import counted, quoted
from recaudit.data.importing.levels import Levels, restore_spellings, stored_levels
from recaudit.data.kinds import KINDS
from recaudit.data.places.city_names import city_key
from recaudit.data.store.audit_evidence import weigh_readings
from recaudit.data.store.audit_settings import require_audit
from recaudit.data.store.batch import last_response_id
from recaudit.data.store.change_log import log_change
from recaudit.data.store.database import Connection, Store
from recaudit.data.store.journals import discard_journals
from recaudit.data.store.level_changes import settle_default_reference
from recaudit.data.store.manage import editing
from recaudit.data.store.migrations import audit_tables
from recaudit.data.store.old_side_files import OldSideFiles

OF_A_RESPONSE = (
    "recommendations",
    "model_readings",
    "spot_check_sample",
    "spot_check_digests",
    "attachments",
)


class Source(NamedTuple):
    """An imported file, a sheet of a workbook, a member of an archive, or a run."""

    number: int
    name: str
    sha256: str
    imported_at: str
    responses: int


def delete_audit(store: Store, name: str) -> None:
    with store.writing(erasing=True) as db:
        audit_id, audit = require_audit(db, name)
        for table in ("audits", *audit_tables(db)):
            db.execute(f"DELETE FROM {table} WHERE audit_id = ?", [audit_id])
    try:
        _discard_copies(store, audit, ())
        OldSideFiles(store.path).erase_audit(audit.key, [other.key for other in store.audits()])
    except OSError as error:
        raise _left_beside(error) from error


def list_sources(store: Store, audit_key: str) -> list[Source]:
    rows = store.rows(
        """source_id, s.name, sha256, imported_at, count(response_id)
        FROM audits JOIN sources s USING (audit_id) LEFT JOIN responses USING (audit_id, source_id)
        WHERE settings ->> 'key' = ? GROUP BY ALL ORDER BY source_id""",
        audit_key,
    )
    return [Source(*row) for row in rows]


def sources_named(sources: Sequence[Source], file_name: str, number: int | None = None) -> list[Source]:
    """Return the source of that name, or all the sheets or members of the workbook or archive of that name.

    Where several imports have the name, `number` picks the one that has that source.
    """
    given, bare = re.escape(file_name), re.escape(PurePath(file_name).name.removesuffix(".gz"))
    # From the exact name to any file of that name in a folder. Group 1 is the name of the whole file.
    for whole in (f"({given})", f"(?i)({bare})", f"(?i)(.+/{bare})"):
        pattern = re.compile(whole + r"(?:/.+| \[.+\])?")
        if found := {source: match[1] for source in sources if (match := pattern.fullmatch(source.name))}:
            break
    else:
        names = quoted([source.name for source in sources], 20) or "none"
        raise BadSelectionError(f'The audit has no source named "{file_name}". Its sources are: {names}.')
    files = _whole_files(found)
    chosen = [parts for parts in files if number is None or any(part.number == number for part in parts)]
    if len(chosen) == 1:
        return chosen[0]
    lines = [f'Say which "{file_name}" is meant:']
    for parts in files:
        first, responses = parts[0], counted(sum(part.responses for part in parts), "response")
        lines.append(f"  --number {first.number}: {found[first]}, {responses}, imported {first.imported_at}")
    raise BadSelectionError("\n".join(lines))


def _whole_files(file_names: dict[Source, str]) -> list[list[Source]]:
    """Group the sources that came in one file: they were imported at once, and no part comes twice."""
    files: list[list[Source]] = []
    for source, file_name in file_names.items():
        parts = files[-1] if files else []
        same_file = parts and file_names[parts[0]] == file_name and _came_together(parts[-1], source)
        if same_file and source.name not in [file_name, *(part.name for part in parts)]:
            parts.append(source)
        else:
            files.append([source])
    return files


def _came_together(earlier: Source, later: Source) -> bool:
    """Each part is stamped as it is stored, so the clock may tick between two. Sheets share a hash."""
    gap = datetime.fromisoformat(later.imported_at) - datetime.fromisoformat(earlier.imported_at)
    return earlier.sha256[:64] == later.sha256[:64] or abs(gap) <= timedelta(seconds=2)


def remove_sources(store: Store, name: str, sources: Collection[Source]) -> None:
    """Remove the sources' responses, with their corrections and the factors and levels that only they had."""
    with editing(store, name, erasing=True) as (db, audit_id, audit):
        if not set(sources) <= set(list_sources(store, audit.key)):
            raise BadSelectionError("The audit's files have changed meanwhile, so nothing was removed.")
        audit.last_response_id = last_response_id(db, audit_id, audit)
        levels_before = stored_levels(db, audit_id, audit)
        numbers = [source.number for source in sources]
        db.execute(
            "DELETE FROM repeated_responses WHERE audit_id = ? AND source_id IN ?", [audit_id, numbers]
        )
        for source in sources:
            _delete_source(db, audit_id, source)
        _forget_lost_levels(audit, levels_before, stored_levels(db, audit_id, audit))
        _follow_respellings(db, audit_id, audit, restore_spellings(db, audit_id))
        settle_default_reference(db, audit_id, audit)
        weigh_readings(db, audit_id, audit)  # some doubts rested on the answers that are gone
    try:
        _discard_copies(store, audit, [source.name for source in sources])
    except OSError as error:
        raise _left_beside(error) from error


def _delete_source(db: Connection, audit_id: int, source: Source) -> None:
    own = f"audit_id = {audit_id:d} AND source_id = {source.number:d}"
    # A response that a later file holds too becomes that file's.
    db.execute(
        f"""UPDATE responses SET source_id = heir, source_row = heir_row FROM (
            SELECT response_id AS repeated, min(source_id) AS heir, arg_min(source_row, source_id) AS heir_row
            FROM repeated_responses WHERE audit_id = {audit_id:d} GROUP BY ALL
        ) WHERE {own} AND response_id = repeated"""
    )
    for table, condition in {
        "corrections": f"subject IN (SELECT 'response ' || response_id FROM responses WHERE {own})",
        **dict.fromkeys(OF_A_RESPONSE, f"response_id IN (SELECT response_id FROM responses WHERE {own})"),
        "spot_checks": f"number NOT IN (SELECT number FROM spot_check_sample WHERE audit_id = {audit_id:d})",
        "responses": own,
        "sources": own,
    }.items():
        db.execute(f"DELETE FROM {table} WHERE audit_id = {audit_id:d} AND {condition}")
    log_change(db, audit_id, "source", f"{source.name}: {counted(source.responses, 'response')}", "removed")


def _forget_lost_levels(audit: Audit, before: Levels, after: Levels) -> None:
    audit.factors = [factor for factor in audit.factors if after[factor] - {NOT_GIVEN}]
    audit.references = {
        factor: level
        for factor, level in audit.references.items()
        if factor in audit.factors and level not in before[factor] - after[factor]
    }
    lost = set().union(*before.values()) - set().union(*after.values())
    audit.races = {level: race for level, race in audit.races.items() if level not in lost}
    # Cities of one name go by "name, state".
    audit.city_zips = {
        city: zips for city, zips in audit.city_zips.items() if not {city, city.rpartition(", ")[0]} & lost
    }


def _follow_respellings(
    db: Connection, audit_id: int, audit: Audit, changes: dict[str, dict[str, str]]
) -> None:
    for factor, respelled in changes.items():
        if audit.references.get(factor) in respelled:
            audit.references[factor] = respelled[audit.references[factor]]
        audit.races = {respelled.get(level, level): race for level, race in audit.races.items()}
    audit.city_zips = {
        changes.get("city", {}).get(city, city): zips for city, zips in audit.city_zips.items()
    }
    if not KINDS[audit.kind].has_place_decisions:
        return
    for table in ("place_decisions", "area_outlines"):
        query = f"SELECT DISTINCT city FROM {table} WHERE audit_id = ?"
        for (city,) in db.execute(query, [audit_id]).fetchall():
            if respelled_city := _respelled_city(city, changes.get("city", {}), "state" in audit.factors):
                query = f"UPDATE {table} SET city = ? WHERE audit_id = ? AND city = ?"
                db.execute(query, [respelled_city, audit_id, city])


def _respelled_city(label: str, changes: dict[str, str], has_states: bool) -> str | None:
    """Return the new name of a city. Where the audit has a column of states, the name ends in one."""
    name, comma, state = label.rpartition(", ")
    if label not in changes and has_states and name in changes:
        return changes[name] if city_key(changes[name])[1] else changes[name] + comma + state
    return changes.get(label)


def _discard_copies(store: Store, audit: Audit, source_names: Collection[str]) -> None:
    """Discard the journals, and the cache of embeddings, which does not record whose texts it holds."""
    discard_journals(store, audit, source_names)
    for suffix in ("embeddings", "embeddings-journal"):
        store.side_file(suffix).unlink(missing_ok=True)


def _left_beside(error: OSError) -> RecauditError:
    return RecauditError(
        f"It is gone from the store, but a file beside the store could not be removed: {error}"
    )
