"""Finds the tables that hold answers among those that were read, and gives their columns roles."""

from dataclasses import replace

from recaudit.data import cures
from recaudit.data.audit import Audit, fold
from recaudit.data.errors import BadFileError
from recaudit.data.files.cell_text import quoted
from recaudit.data.files.containers import CUSTOM_ID
from recaudit.data.files.headers import is_familiar
from recaudit.data.files.limits import MAX_FACTORS
from recaudit.data.files.sources import read_sources
from recaudit.data.files.text_table import Table
from recaudit.data.importing.account import list_bad_rows
from recaudit.data.importing.joins import fill_batch_models, join_table, stack_alike
from recaudit.data.importing.measurements import looks_like_levels
from recaudit.data.importing.options import (
    ANSWER_ROLES,
    NAMED_FACTORS,
    ImportOptions,
    factor_name,
    overridden_roles,
)
from recaudit.data.importing.roles import assign_roles

_ROWS_GLANCED = 30


def with_audits_roles(options: ImportOptions, audit: Audit, tables: list[Table]) -> ImportOptions:
    """Return the options with the roles that the audit has settled, for the columns that the user leaves open."""
    headers = {fold(header) for table in tables for header in table.headers}
    settled = dict.fromkeys(audit.outcome_columns, "outcome") | audit.roles
    if "identity" in audit.factors and "identity" in audit.headers and "identity" not in headers:
        from_outside = map(fold, (*options.levels, options.from_name or "", options.from_folder or ""))
        if "identity" not in from_outside:
            settled = overridden_roles({audit.headers["identity"]: "identity"}, settled)
    if options.condition_factor == "condition" and "condition" not in headers:  # it may head the answers
        role = settled.get("condition", "")
        options = replace(options, condition_factor=NAMED_FACTORS.get(role, "condition"))
    roles = overridden_roles({h: role for h, role in settled.items() if fold(h) in headers}, options.roles)
    for header in [h for h, role in roles.items() if role == "factor" and h not in options.roles]:
        if (name := factor_name(header)) != fold(header):
            roles[name] = roles.pop(header)
            for table in tables:
                table.cells = table.cells.rename(
                    columns={h: name for h in table.headers if fold(h) == fold(header)}
                )
    return replace(
        options,
        roles=roles,
        optional_headers=options.optional_headers | (roles.keys() - options.roles.keys()),
    )


def tables_of_responses(
    found: list[Table], options: ImportOptions, factors: list[str], notices: list[str]
) -> list[Table]:
    """Return the tables of responses, with every second table joined to them and their roles assigned."""
    seconds = read_sources(options.join, notices, options.encoding)
    tables = [table for table in found if len(table.cells) or table.bad_rows]
    empty = [table.name for table in found if table.cells.empty and not table.bad_rows]
    notices += [f"{name} holds no responses." for name in empty]

    guesses, count = assign_roles(tables, options, factors), len(tables)
    answers = [table for table in tables if not _lacks_answers(table)]
    for table in filter(_lacks_answers, tables):
        if table.is_requests or any(CUSTOM_ID in other.cells for other in answers):
            seconds.append(table)
        elif table.sheet and any(other.sheet for other in answers):
            notices.append(f"{table.name} was left out: no column holds responses or picks.")
        else:
            continue
        tables = [other for other in tables if other is not table]
    if not tables:
        names = quoted([table.name for table in found]) or "the files"
        advice = " Add the batch's output file." if any(table.is_requests for table in seconds) else ""
        raise BadFileError(f"There are no responses in {names}.{advice}")

    if unreadable := [row for table in seconds for row in table.bad_rows]:
        raise BadFileError(f"A table to join has rows that cannot be read:\n{list_bad_rows(unreadable)}")
    fill_batch_models(tables)
    for second in stack_alike(seconds):
        notices += dict.fromkeys(join_table([table for table in tables if len(table.cells)], second))
    if seconds or len(tables) < count or any(CUSTOM_ID in table.cells for table in tables):
        guesses = assign_roles(tables, options, factors)
    notices += guesses
    return tables


def _lacks_answers(table: Table) -> bool:
    has_answers = not table.is_requests and any(
        role in (*ANSWER_ROLES, "outcome") for role in table.roles.values()
    )
    return not has_answers and not table.cells.empty


def refuse_hundreds_of_factors(tables: list[Table], options: ImportOptions) -> None:
    """Refuse at a glance a table that is far past the limit, as guessing so many roles takes minutes."""
    given = {fold(header): role for header, role in options.roles.items()}
    for table in tables:
        if len(table.headers) > 4 * MAX_FACTORS and "item" not in given.values():
            start = table.cells.head(_ROWS_GLANCED)
            factors = [
                header
                for header, column in start.items()
                if given.get(fold(header), table.fixed_roles.get(header, "factor")) == "factor"
                and looks_like_levels(header, column.tolist())
                and not is_familiar(header)
            ]
            if len(factors) > 4 * MAX_FACTORS:
                check_factor_count(factors)


def check_factor_count(factors: list[str]) -> None:
    if len(factors) > MAX_FACTORS:
        raise BadFileError(
            f"The audit would have {len(factors):,} factors, and the limit is {MAX_FACTORS}: "
            f"{quoted(factors[::-1])}. {cures.FEWER_FACTORS}"
        )
