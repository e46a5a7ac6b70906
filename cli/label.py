"""`recaudit label` and `recaudit labels`."""

from typing import Any

import click

from recaudit.cli.calling import ask_first, endpoint_from, model_options, sampling_with, say, showing_progress
from recaudit.cli.options import audit_option, format_option, open_audit, store_option
from recaudit.cli.output import print_table, tell


@click.command()
@audit_option
@click.option(
    "--medium",
    type=click.Choice(["movies", "songs", "books"]),
    help="What the titles are, where neither a factor called medium nor the prompt says.",
)
@click.option("--genres", default="", metavar="A,B,…", help="Your own list. Default: the genre paper's ten.")
@click.option("--all", "every_title", is_flag=True, help="Also titles that the responses gave a genre.")
@model_options
@store_option
def label(
    audit: str, medium: str | None, genres: str, every_title: bool, store_path: str | None, **options: Any
) -> None:
    """Have a model give each title one genre, once. Run it again to resume."""
    from recaudit.collect.labelling import SAMPLING, opening_labelling
    from recaudit.data.genre_names import OTHERS, genre_name
    from recaudit.data.store import Store

    endpoint, sampling = endpoint_from(options, SAMPLING), sampling_with(SAMPLING, options["settings"])
    own = [genre_name(name) for name in genres.split(",") if name.strip()]
    with opening_labelling(
        Store(store_path), audit, medium=medium, genres=own, every_title=every_title
    ) as job:
        if not job.waiting:
            tell("Every title has a genre already.")
            return
        if job.in_several_media:
            tell(
                f"{job.in_several_media:,} titles occur in several media, and get their commonest one's genre."
            )
        ask_first([call.cell for call in job.waiting], sampling, endpoint, yes=options["yes"])
        with showing_progress(len(job.waiting)) as progress:
            job.go(endpoint, sampling, options["concurrency"], progress, say)
    missing = job.labels[None]
    tell(
        f"{job.labels.total() - missing:,} titles are now model-labelled, {job.labels[OTHERS]:,} of them as "
        f"{OTHERS}. `recaudit labels` lists them, and `recaudit catalogue` takes your corrections."
    )
    if job.off_list:
        answers = ", ".join(f"{answer!r} ({count:,})" for answer, count in job.off_list.most_common(8))
        tell(f"The commonest answers off the list: {answers}.")
    if missing:
        tell(
            f"{missing:,} got no answer, or one that was refused or cut off. The same command asks them again; "
            "a reasoning model needs more room, such as --setting max_tokens=2000."
        )


@click.command()
@audit_option
@format_option
@store_option
def labels(audit: str, output_format: str, store_path: str | None) -> None:
    """Print an audit's catalogue: each title, its genre, and the model or file that gave it."""
    from recaudit.data.store.texts import audit_records

    catalogue = audit_records(open_audit(store_path, audit), "catalogue")
    print_table(catalogue.sort_values("title"), output_format)
