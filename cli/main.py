"""The `recaudit` command. Commands import what they need when they run, so that --help is instant."""

from itertools import pairwise
from typing import Any

import click

from recaudit.cli import (
    audits,
    census,
    figure,
    importing,
    label,
    outcomes,
    read,
    reports,
    results,
    run,
    same_question,
    serve,
)
from recaudit.cli.exit_codes import reporting_errors


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h", "--version")):
            args = ["serve", *args]
        # Read from the bare arguments, so that the gate answers in JSON even if they cannot be parsed.
        asks_for_json = "--format=json" in args or ("--format", "json") in pairwise(args)
        ctx.meta["errors as JSON"] = args[0] == "check" and asks_for_json
        with reporting_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reporting_errors(as_json=ctx.meta["errors as JSON"]):
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recaudit")
def main() -> None:
    """Explore bias audits of language-model recommendations. With no command, open the dashboard."""


for command in (
    serve.serve,
    importing.import_command,
    *audits.COMMANDS,
    *outcomes.COMMANDS,
    *results.COMMANDS,
    figure.figure,
    *reports.COMMANDS,
    same_question.same_question,
    census.census,
    run.run,
    run.design,
    label.label,
    label.labels,
    read.read,
):
    main.add_command(command)
