"""Fits what was read to the audit that it joins: duplicates, spellings, references, and the account."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from more_itertools import unique_everseen

from recaudit.data import cures
from recaudit.data.audit import NOT_GIVEN, STATUSES, Audit, fold, tidy
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import quoted
from recaudit.data.files.text_table import BadRow
from recaudit.data.importing.account import Account
from recaudit.data.importing.answer_tables import check_factor_count
from recaudit.data.importing.duplicates import stored_sources, without_duplicates
from recaudit.data.importing.levels import level_counts, settle_references, stored_levels, unify_spellings
from recaudit.data.importing.options import ImportOptions
from recaudit.data.importing.pools import Pool
from recaudit.data.importing.renames import follow_renames, renamed_level
from recaudit.data.kinds import KINDS
from recaudit.data.slips import find_slips
from recaudit.data.store.audit_settings import find_audit
from recaudit.data.store.batch import Batch
from recaudit.data.store.database import Connection

SIMULATED = "simulated"  # the column by which exports of simulated audits are known


@dataclass(frozen=True)
class ImportReading:
    """What the files hold, before it is compared with the store."""

    options: ImportOptions
    batches: list[Pool]  # each with at least one response
    rows_read: int
    bad_rows: list[BadRow]
    notices: list[str]
    simulated: bool
    is_kind_proposed: bool
    better_kind: str  # one that reads many of the answers, if the kind in use reads few
    headers: dict[str, str]  # of the factors, the prompt and the unit, by name
    unsettled_blanks: set[str]  # the factors whose blanks may repeat the level above
    outcomes: list[str]  # the columns and fields that are to be compared
    row_starts: dict[str, np.ndarray]  # as a table has them, by its file's sha256


def target_audit(db: Connection, options: ImportOptions) -> tuple[int | None, Audit]:
    name = tidy(options.audit)
    if not name:
        raise BadSelectionError("Give the audit a name.")
    audit_id, audit = find_audit(db, name) or (None, Audit(name, options.kind))
    became = KINDS[options.kind].kind_of_listings if audit.noun and options.kind in KINDS else ""
    if options.kind not in ("", audit.kind) and became != audit.kind:
        raise BadSelectionError(
            f'"{audit.name}" is an audit of {audit.kind}, not of {options.kind}. {cures.KEEP_KIND}'
        )
    return audit_id, audit


def fit_to_audit(db: Connection, reading: ImportReading) -> tuple[int | None, Audit, list[Pool], Account]:
    """Fit what was read to the audit as it is now."""
    options = reading.options
    audit_id, audit = target_audit(db, options)
    offered = sum(len(batch.responses) for batch in reading.batches)
    notices = [*reading.notices, *_settle_simulated(audit, reading, is_new=not audit_id)]
    followed = [follow_renames(batch, audit) for batch in reading.batches]
    batches = [batch for batch, _ in followed]
    notices += unique_everseen(notice for _, renamed in followed for notice in renamed)
    if not options.keep_duplicates:
        stored = stored_sources(db, audit_id) if audit_id else []
        relabelled = bool(options.levels or options.from_name or options.from_folder)
        batches, skipped = without_duplicates(batches, stored, relabelled=relabelled)
        notices += skipped
    known_levels = stored_levels(db, audit_id, audit) if audit_id else {}
    batches, levels, respelled = unify_spellings(batches, known_levels)
    notices += respelled
    audit.factors = list(unique_everseen(chain(audit.factors, *(batch.levels for batch in batches))))
    audit.headers = (reading.headers if batches else {}) | audit.headers
    audit.noun = tidy(options.noun) or audit.noun
    audit.outcome_columns = list(unique_everseen([*audit.outcome_columns, *reading.outcomes], key=fold))
    check_factor_count(audit.factors)
    notices += _describe_missing_columns(audit, batches, options)
    if offered:
        counts = level_counts(db, audit_id, audit, batches)
        doubtful = {name: {slip.level for slip in find_slips(name, each)} for name, each in counts.items()}
        for name in reading.unsettled_blanks & doubtful.keys():
            doubtful[name].add(NOT_GIVEN)
        wanted = {
            name: level if level in levels.get(name, ()) else renamed_level(audit, name, level)
            for name, level in options.references.items()
        }
        notices += settle_references(audit, wanted, levels, doubtful)

    statuses = count_statuses(batches)
    account = Account(
        audit=audit.name,
        rows_read=reading.rows_read,
        rows_skipped=len(reading.bad_rows),
        duplicates=offered - statuses.total(),
        responses=statuses.total(),
        picks=sum(int((~batch.picks["warned"]).sum()) for batch in batches),
        by_status={status: statuses[status] for status in STATUSES if statuses[status]},
        notices=tuple(notices),
    )
    return audit_id, audit, batches, account


def count_statuses(batches: Sequence[Batch]) -> Counter[str]:
    statuses: Counter[str] = Counter()
    for batch in batches:
        statuses.update(batch.responses["status"].value_counts().to_dict())
    return statuses


def _settle_simulated(audit: Audit, reading: ImportReading, *, is_new: bool) -> list[str]:
    if not is_new and audit.simulated != reading.simulated:
        held, brought = ("simulated", "real") if audit.simulated else ("real", "simulated")
        raise BadSelectionError(
            f'"{audit.name}" is {held}, so {brought} responses cannot join it. Use another name.'
        )
    audit.simulated = reading.simulated
    notice = f'The column "{SIMULATED}" marks this audit as simulated. If a real model answered, ignore that column.'
    return [notice] if reading.simulated else []


def _describe_missing_columns(audit: Audit, batches: list[Pool], options: ImportOptions) -> list[str]:
    notices = []
    for name in audit.factors:
        if lacking := [file.name for batch in batches if name not in batch.levels for file in batch.files]:
            notices.append(f'"{name}" is "{NOT_GIVEN}" for {quoted(lacking, 3)}, for lack of such a column.')
    names = [file.name for batch in batches for file in batch.files]
    if len(names) > 1 and not options.from_name and "model" not in audit.factors:
        notices.append(
            f"No column names a model, so {quoted(names, 3)} are pooled as one. {cures.MODEL_FROM_NAME}"
        )
    return notices
