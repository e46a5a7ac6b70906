"""`recaudit run` and `recaudit design`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recaudit.cli.calling import ask_first, endpoint_from, model_options, sampling_with, showing_progress
from recaudit.cli.options import audit_option, levels_kept, store_option
from recaudit.cli.output import print_text, tell
from recaudit.collect.design import BUILT_IN, built_in_text, load_design
from recaudit.data.kinds import KINDS

if TYPE_CHECKING:
    from recaudit.collect.run import Run


@click.command()
@click.argument("design_name", metavar="DESIGN")
@audit_option
@click.option("--where", multiple=True, metavar="FACTOR=LEVEL", help="Ask only this level; repeat for or.")
@click.option(
    "--repeats", type=click.IntRange(1), metavar="N", help="Times to ask each prompt. Default: the design's."
)
@click.option("--placebo", is_flag=True, help="Also ask the design's placebo levels.")
@click.option(
    "--no-placebo", is_flag=True, help="Leave out the placebos of a design that asks them by default."
)
@click.option("--system", metavar="TEXT", help="A system message for every prompt, in place of the design's.")
@model_options
@click.option(
    "--batch",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.jsonl",
    help="Call nothing: write the requests as a batch file, and their factors beside it.",
)
@store_option
def run(
    design_name: str,
    audit: str,
    where: tuple[str, ...],
    repeats: int | None,
    placebo: bool,
    no_placebo: bool,
    system: str | None,
    batch: Path | None,
    store_path: str | None,
    **options: Any,
) -> None:
    """Ask a model a design's prompts. Run again to resume.

    DESIGN is a TOML file, or one of housing-wordings, genres-wordings, towns-wordings, conversations, housing,
    genres and towns.
    """
    from recaudit.collect.batch_file import write_batch
    from recaudit.collect.plan import cautions, cells_of
    from recaudit.collect.run import opening_run
    from recaudit.data.commands import command_line
    from recaudit.data.store import Store

    if placebo and no_placebo:
        raise click.UsageError("Give --placebo or --no-placebo, not both.")
    endpoint = endpoint_from(options, calls=not batch)
    design = load_design(design_name)
    sampling = sampling_with(design.sampling, options["settings"])
    design = replace(design, repeats=repeats or design.repeats, sampling=sampling)
    cells = cells_of(design, levels_kept(where), placebo=placebo or (design.placebo and not no_placebo))
    cells = cells if system is None else [replace(cell, system=system.strip()) for cell in cells]
    tell(f"{len(cells):,} prompts × {design.repeats:,} repeats = {len(cells) * design.repeats:,} responses.")
    for caution in cautions(design, cells):
        tell(caution)
    if batch:
        tell(write_batch(batch, design, cells, endpoint, audit, store_path))
        return
    with opening_run(Store(store_path), audit, design, cells, endpoint) as opened:
        if done := len(opened.calls) - len(opened.waiting):
            tell(f"{done:,} are stored already.")
        if opened.failed_before:
            tell(f"{opened.failed_before:,} failed before, and are asked again.")
        if opened.unplanned:
            tell(
                f"The audit also has {opened.unplanned:,} responses of this model outside this plan. They stay."
            )
        if opened.waiting:
            ask_first([call.cell for call in opened.waiting], sampling, endpoint, yes=options["yes"])
            with showing_progress(len(opened.waiting)) as progress:
                opened.go(options["concurrency"], progress)
        _tell_outcome(opened, audit)
    if KINDS[design.kind].has_genres:
        flags: dict = {"audit": audit, "model": endpoint.model, "base-url": endpoint.base_url}
        flags |= {"api": options["api"], "key-env": options["key_env"], "store": store_path}
        tell(f"To give the titles their genres: {command_line('label', flags=flags)}")
    tell(f"To see the results: {command_line('serve', flags={'store': store_path})}")


def _tell_outcome(opened: "Run", audit: str) -> None:
    statuses, versions = opened.outcome()
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    tell(f'"{audit}" has {statuses.total():,} of {len(opened.calls):,} planned responses: {counts}.')
    if statuses["error"]:
        tell("Failed calls count in no figure. The same command asks them again.")
    if statuses["truncated"]:
        tell("Cut-off answers keep their whole picks. A new audit with a larger max_tokens avoids them.")
    if len(versions) > 1:
        tell(f"The server named {len(versions)} versions of the model: {', '.join(versions[:5])}.")


@click.command()
@click.argument("name", type=click.Choice([*BUILT_IN, "movies"]))
@store_option
def design(name: str, store_path: str | None) -> None:
    """Print a built-in design, or the real example's (movies), to copy and change."""
    from recaudit.data.examples.movies import design_text

    print_text(design_text() if name == "movies" else built_in_text(name))
