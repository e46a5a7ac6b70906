"""`recaudit run` and `recaudit design`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recaudit.cli.calling import (
    ask_first,
    endpoint_from,
    optional_model_options,
    sampling_with,
    say,
    showing_progress,
)
from recaudit.cli.options import audit_option, levels_kept, store_option
from recaudit.cli.output import print_text, tell
from recaudit.collect.design import BUILT_IN, built_in_text, load_design
from recaudit.data.files.saving import save_file
from recaudit.data.kinds import KINDS

if TYPE_CHECKING:
    from recaudit.collect.assistant import Assistant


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
@optional_model_options
@click.option(
    "--endpoint",
    "endpoint_file",
    type=click.Path(dir_okay=False, exists=True, path_type=Path),
    metavar="FILE.toml",
    help="Call an assistant's own JSON API, in place of --base-url. `recaudit design endpoint` prints an example.",
)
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
    endpoint_file: Path | None,
    batch: Path | None,
    store_path: str | None,
    **options: Any,
) -> None:
    """Ask a model a design's prompts. Run again to resume.

    DESIGN is a TOML file, or one of housing-wordings, genres-wordings, towns-wordings, conversations,
    disclosure, protected-classes, housing, genres and towns.
    """
    from recaudit.collect.assistant import Assistant
    from recaudit.collect.batch_file import write_batch
    from recaudit.collect.endpoint import Endpoint
    from recaudit.collect.plan import cautions, cells_of, with_system
    from recaudit.collect.run import opening_run
    from recaudit.data.commands import command_line
    from recaudit.data.store import Store

    if placebo and no_placebo:
        raise click.UsageError("Give --placebo or --no-placebo, not both.")
    design = load_design(design_name)
    endpoint: Endpoint | Assistant
    if endpoint_file:
        endpoint = _assistant_from(endpoint_file, options | {"batch": batch})
    else:
        endpoint = endpoint_from(options, design.sampling if design_name in BUILT_IN else (), calls=not batch)
    sampling = sampling_with(design.sampling, options["settings"])
    design = replace(design, repeats=repeats or design.repeats, sampling=sampling)
    cells = cells_of(design, levels_kept(where), placebo=placebo or (design.placebo and not no_placebo))
    cells = cells if system is None else [with_system(cell, system) for cell in cells]
    if isinstance(endpoint, Assistant):
        endpoint.check(cells)
    tell(f"{len(cells):,} prompts × {design.repeats:,} repeats = {len(cells) * design.repeats:,} responses.")
    for caution in cautions(design, cells):
        tell(caution)
    if batch and isinstance(endpoint, Endpoint):
        tell(write_batch(batch, design, cells, endpoint, audit, store_path))
        return
    with opening_run(Store(store_path), audit, design, cells, endpoint) as opened:
        if done := len(opened.calls) - len(opened.waiting):
            tell(f"{done:,} are stored already.")
        if opened.failed_before:
            tell(f"{opened.failed_before:,} failed before, and are asked again.")
        if opened.cut_off_before:
            tell(f"{opened.cut_off_before:,} were cut off under a lower limit, and are asked again.")
        if opened.unplanned:
            tell(
                f"The audit also has {opened.unplanned:,} responses of this model outside this plan. They stay."
            )
        if opened.waiting:
            ask_first([call.cell for call in opened.waiting], sampling, endpoint, yes=options["yes"])
            with showing_progress(len(opened.waiting)) as progress:
                opened.go(options["concurrency"], progress, say)
        tell("\n".join(opened.describe_outcome()))
    if KINDS[design.kind].has_genres and not endpoint_file:
        flags: dict = {"audit": audit, "model": endpoint.model, "base-url": endpoint.base_url}
        flags |= {"api": options["api"], "key-env": options["key_env"], "store": store_path}
        tell(f"To give the titles their genres: {command_line('label', flags=flags)}")
    tell(f"To see the results: {command_line('serve', flags={'store': store_path})}")


def _assistant_from(path: Path, options: dict[str, Any]) -> "Assistant":
    from recaudit.collect.assistant import read_assistant
    from recaudit.collect.toml_tables import text_in

    for name in ("base_url", "api", "key_env", "settings", "batch"):
        if options[name]:
            flag = name.replace("_", "-").removesuffix("s")
            raise click.UsageError(
                f"--{flag} does not go with --endpoint, whose file describes the whole request."
            )
    assistant = read_assistant(text_in(path), options["model"] or "")
    secrets = {name: os.environ.get(name, "").strip() for name in assistant.variables}
    return replace(assistant, secrets=secrets, timeout=options["timeout"], retries=options["retries"])


@click.command()
@click.argument("name", type=click.Choice([*BUILT_IN, "movies", "endpoint"]))
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file."
)
@store_option
def design(name: str, output: Path | None, store_path: str | None) -> None:
    """Print a built-in design, the real example's (movies) or an endpoint file, to copy and change."""
    from recaudit.collect.assistant import EXAMPLE
    from recaudit.data.examples.movies import design_text

    text = design_text() if name == "movies" else EXAMPLE if name == "endpoint" else built_in_text(name)
    if output:
        save_file(output, text.encode())
    else:
        print_text(text)
