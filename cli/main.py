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
from recaudit.cli.verdicts import FORMATS


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("--help", "-h", "--version")):
            args = ["serve", *args]
        # Read from the bare arguments, so that the gate answers in its format even if they cannot be parsed.
        asked = [
            name for name in FORMATS if f"--format={name}" in args or ("--format", name) in pairwise(args)
        ]
        ctx.meta["verdict format"] = asked[0] if asked and args[0] == "check" else "text"
        with reporting_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reporting_errors(ctx.meta["verdict format"]):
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
