"""`recaudit import`. The importer is loaded only when the command runs, which keeps --help instant."""

import atexit
import gc
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from recaudit.cli.options import encoding_option, pairs, store_option
from recaudit.cli.output import tell
from recaudit.data.audit import fold
from recaudit.data.errors import BadFileError, BadSelectionError
from recaudit.data.files.saving import save_file
from recaudit.data.kinds import KINDS

if TYPE_CHECKING:
    from recaudit.data.importing.importer import Prepared

_PATH = click.Path(path_type=Path)
_CONDITIONS_SHOWN = 3
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's 700, looking for garbage takes a tenth of a long import


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_PATH)
@click.option("--audit", metavar="NAME", help="The audit to create or add to. An export has its own name.")
@click.option(
    "--kind", type=click.Choice(list(KINDS)), help="What was recommended. By default, what the answers show."
)
@click.option(
    "--items", "noun", metavar="NOUN", help="What to call the picks of the kind items, such as jobs."
)
@click.option(
    "--set", "levels", multiple=True, metavar="FACTOR=LEVEL", help="Give every response this level."
)
@click.option("--column", "columns", multiple=True, metavar="ROLE=HEADER", help="Give a column its role.")
@click.option("--ignore", multiple=True, metavar="HEADER", help="Leave a column out.")
@click.option(
    "--reference", "references", multiple=True, metavar="FACTOR=LEVEL", help="The level to compare with."
)
@click.option("--from-name", metavar="FACTOR", help="Take this factor from each file's or sheet's name.")
@click.option("--from-folder", metavar="FACTOR", help="Take this factor from each file's folder.")
@click.option("--join", multiple=True, type=_PATH, help="A table that adds columns to the responses.")
@click.option(
    "--condition-factor", metavar="FACTOR", help="The factor whose levels head the columns of responses."
)
@click.option("--one-pick-each", is_flag=True, help="Every row is a whole response of one pick.")
@click.option(
    "--sheet", "sheets", multiple=True, metavar="NAME", help="Read only this sheet; repeat for more."
)
@click.option(
    "--fill-down", multiple=True, metavar="HEADER", help="A blank in this column repeats the cell above."
)
@click.option("--keep-blanks", is_flag=True, help='Other blank levels are always "not given".')
@encoding_option
@click.option("--mapping", type=_PATH, help="Read the roles from a saved mapping.")
@click.option("--save-mapping", "mapping_target", type=_PATH, help="Write the roles used to this file.")
@click.option("--skip-bad-rows", is_flag=True, help="Go on without the rows that cannot be read.")
@click.option("--keep-duplicates", is_flag=True, help="Store files that repeat others, as further samples.")
@click.option("--dry-run", is_flag=True, help="Show what would be stored, and store nothing.")
@store_option
def import_command(
    *,
    files: tuple[Path, ...],
    audit: str | None,
    kind: str | None,
    noun: str | None,
    levels: tuple[str, ...],
    columns: tuple[str, ...],
    ignore: tuple[str, ...],
    references: tuple[str, ...],
    from_name: str | None,
    from_folder: str | None,
    join: tuple[Path, ...],
    condition_factor: str | None,
    one_pick_each: bool,
    sheets: tuple[str, ...],
    fill_down: tuple[str, ...],
    keep_blanks: bool,
    encoding: str | None,
    mapping: Path | None,
    mapping_target: Path | None,
    skip_bad_rows: bool,
    keep_duplicates: bool,
    dry_run: bool,
    store_path: str | None,
) -> None:
    """Import results from files, folders or zip archives.

    Reads CSV, TSV, workbooks, JSON, JSON Lines, Parquet, OpenAI and Anthropic batches, promptfoo results
    and Inspect logs. The roles of the columns are guessed and shown; correct them with --column.
    --dry-run shows the design as it was understood, and stores nothing.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python would search all that the parser remembers for garbage as it exits
    from dataclasses import replace

    from recaudit.analysis.matched.design_account import account_of_design, with_stored_doubts
    from recaudit.data.cures import CHANGE_ROLE
    from recaudit.data.files.cell_text import quoted
    from recaudit.data.importing import importer
    from recaudit.data.importing.account import GIVE_CITY, list_bad_rows
    from recaudit.data.importing.options import (
        ROLES,
        ImportOptions,
        load_mapping,
        overridden_roles,
        save_mapping,
    )
    from recaudit.data.outcomes.account import describe_found
    from recaudit.data.store import Store
    from recaudit.data.store.exports import export_among, restore_audit
    from recaudit.data.store.snapshot import load_snapshot

    if not dry_run and (export := export_among(files)):
        tell("\n".join(restore_audit(Store(store_path), export.name, export.read_bytes(), audit).notices))
        return
    if audit is None:
        raise click.UsageError("Missing option '--audit'.")
    saved = load_mapping(_read_mapping(mapping)) if mapping else ImportOptions()
    named = [(header, fold(role)) for role, header in pairs(columns, "--column")]
    roles = _distinct(named + [(header, "ignore") for header in ignore], "The column")
    options = replace(
        saved,
        audit=audit,
        kind=kind or saved.kind,
        noun=noun or saved.noun,
        levels=_distinct(pairs(levels, "--set"), "The factor"),
        roles=overridden_roles(saved.roles, roles),
        references=saved.references | _distinct(pairs(references, "--reference"), "The reference of"),
        from_name=from_name or saved.from_name,
        from_folder=from_folder or saved.from_folder,
        join=list(join),
        condition_factor=condition_factor or saved.condition_factor,
        one_pick_each=one_pick_each or saved.one_pick_each,
        skip_bad_rows=skip_bad_rows,
        keep_duplicates=keep_duplicates,
        encoding=encoding,
        sheets=list(sheets) or saved.sheets,
        fill_down=list(fill_down) or saved.fill_down,
        keep_blanks=keep_blanks or saved.keep_blanks,
    )
    store = Store(store_path)
    prepared = importer.prepare_import(store, files, options)
    if mapping_target:
        if mapping_target.resolve() == store.path:  # which may not exist yet
            raise BadFileError(f"{mapping_target} is the store itself. Choose another file.")
        used = {column.header: column.role for column in prepared.columns if column.example}
        text = save_mapping(replace(options, kind=prepared.audit.kind, roles=used))
        save_file(mapping_target, text.encode())
    design = account_of_design(prepared)
    account = prepared.account if dry_run else importer.commit_import(store, prepared)
    design = design if dry_run else with_stored_doubts(design, store, account)

    lines = ["Columns:"]
    for role in ROLES:
        if headers := [column.header for column in prepared.columns if column.role == role]:
            lines.append(f"  {role}: {quoted(headers, _CONDITIONS_SHOWN if role == 'condition' else 50)}")
    if prepared.bad_rows:
        lines += ["Rows that cannot be read:", list_bad_rows(prepared.bad_rows, len(prepared.bad_rows))]
    lines += [
        *(f"{each} Use --set for that." if each.endswith(GIVE_CITY) else each for each in account.notices),
        *_changing_kind(prepared, stored=not dry_run),
        *([] if dry_run or not account.responses else describe_found(load_snapshot(store, account.audit))),
        *design.lines(),
        *([CHANGE_ROLE] if not dry_run and design.comparison.may_need_other_roles else []),
        account.describe(stored=not dry_run),
    ]
    tell("\n".join(lines))


def _changing_kind(prepared: "Prepared", *, stored: bool) -> list[str]:
    if not prepared.is_kind_proposed and not prepared.better_kind:
        return []
    command = f"recaudit reparse --audit {shlex.quote(prepared.audit.name)} " if stored else ""
    if prepared.better_kind:
        return [f"To read them that way: {command}--kind {prepared.better_kind}"]
    return [f"If the kind is wrong: {command}--kind KIND, one of {', '.join(KINDS)}."]


def _distinct(given: list[tuple[str, str]], subject: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in given:
        if values.setdefault(fold(name), value) != value:
            raise BadSelectionError(
                f'{subject} "{name}" is given as both "{values[fold(name)]}" and "{value}".'
            )
    return dict(given)


def _read_mapping(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadFileError(f"The mapping {path} cannot be read: {error.strerror}.") from error
