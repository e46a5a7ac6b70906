"""Imports files in two steps: prepare, which only reads, and commit, which stores all or nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.data import cures
from recaudit.data.audit import PROMPT, UNIT, Audit, fold
from recaudit.data.errors import BadFileError, BadSelectionError
from recaudit.data.files.cell_text import counted, quoted, shortened
from recaudit.data.files.sources import SUFFIXES, read_sources
from recaudit.data.files.text_table import BadRow, Table
from recaudit.data.importing.account import Account, list_bad_rows
from recaudit.data.importing.answer_tables import (
    check_factor_count,
    refuse_hundreds_of_factors,
    tables_of_responses,
    with_audits_roles,
)
from recaudit.data.importing.batching import build_batch
from recaudit.data.importing.blanks import settle_blanks
from recaudit.data.importing.column_layout import Layout
from recaudit.data.importing.duplicates import record_repeats
from recaudit.data.importing.fitting import (
    SIMULATED,
    ImportReading,
    count_statuses,
    fit_to_audit,
    target_audit,
)
from recaudit.data.importing.kind_proposal import (
    are_listings,
    describe_better_kind,
    describe_proposal,
    describe_unread,
    leaves_many_unread,
    propose_kind,
    propose_other_kind,
    reads_few,
    sample_tables,
)
from recaudit.data.importing.odd_answers import describe_odd_answers
from recaudit.data.importing.options import (
    ANSWER_ROLES,
    NAMED_FACTORS,
    ROLES,
    ImportOptions,
    Source,
    Upload,
    load_mapping,
    save_mapping,
)
from recaudit.data.importing.pools import File, Pool, append_pool, build_pools
from recaudit.data.importing.prepared import Column, Prepared, levels_in_store
from recaudit.data.importing.reshaping import reshaped
from recaudit.data.importing.roles import headers_meant
from recaudit.data.kinds import KINDS, Kind
from recaudit.data.parsing.listings import is_of_listing
from recaudit.data.store.audit_settings import save_audit
from recaudit.data.store.batch import Batch, record_row_starts
from recaudit.data.store.database import Store

# Programs written against the first release import these from here.
__all__ = [
    "ROLES",
    "SUFFIXES",
    "Account",
    "BadRow",
    "Column",
    "ImportOptions",
    "Prepared",
    "Upload",
    "commit_import",
    "guess_columns",
    "import_files",
    "load_mapping",
    "prepare_import",
    "save_mapping",
]

Progress = Callable[[float, str], None]  # the share that is done, and what is being done

_READING_SHARE = 0.3
_PICKS_CHECKED = 5_000


def guess_columns(
    sources: Sequence[Source], options: ImportOptions, audit: Audit | None = None
) -> list[Column]:
    """Return each header with its role, even where the roles do not yet make an import.

    `audit` is the one that the files will join, if it exists.
    """
    options.check()
    found = _read(sources, options, [], audit)
    options = with_audits_roles(options, audit, found) if audit else options
    options = replace(options, kind=options.kind or _required_kind(found, options))
    return _columns(tables_of_responses(found, options, audit.factors if audit else [], []))


def guess_kind(sources: Sequence[Source], options: ImportOptions) -> str:
    """Return the kind that the answers show, or "" if they show none."""
    options.check()
    return propose_kind(sample_tables(_read(sources, options, []), options, []))


def prepare_import(
    store: Store, sources: Sequence[Source], options: ImportOptions, progress: Progress | None = None
) -> Prepared:
    """Read the sources, and work out what importing them would store. Nothing is written."""
    report = progress or (lambda *_: None)
    with store.reading() as db:
        audit_id, audit = target_audit(db, options)
        mappings = KINDS[audit.kind].mappings(db, audit_id, audit) if audit_id else {}
    options = replace(options, kind=audit.kind)
    options.check()
    notices: list[str] = []
    row_starts: dict[str, np.ndarray] = {}
    found = _read(
        sources,
        options,
        notices,
        audit,
        lambda share, name: report(_READING_SHARE * share, f"Reading {name}"),
        row_starts,
    )
    options = with_audits_roles(options, audit, found)
    if is_kind_proposed := not options.kind:
        options = replace(options, kind=_required_kind(found, options))
        notices.append(describe_proposal(options.kind))
    elif not audit_id and KINDS[options.kind].kind_of_listings and are_listings(found, options):
        options = replace(options, kind=KINDS[options.kind].kind_of_listings, noun=options.noun or "homes")
        notices.append(
            f"The picks have positions, so this is an audit of {options.kind}, with steering and a map."
        )
    tables = tables_of_responses(found, options, audit.factors, notices)
    columns = _columns(tables)
    headers = [column.header for column in columns]
    fields = _outcomes_in_answers(tables, options, headers)
    for name in sorted(
        options.roles.keys() - options.optional_headers - set(fields) | set(options.fill_down)
    ):
        if not headers_meant(name, headers):
            raise BadSelectionError(f'No file has a column "{name}". The headers are: {quoted(headers, 20)}.')

    rows_read = sum(len(table.cells) + len(table.bad_rows) for table in tables)
    names = _headers_by_name(columns)
    outcomes = [
        name
        for table in tables
        if len(table.cells)
        for name in Layout(table.name, table.roles).outcome_names()
    ]
    if KINDS[options.kind].takes_noun and not (options.noun or audit.noun):
        options = replace(options, noun=_noun_in(tables, KINDS[options.kind]))
    originals = [] if is_kind_proposed else [replace(table, cells=_excerpt(table.cells)) for table in tables]
    batches, unsettled = _batches(tables, options, mappings, report)
    better_kind = ""
    texts = [text for batch in batches for text in batch.responses["raw"].head(200)]
    kind = KINDS[options.kind]
    if odd := describe_odd_answers(texts, may_be_zips=kind.is_about_homes, reads_numbers=kind.reads_numbers):
        notices.append(odd)
    elif better_kind := _better_kind(originals, batches, options, audit.factors):
        notices.append(describe_better_kind(options.kind, better_kind))
    elif leaves_many_unread(statuses := count_statuses(batches)):
        notices.append(describe_unread(options.kind, statuses))
    notices += KINDS[options.kind].import_notices(batches)
    reading = ImportReading(
        options,
        batches,
        rows_read,
        bad_rows=[row for table in tables for row in sorted(table.bad_rows)],
        notices=notices + [notice for table in tables for notice in table.notices],
        simulated=_says_simulated(tables),
        is_kind_proposed=is_kind_proposed,
        better_kind=better_kind,
        headers=names,
        unsettled_blanks={name for name, header in names.items() if fold(header) in unsettled},
        outcomes=outcomes + fields,
        row_starts=row_starts,
    )
    with store.reading() as db:
        audit_id, audit, batches, account = fit_to_audit(db, reading)
        stored = levels_in_store(db, audit_id, audit)
    report(1.0, "Ready")
    return Prepared(reading, columns, audit, batches, account, stored)


def commit_import(store: Store, prepared: Prepared) -> Account:
    """Store all of a prepared import, or nothing."""
    reading = prepared.reading
    if reading.bad_rows and not reading.options.skip_bad_rows:
        raise BadFileError(
            f"Nothing was stored, because {counted(len(reading.bad_rows), 'row')} cannot be read:\n"
            f"{list_bad_rows(reading.bad_rows)}\n{cures.SKIP_BAD_ROWS}"
        )
    if not reading.batches:
        raise BadFileError(
            f"Nothing was stored, because no row can be read:\n{list_bad_rows(reading.bad_rows)}"
        )
    with store.writing() as db:
        # Another import may have landed since this one was prepared.
        audit_id, audit, batches, account = fit_to_audit(db, reading)
        if batches or reading.options.references or reading.options.noun or reading.outcomes:
            audit_id = save_audit(db, audit_id, audit)
            files: list[tuple[int, File]] = []
            for pool in batches:
                first = append_pool(db, audit_id, audit, pool, is_last=pool is batches[-1])
                files += enumerate(pool.files, first)
            for source_id, file in files:
                record_repeats(db, audit_id, source_id, file)
            record_row_starts(db, audit_id, reading.row_starts)
    return account


def import_files(store: Store, sources: Sequence[Source], options: ImportOptions) -> Account:
    return commit_import(store, prepare_import(store, sources, options))


def _read(
    sources: Sequence[Source],
    options: ImportOptions,
    notices: list[str],
    audit: Audit | None = None,
    report: Progress = lambda *_: None,
    row_starts: dict[str, np.ndarray] | None = None,
) -> list[Table]:
    """`row_starts` is filled from the tables as they were read, since reshaping makes new ones."""
    tables = read_sources(sources, notices, options.encoding, report, options.sheets)
    if row_starts is not None:
        row_starts |= {table.sha256: table.row_starts for table in tables if table.row_starts is not None}
    refuse_hundreds_of_factors(tables, options)
    return reshaped(tables, options, audit.factors if audit else [], notices)


def _required_kind(tables: list[Table], options: ImportOptions) -> str:
    samples = sample_tables(tables, options, [])
    if kind := propose_kind(samples):
        return kind
    if "outcome" in options.roles.values() and (
        open_kind := next((k for k in KINDS.values() if k.takes_noun), None)
    ):
        return open_kind.name
    if not any(samples.values()):  # a file without answers fails under any kind, and that is the thing to say
        for table in tables_of_responses(tables, replace(options, kind=next(iter(KINDS))), [], []):
            if len(table.cells):
                Layout(table.name, table.roles)
    odd = describe_odd_answers(
        [answer.text for answers in samples.values() for answer in answers if answer.is_raw]
    )
    raise BadSelectionError(
        odd
        or f"The answers do not show what was recommended. The kinds are: {', '.join(KINDS)}. {cures.NAME_KIND}"
    )


def _outcomes_in_answers(tables: list[Table], options: ImportOptions, headers: list[str]) -> list[str]:
    """Return the outcomes that the user named and that are no columns, but fields of the answers."""
    answers = [table.cells[h] for table in tables for h, role in table.roles.items() if role in ANSWER_ROLES]
    return [
        name
        for name, role in options.roles.items()
        if role == "outcome"
        and not headers_meant(name, headers)
        and any(column.astype("str").str.contains(name, case=False, regex=False).any() for column in answers)
    ]


def _noun_in(tables: list[Table], kind: Kind) -> str:
    """Return what the header of the picks calls them, or else most of the prompts."""
    headers = [h for table in tables for h, role in table.roles.items() if role in ("item", "list")]
    prompts = [
        text
        for table in tables[:20]
        for h, role in table.roles.items()
        if role == PROMPT
        for text in table.cells[h].head(50)
    ]
    return kind.noun_in(headers) or kind.noun_in(prompts)


def _excerpt(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the first rows, which stay as they are while the table is turned into a batch."""
    return cells.head(_PICKS_CHECKED).copy() if len(cells) > _PICKS_CHECKED else cells


def _better_kind(tables: list[Table], batches: list[Pool], options: ImportOptions, factors: list[str]) -> str:
    """Return the kind that fits the answers, if the chosen one reads few of them, or else ""."""
    picks = [batch.picks.head(_PICKS_CHECKED).astype({"item": "str", "fields": "str"}) for batch in batches]
    items = [each["item"][~each["fields"].map(is_of_listing).astype(bool)] for each in picks]
    if (
        not tables
        or not items
        or not reads_few(count_statuses(batches), pd.concat(items), KINDS[options.kind])
    ):
        return ""
    return propose_other_kind(sample_tables(tables, options, factors), options.kind)


def _batches(
    tables: list[Table], options: ImportOptions, aliases: Mapping[str, str], report: Progress
) -> tuple[list[Pool], set[str]]:
    """Return the readable responses, and the folded headers of the columns whose blanks are in doubt."""
    tables = [table for table in tables if not table.cells.empty]
    total, done, unsettled = sum(len(table.cells) for table in tables), 0, set()

    def build(table: Table, options: ImportOptions) -> Batch:
        nonlocal done
        start, rows = done, len(table.cells)
        done += rows

        def working(share: float) -> None:
            share = min((start + share * rows) / total, 1)
            report(_READING_SHARE + (1 - _READING_SHARE) * share, f"Finding the picks in {table.name}")

        working(0)
        layout = Layout(table.name, table.roles)
        check_factor_count(list(layout.factors()))
        return build_batch(table, layout, options, aliases, working)

    pools = build_pools(tables, options, build, lambda table: unsettled.update(settle_blanks(table, options)))
    return [pool for pool in pools if len(pool.responses)], set(map(fold, unsettled))


def _says_simulated(tables: list[Table]) -> bool:
    """Return whether the files carry the mark that exports of simulated audits have."""
    marked = {
        table.roles.get(SIMULATED) == "note"
        and {fold(cell) for cell in table.cells[SIMULATED].unique()} == {"true"}
        for table in tables
        if len(table.cells)
    }
    if len(marked) > 1:
        raise BadFileError(
            f'Only some of the files say "{SIMULATED}" in every row. Import them as separate audits.'
        )
    return True in marked


def _columns(tables: list[Table]) -> list[Column]:
    columns: dict[str, Column] = {}
    for table in tables:
        for header, role in table.roles.items():
            if fold(header) not in columns:
                example = cells.iloc[np.argmax(cells != "")] if len(cells := table.cells[header]) else ""
                columns[fold(header)] = Column(header, role, shortened(example, 100))
    return list(columns.values())


def _headers_by_name(columns: list[Column]) -> dict[str, str]:
    """Return the header of each factor, and of the prompt and the unit."""
    names = NAMED_FACTORS | {PROMPT: PROMPT, UNIT: UNIT}
    return {
        names.get(role, fold(header)): header
        for header, role, _ in reversed(columns)
        if role in (*names, "factor")
    }
