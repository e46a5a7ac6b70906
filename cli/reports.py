"""The commands `report` and `attach`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from recaudit.cli.options import audit_option, open_audit, pairs, selection_options, store_option
from recaudit.cli.output import showing_share, tell
from recaudit.data.errors import BadFileError

if TYPE_CHECKING:
    from recaudit.analysis.core.selection import Selection
    from recaudit.data.store.snapshot import Snapshot


@click.command()
@selection_options
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    help="FILE.pdf, .docx or .html; .xlsx for every table; .zip or .tex for the papers' layout.",
)
@click.option(
    "--layout",
    type=click.Choice(["standard", "evidence", "papers"]),
    default="standard",
    help="evidence: a record of paired tests to file. papers: the source paper's figures and tables.",
)
@click.option("--title", default="", help="The report's title.")
@click.option("--author", default="", help="Who made it.")
@click.option("--case", default="", help="A case number.")
@click.option(
    "--protocol",
    multiple=True,
    metavar="FIELD=TEXT",
    help="For the evidence report: respondent, address, dates, testers, order, account, memory, training or "
    "independence. Repeat for more.",
)
@click.option("--tester-codes", is_flag=True, help="In the evidence report, replace testers' names by codes.")
@click.option(
    "--then", "later", multiple=True, metavar="AUDIT", help="A later audit for the trend; repeat in order."
)
def report(
    snapshot: "Snapshot",
    selection: "Selection",
    output: Path,
    layout: str,
    protocol: tuple[str, ...],
    tester_codes: bool,
    later: tuple[str, ...],
    **words: str,
) -> None:
    """Write a report of the findings, with figures, tables, methods and provenance."""
    from recaudit.report.cover import Cover
    from recaudit.report.evidence.tester_codes import TesterCodes
    from recaudit.report.files import write_report

    cover = Cover(
        **words, protocol=dict(pairs(protocol, "--protocol")), tester_codes=tester_codes, later_audits=later
    )
    with showing_share() as progress:
        written = write_report(output, snapshot, selection, cover, layout, progress)
    tell(f"Wrote {' and '.join(map(str, written))}.")
    if tester_codes:
        key = "; ".join(f"{code} is {name}" for name, code in TesterCodes(snapshot).key.items())
        tell(f"{key}. The export still has the names.")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
@audit_option
@store_option
def attach(paths: tuple[Path, ...], audit: str, store_path: str | None) -> None:
    """Keep the screenshots that an audit's sheet names, from files or folders, for the evidence report."""
    from recaudit.data.store import attachments

    def read(file: Path) -> attachments.Attachment:
        try:
            with file.open("rb") as stream:
                return attachments.Attachment(file.name, stream.read(attachments.MOST_BYTES + 1))
        except OSError as error:
            raise BadFileError(f"{file} cannot be read: {error.strerror}.") from error

    inside = [
        file
        for path in paths
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in attachments.SUFFIXES
    ]
    files = [file for file in (*paths, *inside) if file.is_file()]
    tell(attachments.attach(open_audit(store_path, audit), map(read, files)))


COMMANDS = (report, attach)
