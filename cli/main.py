"""The `recaudit` command. Commands import what they need when they run, so that --help is instant."""

import io
import sys
from typing import Any

import click

from recaudit.cli import audits, census, importing, label, reports, run, serve, tables
from recaudit.data.errors import RecauditError

BAD_INPUT = 2


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h", "--version")):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            sys.stdout = io.StringIO()
            ctx.exit(0)
        except (RecauditError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recaudit")
def main() -> None:
    """Explore bias audits of language-model recommendations. With no command, open the dashboard."""


for command in (
    serve.serve,
    importing.import_command,
    *audits.COMMANDS,
    tables.table,
    *reports.COMMANDS,
    census.census,
    run.run,
    run.design,
    label.label,
    label.labels,
):
    main.add_command(command)
