"""Commands that list and manage audits."""

from pathlib import Path

import click

from recaudit.cli.confirming import confirm, yes_option
from recaudit.cli.options import audit_option, format_option, open_audit, store_option
from recaudit.cli.output import print_table, tell
from recaudit.data.files.saving import save_file
from recaudit.data.kinds import KINDS


@click.command()
@format_option
@store_option
def audits(output_format: str, store_path: str | None) -> None:
    """List the audits in the store."""
    from recaudit.data.store import Store
    from recaudit.data.store.manage import list_audits

    print_table(list_audits(Store(store_path)), output_format)


@click.command()
@store_option
def examples(store_path: str | None) -> None:
    """Add the example audits that the store lacks."""
    from recaudit.data.examples.install import install_examples
    from recaudit.data.store import Store

    added = install_examples(Store(store_path))
    tell(f"Added {', '.join(added)}." if added else "The examples are already there.")


@click.command()
@audit_option
@click.argument("new_name")
@store_option
def rename(audit: str, new_name: str, store_path: str | None) -> None:
    """Give an audit another name."""
    from recaudit.data.store import Store
    from recaudit.data.store.manage import rename_audit

    rename_audit(Store(store_path), audit, new_name)


@click.command("rename-level")
@click.argument("factor")
@click.argument("old")
@click.argument("new", required=False)
@audit_option
@click.option("--undo", is_flag=True, help="Withdraw the renaming of OLD. NEW may be left out.")
@store_option
def rename_level(
    factor: str, old: str, new: str | None, audit: str, undo: bool, store_path: str | None
) -> None:
    """Rename a level, or merge it into another. This is logged, and holds for later imports too."""
    from recaudit.data.store import Store, level_changes

    if undo:
        tell(level_changes.undo_rename(Store(store_path), audit, factor, old, new))
    elif new is None:
        raise click.UsageError("Missing argument 'NEW'.")
    else:
        tell(level_changes.rename_level(Store(store_path), audit, factor, old, new))


@click.command("set-role")
@click.argument("column")
@click.argument("role")
@audit_option
@store_option
def set_role(column: str, role: str, audit: str, store_path: str | None) -> None:
    """Give a stored column another role. This is logged, and holds for later imports too.

    ROLE is identity, factor, note, outcome, unit, prompt, model, city or state.
    """
    from recaudit.data.store import Store, role_changes

    tell("\n".join(role_changes.set_role(Store(store_path), audit, column, role)))


@click.command()
@audit_option
@yes_option
@store_option
def delete(audit: str, yes: bool, store_path: str | None) -> None:
    """Delete an audit, with its corrections and all that was kept for it."""
    from recaudit.data.store.removal import delete_audit

    snapshot = open_audit(store_path, audit)
    confirm(f'Delete "{snapshot.audit.name}" and its {len(snapshot):,} responses?', yes, "deleted")
    delete_audit(snapshot.store, audit)


@click.command()
@click.argument("file_name")
@audit_option
@click.option("--number", type=int, metavar="N", help="Which one, where several files have the name.")
@yes_option
@store_option
def remove(file_name: str, audit: str, number: int | None, yes: bool, store_path: str | None) -> None:
    """Take one imported file out of an audit. The rest stays, with its corrections."""
    from recaudit.data.files.cell_text import counted, quoted
    from recaudit.data.store.audit_settings import require_audit
    from recaudit.data.store.database import Store
    from recaudit.data.store.removal import list_sources, remove_sources, sources_named

    store = Store(store_path)
    with store.reading() as db:
        _, found = require_audit(db, audit)
    sources = sources_named(list_sources(store, found.key), file_name, number)
    responses = counted(sum(source.responses for source in sources), "response")
    what = f'{quoted([source.name for source in sources])} ({responses}) from "{found.name}"'
    confirm(f"Remove {what}?", yes, "removed")
    remove_sources(store, found.name, sources)
    tell(f"Removed {what}.")


@click.command()
@audit_option
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE.recaudit")
@store_option
def export(audit: str, output: Path, store_path: str | None) -> None:
    """Write a whole audit to one file, which `recaudit import` reads back unchanged."""
    from recaudit.data.store import Store
    from recaudit.data.store.exports import export_audit

    save_file(output, export_audit(Store(store_path), audit))


@click.command()
@audit_option
@click.option("--kind", type=click.Choice(list(KINDS)), help="Convert the audit to this kind.")
@store_option
def reparse(audit: str, kind: str | None, store_path: str | None) -> None:
    """Find the picks in an audit's raw responses again. Corrections and mappings stay."""
    from recaudit.data.store import Store
    from recaudit.data.store.corrections import reparse_audit

    tell(f"Parsed {reparse_audit(Store(store_path), audit, kind):,} responses again.")
    if kind:
        snapshot = open_audit(store_path, audit)
        statuses = ", ".join(f"{n:,} {status}" for status, n in snapshot.status.value_counts().items() if n)
        tell(
            f'"{snapshot.audit.name}" is an audit of {kind}, with {len(snapshot.picks):,} picks: {statuses}.'
        )


COMMANDS = (audits, examples, rename, rename_level, set_role, delete, remove, export, reparse)
