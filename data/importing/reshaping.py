"""Turns the tables of a file's own shape into plain ones, with a row for each response or pick."""

from collections.abc import Collection

from recaudit.data.audit import fold
from recaudit.data.files.text_table import Table
from recaudit.data.importing.answer_columns import refuse_missing_header, with_settled_answers
from recaudit.data.importing.asides import refuse_derived, refuse_unknown, without_asides
from recaudit.data.importing.conversations import with_last_answers
from recaudit.data.importing.key_levels import with_named_keys, with_sheet_levels
from recaudit.data.importing.options import ANSWER_ROLES, ImportOptions
from recaudit.data.importing.side_by_side import one_row_each


def reshaped(
    tables: list[Table], options: ImportOptions, factors: Collection[str], notices: list[str]
) -> list[Table]:
    """Return the tables that hold responses. `factors` are those that the audit already has.

    A guess never overrules the user: a column or a factor that the options name stays as it was read.
    """
    spoken_for = {fold(name) for name in (*options.roles, *options.references, *factors)}
    given = {fold(name) for name in (*options.levels, options.from_name, options.from_folder) if name}
    given |= {role for header, role in options.roles.items() if fold(header) != role}
    tables = without_asides(tables, notices, sheets_chosen=bool(options.sheets))
    tables = [with_last_answers(table, spoken_for) for table in tables]
    is_answer_named = any(role in (*ANSWER_ROLES, "outcome") for role in options.roles.values())
    if not is_answer_named:
        refuse_unknown(tables)
        if not options.sheets and not options.one_pick_each:
            refuse_derived(tables)
        for table in tables:
            refuse_missing_header(table)
    tables = [with_named_keys(table, spoken_for) for table in tables]
    has_conditions = "condition" in spoken_for and "identity" not in spoken_for
    is_free = options.condition_factor == "condition" and not has_conditions and "identity" not in given
    tables = [one_row_each(table, spoken_for) if is_free or table.header_parts else table for table in tables]
    tables = [with_settled_answers(table, spoken_for, is_answer_named=is_answer_named) for table in tables]
    return tables if options.from_name else with_sheet_levels(tables, given, notices)
