"""Tables on standard output."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import pandas as pd


def print_table(frame: "pd.DataFrame", output_format: str) -> None:
    from recaudit.charts.table_files import as_csv, as_json

    text = as_json(frame) if output_format == "json" else as_csv(frame)
    click.echo(text.encode(), nl=False)
