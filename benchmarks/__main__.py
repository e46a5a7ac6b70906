"""`python -m recaudit.benchmarks [PART]...` prints each figure beside its baseline from the same run."""

import importlib
import os
import platform
import tempfile
from pathlib import Path

import click

from recaudit.benchmarks.figures import HEADER

PARTS = (
    "steering",
    "start",
    "screens",
    "large",
    "many_prompts",
    "growth",
    "long_answers",
    "many_files",
    "genres",
    "similarity",
    "running",
    "reports",
)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    """Run these parts, or all of them."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users' processes start from compiled code
    click.echo(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}\n\n{HEADER}")
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for figure in importlib.import_module(f"recaudit.benchmarks.{part}").figures(Path(folder)):
                click.echo(figure.line())


if __name__ == "__main__":
    main()
