"""Commands that list and manage audits."""

import click

from recaudit.cli.options import format_option, store_option
from recaudit.cli.output import print_table


@click.command()
@format_option
@store_option
def audits(output_format: str, store_path: str | None) -> None:
    """List the audits in the store."""
    from recaudit.data.manage import list_audits
    from recaudit.data.store import Store

    print_table(list_audits(Store(store_path)), output_format)


@click.command()
@store_option
def examples(store_path: str | None) -> None:
    """Add the example audits that the store lacks."""
    from recaudit.data.examples.install import install_examples
    from recaudit.data.store import Store

    added = install_examples(Store(store_path))
    click.echo(f"Added {', '.join(added)}." if added else "The examples are already there.", err=True)


COMMANDS = (audits, examples)
