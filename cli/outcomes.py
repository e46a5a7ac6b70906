"""The commands that give an audit its outcomes: `catalogue` and `outcomes`."""

from pathlib import Path

import click

from recaudit.cli.options import audit_option, encoding_option, format_option, open_audit, pairs, store_option
from recaudit.cli.output import print_table, tell


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@audit_option
@click.option("--replace", is_flag=True, help="Drop the outcomes and positions of earlier catalogues.")
@encoding_option
@store_option
def catalogue(
    files: tuple[Path, ...], audit: str, replace: bool, encoding: str | None, store_path: str | None
) -> None:
    """Describe the items, from tables with a column item and any others.

    Each column of numbers or categories becomes an outcome. lat and lon, a zip or an address place a listing.
    In an audit of titles, the columns title and genre give genres.
    """
    from recaudit.data.importing.catalogue import add_catalogue
    from recaudit.data.store import Store

    tell(add_catalogue(Store(store_path), audit, files, encoding, replace=replace))


@click.command()
@audit_option
@click.option("--items", "noun", metavar="NOUN", help="What to call the picks, such as jobs.")
@click.option(
    "--unit", "units", multiple=True, metavar="OUTCOME=UNIT", help="Such as salary=EUR or rent=$/month."
)
@click.option("--off", multiple=True, metavar="OUTCOME", help="Stop comparing it. This is logged.")
@click.option("--on", multiple=True, metavar="OUTCOME", help="Compare it again.")
@format_option
@store_option
def outcomes(
    audit: str,
    noun: str | None,
    units: tuple[str, ...],
    off: tuple[str, ...],
    on: tuple[str, ...],
    output_format: str,
    store_path: str | None,
) -> None:
    """List an audit's outcomes, after any change of their units or of which are compared."""
    from recaudit.data.outcomes.account import list_outcomes
    from recaudit.data.outcomes.settings import change_outcomes

    if noun is not None or units or off or on:
        change_outcomes(
            open_audit(store_path, audit), noun=noun, units=dict(pairs(units, "--unit")), off=off, on=on
        )
    print_table(list_outcomes(open_audit(store_path, audit)), output_format)


COMMANDS = (catalogue, outcomes)
