"""The command `figure`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from recaudit.cli.options import pairs, selection_options
from recaudit.cli.output import print_text, tell
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.saving import save_file

if TYPE_CHECKING:
    from recaudit.analysis.core.selection import Selection
    from recaudit.data.store.snapshot import Snapshot


@click.command()
@click.argument("name", required=False)
@selection_options
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    help="FILE.png, .svg or .pdf, or .csv for its numbers.",
)
@click.option("--measure", help="What to draw, where the figure has a choice.")
@click.option(
    "--by", multiple=True, metavar="FACTOR", help='The whole breakdown; repeat for more, or "" for none.'
)
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="Of the figure or its table.")
@click.option("--plain", is_flag=True, help="For print: no title or notes. They go to FILE.caption.txt.")
@click.option("--width", help="In inches, or as 89mm or 17cm. Default: 7.")
@click.option("--order", multiple=True, metavar="NAME", help="A name to put first; repeat for the next.")
@click.option(
    "--label", "labels", multiple=True, metavar="NAME=TEXT", help="Print a name or axis title as TEXT."
)
def figure(
    name: str | None,
    snapshot: "Snapshot",
    selection: "Selection",
    output: Path | None,
    measure: str | None,
    by: tuple[str, ...],
    options: tuple[str, ...],
    plain: bool,
    width: str | None,
    order: tuple[str, ...],
    labels: tuple[str, ...],
) -> None:
    """Save a named figure, such as steering, map or genres. Without a name, list the audit's figures."""
    from recaudit.charts.figures.catalogue import draw, figure_names
    from recaudit.charts.files.figure_files import figure_file
    from recaudit.charts.files.style import Style, read_width
    from recaudit.charts.forms import Recipe

    if name is None:
        print_text("".join(f"{each}: {meaning}\n" for each, meaning in figure_names(snapshot).items()))
        return
    if output is None:
        raise BadSelectionError("Name the file to write, with -o FILE.png, .svg, .pdf or .csv.")
    style = Style(plain, read_width(width), order, dict(pairs(labels, "--label")))
    breakdown = list(filter(None, by)) if by else None
    drawn = draw(Recipe(name, snapshot, selection, breakdown, dict(pairs(options, "--option")), measure))
    save_file(output, figure_file(drawn, output.name, style))
    if plain:
        save_file(caption := output.with_suffix(".caption.txt"), f"{drawn.caption}\n".encode())
        print_text(f"{drawn.caption}\n")
    tell(f"Wrote {output} and {caption}." if plain else f"Wrote {output}.")
