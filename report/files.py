"""A report in the layout that is chosen, and the format that a file name asks for."""

from pathlib import Path

from recaudit.analysis.core.selection import Selection
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.saving import save_file
from recaudit.data.store.exports import export_audit
from recaudit.data.store.snapshot import Snapshot
from recaudit.report.as_docx import as_docx
from recaudit.report.as_html import as_html
from recaudit.report.as_pdf import as_pdf
from recaudit.report.compose import compose
from recaudit.report.cover import Cover, Progress, silent
from recaudit.report.evidence.compose import compose_evidence, export_name
from recaudit.report.papers.compose import compose_papers, papers_as_latex, papers_as_zip
from recaudit.report.workbook import as_workbook

STANDARD, EVIDENCE, PAPERS = "standard", "evidence", "papers"
_COMPOSERS = {STANDARD: compose, EVIDENCE: compose_evidence, PAPERS: compose_papers}
_WRITERS = {".pdf": as_pdf, ".docx": as_docx, ".html": as_html}
_FURTHER_FORMATS = {
    STANDARD: {".xlsx": as_workbook},
    PAPERS: {".zip": papers_as_zip, ".tex": papers_as_latex},
}


def formats_of(layout: str) -> list[str]:
    return [*_WRITERS, *_FURTHER_FORMATS.get(layout, ())]


def build_report(
    snapshot: Snapshot,
    selection: Selection,
    suffix: str,
    cover: Cover,
    layout: str = STANDARD,
    progress: Progress = silent,
) -> bytes:
    if layout not in _COMPOSERS:
        raise BadSelectionError(f'There is no layout "{layout}". The layouts are: {", ".join(_COMPOSERS)}.')
    if suffix.lower() not in formats_of(layout):
        *others, last = formats_of(layout)
        raise BadSelectionError(
            f'A report in the {layout} layout is {", ".join(others)} or {last}, not "{suffix}".'
        )
    if suffix.lower() not in _WRITERS:
        return _FURTHER_FORMATS[layout][suffix.lower()](snapshot, selection, progress)
    document = _COMPOSERS[layout](snapshot, selection, cover, progress)
    progress(0.9, "Writing the file")
    return _WRITERS[suffix.lower()](document)


def write_report(
    path: Path,
    snapshot: Snapshot,
    selection: Selection,
    cover: Cover,
    layout: str,
    progress: Progress = silent,
) -> list[Path]:
    """Write the report and, beside an evidence report, the export that it names. Return the files."""
    if layout != EVIDENCE and (cover.protocol or cover.tester_codes):
        raise BadSelectionError(
            "Only the evidence layout has a protocol, and replaces testers' names by codes."
        )
    if layout != STANDARD:  # whose title programs rely on
        cover = cover.over_kept(snapshot)
    save_file(path, build_report(snapshot, selection, path.suffix, cover, layout, progress))
    if layout != EVIDENCE:
        return [path]
    save_file(
        export := path.with_name(export_name(snapshot)), export_audit(snapshot.store, snapshot.audit.name)
    )
    return [path, export]
