"""Data goes to standard output, and messages to standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

import click

if TYPE_CHECKING:
    import pandas as pd


def print_table(frame: "pd.DataFrame", output_format: str) -> None:
    from recaudit.charts.files.table_files import as_csv, as_json, as_latex

    print_text({"csv": as_csv, "json": as_json, "latex": as_latex}[output_format](frame))


def print_text(text: str) -> None:
    """Print in UTF-8. A reader that has left, such as `head`, does not change how the command ends."""
    try:
        click.echo(text.encode(), nl=False)
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise


def tell(message: str) -> None:
    try:
        click.echo(message, err=True)
    except OSError:
        _discard(sys.stderr)


@contextmanager
def showing_share() -> Iterator[Callable[[float, str], None]]:
    """Yield a function that shows how much is done and what is being done, on a terminal."""
    from tqdm import tqdm

    with tqdm(total=1.0, bar_format="{percentage:3.0f}% {bar:20} {desc}", leave=False, disable=None) as bar:

        def show(share: float, doing: str) -> None:
            bar.set_description_str(doing)
            bar.update(share - bar.n)

        yield show


def _discard(stream: TextIO) -> None:
    """Drop what could not be written. Python would try again as it exits, and change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
