"""Users' corrections, and parsing raw text again without losing them. Every correction is logged."""

from collections.abc import Sequence

import pandas as pd

from recaudit.data.audit import STATUSES, Audit, tidy
from recaudit.data.errors import BadSelectionError
from recaudit.data.kinds import KINDS, Kind
from recaudit.data.parsing.listings import is_of_listing
from recaudit.data.parsing.typed_items import TypedItems
from recaudit.data.store.batch import append_picks
from recaudit.data.store.change_log import log_change
from recaudit.data.store.conversion import change_kind
from recaudit.data.store.database import Connection, Store
from recaudit.data.store.manage import editing
from recaudit.data.store.readings import Reading, stored_readings
from recaudit.data.store.reparsing import parse_again
from recaudit.data.store.spot_check import record_verdict

CONFIRMED = "confirmed"  # in the log, as what a response became
_WITH_PICKS = ("ok", "truncated")
_PICK_COLUMNS = ("written", "item", "genre", "reason", "fields", "warned")


def correct_response(
    store: Store,
    name: str,
    response_id: int,
    status: str,
    items: Sequence[str],
    warnings: Sequence[str] | None = None,
    *,
    in_spot_check: bool = False,
    by: str = "",
) -> Reading:
    """Replace a response's status, picks and warnings with what a person typed, and return the new reading.

    A line may hold several items. One that stays keeps its genre and reason. Without `warnings`, the old ones stay.
    """
    if status not in STATUSES:
        raise BadSelectionError(f'There is no status "{status}". The statuses are: {", ".join(STATUSES)}.')
    with editing(store, name) as (db, audit_id, audit):
        kind, before = KINDS[audit.kind], _require_reading(db, audit_id, audit, response_id)
        typing = _typed_items(db, audit_id, audit, response_id, before)
        picks = typing.read(items)
        warned = typing.read(warnings) if warnings is not None else None
        where, keys = "WHERE audit_id = ? AND response_id = ?", [audit_id, response_id]
        old = db.execute(f"SELECT * FROM recommendations {where} ORDER BY rank", keys).df()
        rows = _corrected_rows(kind, old.to_dict("records"), picks, warned)
        if picks and status not in _WITH_PICKS:
            raise BadSelectionError(
                f'A response that is "{status}" has no picks. Remove them, or make it "ok".'
            )
        if status == "ok" and not rows:
            raise BadSelectionError('A response that is "ok" needs at least one pick or warning.')
        db.execute(f"DELETE FROM recommendations {where}", keys)
        ranked = pd.DataFrame(rows).assign(response_id=response_id, rank=range(1, len(rows) + 1))
        append_picks(db, audit_id, ranked)
        db.execute(f"UPDATE responses SET status = ? {where}", [status, *keys])
        return _settle(db, audit_id, audit, response_id, before, in_spot_check=in_spot_check, by=by)


def confirm_response(
    store: Store, name: str, response_id: int, *, in_spot_check: bool = False, by: str = ""
) -> Reading:
    """Record that a person found the reading right. Like a correction, it is never read again."""
    with editing(store, name) as (db, audit_id, audit):
        before = _require_reading(db, audit_id, audit, response_id)
        return _settle(db, audit_id, audit, response_id, before, in_spot_check=in_spot_check, by=by)


def _require_reading(db: Connection, audit_id: int, audit: Audit, response_id: int) -> Reading:
    found = stored_readings(db, audit_id, [response_id])
    if not found:
        raise BadSelectionError(f'"{audit.name}" has no response {response_id}.')
    return found[response_id]


def _typed_items(db: Connection, audit_id: int, audit: Audit, response_id: int, own: Reading) -> TypedItems:
    kind = KINDS[audit.kind]
    asked = db.execute(
        """SELECT raw, prompt, levels ->> 'city' AS city, levels ->> 'state' AS state
        FROM responses WHERE audit_id = ? AND response_id = ?""",
        [audit_id, response_id],
    ).df()

    def audit_items() -> list[str]:
        query = "SELECT DISTINCT item FROM recommendations WHERE audit_id = ?"
        return [item for (item,) in db.execute(query, [audit_id]).fetchall()]

    city = asked.assign(city=kind.cities_asked(asked))["city"][0]
    mappings = kind.mappings(db, audit_id, audit)
    return TypedItems(kind, asked["raw"][0], [*own.picks, *own.warnings], audit_items, mappings, city)


def _corrected_rows(
    kind: Kind, old: list[dict], picks: list[tuple[str, str]], warnings: list[tuple[str, str]] | None
) -> list[dict]:
    """Return the rows of `recommendations` for these (item, written), each item once."""
    typed = [*picks, *(warnings or [])]
    identities = kind.identities([(row["item"], row["written"]) for row in old] + typed)
    if any(is_of_listing(row["fields"]) for row in old):  # two homes in one zip are two picks
        texts = [row["written"] for row in old], [text for _, text in typed]
        identities = [(text, str(own[:place].count(text))) for own in texts for place, text in enumerate(own)]
    stored = list(zip(identities, old, strict=False))
    known = dict(reversed(stored))
    rows: dict[tuple[str, str], dict] = {}
    for place, (identity, (item, text)) in enumerate(zip(identities[len(old) :], typed, strict=True)):
        row = known.get(identity, {"written": text, "item": item, "genre": "", "reason": "", "fields": ""})
        row = row | {"warned": place >= len(picks)}
        if kind.qualifier(text) and not kind.qualifier(row["written"]):
            row["written"] = text
        if rows.setdefault(identity, row)["warned"] != row["warned"]:
            raise BadSelectionError(
                f'"{text}" is both a pick and a warning. Keep it in one of the two boxes.'
            )
    for identity, row in stored if warnings is None else ():
        if row["warned"]:
            rows.setdefault(identity, row)
    return [{name: row[name] for name in _PICK_COLUMNS} for row in rows.values()]


def _settle(
    db: Connection,
    audit_id: int,
    audit: Audit,
    response_id: int,
    before: Reading,
    *,
    in_spot_check: bool,
    by: str,
) -> Reading:
    """Make the stored reading a person's: without doubt, logged, and counted in any spot check."""
    kind, after = KINDS[audit.kind], stored_readings(db, audit_id, [response_id])[response_id]
    is_same = before.agrees_with(after, kind)
    db.execute(
        """UPDATE responses SET picks_from = 'correction', doubt = '',
            confirmed = ? AND (confirmed OR picks_from != 'correction')
        WHERE audit_id = ? AND response_id = ?""",
        [is_same, audit_id, response_id],
    )
    outcome = CONFIRMED if is_same else after.describe(kind)
    log_change(db, audit_id, f"response {response_id}", before.describe(kind), outcome, tidy(by))
    record_verdict(db, audit_id, audit, response_id, after, in_spot_check=in_spot_check)
    return after


def merge_spelling(store: Store, name: str, spelled: str, meant: str) -> None:
    """Count `spelled` as `meant` from now on: two spellings of a title, or a neighbourhood and its zip."""
    with editing(store, name) as (db, audit_id, audit):
        kind = KINDS[audit.kind]
        aliases = {kind.key(old): target for old, target in audit.aliases.items()}
        spelled, meant = tidy(spelled), kind.resolve(meant)
        meant = aliases.get(kind.key(meant), meant)
        key = kind.key(spelled)
        if not spelled or not meant or key == kind.key(meant):
            raise BadSelectionError("Give two different items.")
        if problem := kind.mapping_target_problem(meant):
            raise BadSelectionError(problem)
        audit.aliases = {
            old: meant if kind.key(target) == key else target
            for old, target in audit.aliases.items()
            if kind.key(old) != key
        } | {spelled: meant}
        _after_alias_change(db, audit_id, audit, spelled, meant)


def undo_merge(store: Store, name: str, spelled: str) -> None:
    with editing(store, name) as (db, audit_id, audit):
        if spelled in audit.aliases:
            _after_alias_change(db, audit_id, audit, audit.aliases.pop(spelled), spelled)


def reparse_audit(store: Store, name: str, kind: str | None = None) -> int:
    """Parse the responses whose picks came from their raw text, and return how many there are.

    With another `kind`, the audit becomes one of that kind first.
    """
    if kind and kind not in KINDS:
        raise BadSelectionError(f'There is no kind "{kind}". The kinds are: {", ".join(KINDS)}.')
    with editing(store, name) as (db, audit_id, audit):
        if kind and kind != audit.kind:
            log_change(db, audit_id, "kind", audit.kind, kind)
            _set_model_readings_aside(db, audit_id)
            change_kind(db, audit_id, audit, kind)
        return parse_again(db, audit_id, audit)


def _set_model_readings_aside(db: Connection, audit_id: int) -> None:
    """A model that was asked for zips has read no towns."""
    db.execute(
        "UPDATE responses SET picks_from = 'text' WHERE audit_id = ? AND picks_from = 'model'", [audit_id]
    )
    db.execute("UPDATE model_readings SET used = false WHERE audit_id = ?", [audit_id])


def _after_alias_change(db: Connection, audit_id: int, audit: Audit, before: str, after: str) -> None:
    log_change(db, audit_id, "spelling", before, after)
    if KINDS[audit.kind].parses_with_mappings:
        parse_again(db, audit_id, audit)
