"""A paper's exhibits as a report, as LaTeX, or as an archive of files for a manuscript."""

from collections.abc import Iterator

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import SIMULATED
from recaudit.charts.files.figure_files import files_for_print, render
from recaudit.charts.files.style import Style
from recaudit.charts.files.table_files import as_csv, as_latex, latex_text
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.saving import zipped
from recaudit.data.store.snapshot import Snapshot
from recaudit.report.cover import Cover, Progress, opened_document, reportable, silent
from recaudit.report.document import Document
from recaudit.report.papers import housing, titles, towns
from recaudit.report.papers.exhibits import Exhibit, Exhibits

# A table that marks the kinds which a paper is about → that paper.
_PAPERS = {
    "spearman": (housing.SOURCE, housing.housing_exhibits),
    "genres": (titles.SOURCE, titles.title_exhibits),
    "resident-spread": (towns.SOURCE, towns.town_exhibits),
}
_PREAMBLE = "\n".join(
    [
        r"\documentclass{article}",
        r"\usepackage[margin=0.7in]{geometry}",
        r"\usepackage{booktabs,graphicx,longtable}",
        "",
    ]
)
_FILE_NUMBER = "{}-{:02d}"


def has_paper(snapshot: Snapshot) -> bool:
    return any(map(kind_of(snapshot).table, _PAPERS))


def compose_papers(
    snapshot: Snapshot, selection: Selection, cover: Cover, progress: Progress = silent
) -> Document:
    source, exhibits = _gathered(snapshot, selection, progress)
    document, model = opened_document(snapshot, cover, "The paper's figures and tables"), ""
    document.add("paragraph", _introduction(source, exhibits))
    for (kind, number), exhibit in _numbered(exhibits, progress):
        if exhibit.model != model:
            document.add("section", f"In the paper: {(model := exhibit.model)}")
        caption = f"{kind.capitalize()} {number}. {exhibit.caption}"
        if isinstance(exhibit.content, pd.DataFrame):
            document.add("aside", caption)
            document.add_table(exhibit.content)
        else:
            document.add_picture(
                render(exhibit.content, "png", Style(plain=True), dpi=200), exhibit.content.title
            )
            document.add("caption", caption)
    if exhibits.missing:
        document.add("section", "What could not be made")
        document.add_bullets(exhibits.missing)
    document.add("section", "The tables in LaTeX")
    document.add(
        "aside",
        "They need the packages booktabs and longtable. This report as .zip has them and the figures as files.",
    )
    for exhibit in exhibits.made:
        if isinstance(exhibit.content, pd.DataFrame):
            document.add("verbatim", _table(exhibit, snapshot))
    return document


def papers_as_latex(snapshot: Snapshot, selection: Selection, progress: Progress = silent) -> bytes:
    """Return the tables alone, as one file cannot hold the figures."""
    source, exhibits = _gathered(snapshot, selection, progress)
    tables = [_table(each, snapshot) for each in exhibits.made if isinstance(each.content, pd.DataFrame)]
    return _manuscript(_introduction(source, exhibits), tables)


def papers_as_zip(snapshot: Snapshot, selection: Selection, progress: Progress = silent) -> bytes:
    source, exhibits = _gathered(snapshot, selection, progress)
    files, parts = {}, []
    for label, exhibit in _numbered(exhibits, progress):
        stem = _FILE_NUMBER.format(*label)
        if isinstance(exhibit.content, pd.DataFrame):
            marked = exhibit.content.assign(simulated=True) if snapshot.audit.simulated else exhibit.content
            files[f"{stem}.tex"] = _table(exhibit, snapshot).encode()
            files[f"{stem}.csv"] = as_csv(marked.assign(shows=exhibit.caption)).encode("utf-8-sig")
            parts.append(rf"\input{{{stem}}}")
        else:
            files |= files_for_print(exhibit.content, stem)
            parts.append(
                rf"\begin{{figure}}[p]\centering\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{{{stem}.pdf}}"
                f"\n\\caption{{{latex_text(exhibit.caption)}}}\\end{{figure}}\\clearpage"
            )
    words = " ".join([_introduction(source, exhibits), *exhibits.missing])
    return zipped({"main.tex": _manuscript(words, parts), **files})


def _gathered(snapshot: Snapshot, selection: Selection, progress: Progress) -> tuple[str, Exhibits]:
    kind = kind_of(snapshot)
    if not has_paper(snapshot):
        raise BadSelectionError(
            f"No source paper is about {kind.items}. The standard layout has this audit's figures."
        )
    source, gather = next(paper for table, paper in _PAPERS.items() if kind.table(table))
    progress(0.0, "Computing")
    gather(exhibits := Exhibits(snapshot, reportable(snapshot, selection)))
    return source, exhibits


def _numbered(exhibits: Exhibits, progress: Progress) -> Iterator[tuple[tuple[str, int], Exhibit]]:
    counts = {"table": 0, "figure": 0}
    for done, exhibit in enumerate(exhibits.made):
        kind = "table" if isinstance(exhibit.content, pd.DataFrame) else "figure"
        counts[kind] += 1
        progress(0.3 + 0.6 * done / len(exhibits.made), "Drawing the figures")
        yield (kind, counts[kind]), exhibit


def _introduction(source: str, exhibits: Exhibits) -> str:
    audit = exhibits.snapshot.audit
    return (
        f"{SIMULATED + ' ' if audit.simulated else ''}These are made from the audit “{audit.name}”, "
        f"in the shapes used by "
        f"{source}. None of that paper's data is in them. Filters: {exhibits.selection.describe() or 'none'}."
    )


def _table(exhibit: Exhibit, snapshot: Snapshot) -> str:
    is_unmarked = snapshot.audit.simulated and SIMULATED not in exhibit.caption
    caption = f"{exhibit.caption} {SIMULATED}" if is_unmarked else exhibit.caption
    return (
        "{\\scriptsize\\setlength{\\tabcolsep}{3pt}\n"
        + as_latex(pd.DataFrame(exhibit.content), caption)
        + "}\n"
    )


def _manuscript(introduction: str, parts: list[str]) -> bytes:
    return "\n".join(
        [_PREAMBLE, r"\begin{document}", latex_text(introduction), "", *parts, r"\end{document}", ""]
    ).encode()
