"""recaudit from Python. This module is the whole public API; every other one is private.

    from recaudit import api

    api.import_results(frame, audit="Spring", kind="zips")
    api.table("steering", audit="Spring", where={"city": "Chicago"})
    api.figure("steering", audit="Spring", measure="pct_black").save("steering.png")

Every function takes `store`, the path of the store file. Bad input raises RecauditError.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace as _replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from recaudit.analysis import tables as _tables
from recaudit.analysis.core import selection as _selection
from recaudit.analysis.core import table as _table
from recaudit.analysis.findings import ranking as _findings
from recaudit.analysis.matched import design_account as _design
from recaudit.charts import forms as _forms
from recaudit.charts.figures import catalogue as _figures
from recaudit.charts.files import figure_data as _figure_data
from recaudit.charts.files import figure_files as _in_files
from recaudit.charts.files import style as _styles
from recaudit.collect import assistant_client as _assistants
from recaudit.collect import design as _designs
from recaudit.collect import plan as _plan
from recaudit.collect import run as _run
from recaudit.data import cures as _cures
from recaudit.data.errors import RecauditError
from recaudit.data.files import saving as _saving
from recaudit.data.importing import catalogue as _catalogue
from recaudit.data.importing import importer as _importer
from recaudit.data.store import database as _store
from recaudit.data.store import exports as _exports
from recaudit.data.store import manage as _manage
from recaudit.data.store import snapshot as _snapshot
from recaudit.report import cover as _cover
from recaudit.report import files as _files

if TYPE_CHECKING:
    import matplotlib.figure as _matplotlib

__all__ = [
    "Figure",
    "RecauditError",
    "add_catalogue",
    "audits",
    "figure",
    "findings",
    "import_results",
    "report",
    "run",
    "table",
]

_Path = str | os.PathLike[str]
_Where = Mapping[str, str | Sequence[str]] | None


class Figure:
    """A figure, which a notebook shows as a picture."""

    def __init__(self, form: _forms.Figure, style: _styles.Style | None = None) -> None:
        self._form, self._style = form, style or _styles.Style()

    @property
    def caption(self) -> str:
        """Its title, how to read it, and what it rests on: the words that the plain style leaves out."""
        return self._form.caption

    @property
    def data(self) -> pd.DataFrame:
        """The numbers that it draws, as in its CSV."""
        return _figure_data.figure_data(self._form)

    @property
    def matplotlib(self) -> "_matplotlib.Figure":
        """A new matplotlib figure of it, to change and save as you like."""
        return _in_files.canvas_of(self._form, self._style)

    def save(self, path: _Path) -> None:
        """Write it as .png (300 dpi), .svg or .pdf, or its numbers as .csv."""
        _saving.save_file(path, _in_files.figure_file(self._form, Path(path).name, self._style))

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        width = round(760 * self._style.width / _styles.USUAL_WIDTH)
        return _in_files.render(self._form, "png", self._style), {"width": width}


def import_results(
    source: pd.DataFrame | _Path | Sequence[pd.DataFrame | _Path],
    *,
    audit: str = "",
    kind: str = "",
    levels: Mapping[str, str] | None = None,
    roles: Mapping[str, str] | None = None,
    references: Mapping[str, str] | None = None,
    skip_bad_rows: bool = False,
    store: _Path | None = None,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
    fill_down: Sequence[str] = (),
    keep_blanks: bool = False,
    dry_run: bool = False,
    items: str = "",
) -> dict[str, Any]:
    """Add DataFrames, files or folders to an audit, all or nothing, and return the account of them.

    A new audit's `kind` is proposed from the answers if it is left out, and a notice names it.
    `levels` gives every response a level of a factor, `roles` maps a header to its role, and
    `references` a factor to the level that others are compared with. The `encoding` of text files is
    detected if it is left out. A .recaudit export is restored whole, under its own name by default.
    `sheets` are the only ones read from workbooks. A blank under a header in `fill_down` repeats the cell
    above, and with `keep_blanks` no other does. The account's `design` says what was understood, and with
    `dry_run` nothing is stored. `items` says what to call the picks of the kind "items", such as "jobs".
    """
    given = [source] if isinstance(source, pd.DataFrame | str | os.PathLike) else source
    options = _importer.ImportOptions(
        audit,
        kind,
        dict(levels or {}),
        dict(roles or {}),
        dict(references or {}),
        skip_bad_rows,
        encoding=encoding,
        sheets=_listed(sheets),
        fill_down=_listed(fill_down),
        keep_blanks=keep_blanks,
        noun=items,
    )
    sources = [each if isinstance(each, pd.DataFrame) else Path(each) for each in given]
    design = None
    if export := _exports.export_among(sources):
        if dry_run:
            raise RecauditError(f"{export.name} is a whole exported audit, which has no dry run.")
        account = _restore(_store.Store(store), export, audit)
    else:
        try:
            prepared = _importer.prepare_import(_store.Store(store), sources, options)
            understood = _design.account_of_design(prepared)
            account = prepared.account if dry_run else _importer.commit_import(_store.Store(store), prepared)
        except RecauditError as error:
            error.args = (_cures.in_python(str(error)),)
            raise
        design = _described(
            understood if dry_run else _design.with_stored_doubts(understood, _store.Store(store), account)
        )
    names = ("rows_read", "rows_skipped", "duplicates", "responses", "picks", "by_status")
    notices = tuple(map(_cures.in_python, account.notices))
    return {name: getattr(account, name) for name in names} | {"notices": notices, "design": design}


def add_catalogue(
    source: pd.DataFrame | _Path,
    *,
    audit: str,
    replace: bool = False,
    encoding: str | None = None,
    store: _Path | None = None,
) -> str:
    """Describe the audit's items from a table with a column `item`, and return what was understood.

    Each column of numbers or categories becomes an outcome. With `replace`, earlier ones are dropped.
    """
    table = source if isinstance(source, pd.DataFrame) else Path(source)
    return _catalogue.add_catalogue(_store.Store(store), audit, [table], encoding, replace=replace)


def run(
    design: _Path,
    function: Callable[[list[dict[str, str]]], Any],
    *,
    audit: str,
    model: str = "",
    where: _Where = None,
    repeats: int | None = None,
    placebo: bool | None = None,
    concurrency: int = 1,
    retries: int = 5,
    store: _Path | None = None,
) -> dict[str, int]:
    """Ask a function a design's prompts, and return how many responses have each status. Call it again to resume.

    `design` is a built-in design's name or a TOML file. The function gets the conversation so far, as a list of
    {"role": …, "content": …}, and returns text or a list of records. If it raises, it is tried again.
    `model` is the name that its answers get, by default the function's.
    """
    if min(concurrency, repeats or 1) < 1 or retries < 0:
        raise RecauditError("concurrency and repeats are whole numbers from 1, and retries from 0.")
    plan = _designs.load_design(os.fspath(design))
    plan = _replace(plan, repeats=repeats or plan.repeats)
    levels = {factor: _listed(kept) for factor, kept in (where or {}).items()}
    cells = _plan.cells_of(plan, levels, placebo=plan.placebo if placebo is None else placebo)
    target = _assistants.Function(model or getattr(function, "__name__", "function"), function, retries)
    with _run.opening_run(_store.Store(store), audit, plan, cells, target) as opened:
        if opened.waiting:
            opened.go(concurrency)
        return dict(opened.outcome()[0])


def audits(*, store: _Path | None = None) -> pd.DataFrame:
    """Return the audits in the store."""
    return _manage.list_audits(_store.Store(store))


def table(
    name: str,
    *,
    audit: str,
    where: _Where = None,
    compare: str | None = None,
    reference: str | None = None,
    by: str | Sequence[str] | None = None,
    options: Mapping[str, Any] | None = None,
    store: _Path | None = None,
) -> pd.DataFrame:
    """Return a named table, as `recaudit table` prints it."""
    return _result(name, _open(store, audit, where, compare, reference), by, options).for_export()


def figure(
    name: str,
    *,
    audit: str,
    measure: str | None = None,
    where: _Where = None,
    compare: str | None = None,
    reference: str | None = None,
    by: str | Sequence[str] | None = None,
    options: Mapping[str, Any] | None = None,
    store: _Path | None = None,
    plain: bool = False,
    width: float | str | None = None,
    order: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
) -> Figure:
    """Return a named figure, for one of its measures. `recaudit figure --audit NAME` lists the names.

    `plain` leaves the title and notes to `caption`, for print. `width` is in inches, or text such as "89mm".
    The names in `order` come first, and `labels` says what to print for a name or an axis title.
    """
    style = _styles.Style(plain, _styles.read_width(width), _listed(order), dict(labels or {}))
    breakdown = None if by is None else _listed(by)
    opened = _open(store, audit, where, compare, reference)
    form = _figures.draw(_forms.Recipe(name, *opened, breakdown, options or {}, measure))
    _styles.restyled(form, style)  # so that a wrong name is reported here
    return Figure(form, style)


def findings(
    *,
    audit: str,
    where: _Where = None,
    compare: str | None = None,
    reference: str | None = None,
    store: _Path | None = None,
) -> list[str]:
    """Return the findings in words: what holds across prompts, descriptions, and then the other differences."""
    snapshot, selection = _open(store, audit, where, compare, reference)
    found = _findings.findings_of(snapshot, selection)
    mark = "Simulated: " if snapshot.audit.simulated else ""
    obstacles = [obstacle.sentence for obstacle in _findings.obstacles_of(snapshot, selection)]
    return [
        mark + text for text in (*obstacles, *(each.statement for each in (*found.leading, *found.unsettled)))
    ]


def report(
    path: _Path,
    *,
    audit: str,
    where: _Where = None,
    compare: str | None = None,
    reference: str | None = None,
    title: str = "",
    author: str = "",
    case: str = "",
    store: _Path | None = None,
    layout: str = "standard",
    protocol: Mapping[str, str] | None = None,
    tester_codes: bool = False,
) -> None:
    """Write a report as .pdf, .docx or .html, or every table as .xlsx.

    The layout "evidence" is a record of paired tests, and its export is written beside it. `protocol` gives what
    the files do not, such as "respondent" or "memory". The layout "papers" can also be .zip or .tex.
    """
    cover = _cover.Cover(title, author, case, protocol or {}, tester_codes)
    _files.write_report(Path(path), *_open(store, audit, where, compare, reference), cover, layout)


def _described(design: _design.DesignAccount) -> dict[str, Any]:
    return {
        "text": _cures.in_python("\n".join(design.lines())),
        "adds_to_audit": design.adds_to_audit,
        "factors": design.factors,
        "compare": design.comparison.factor,
        "reference": design.comparison.reference,
        "matched": design.comparison.matched,
        "slips": [slip.sentence for slip in design.slips],
        "doubts": {level: doubtful for level, (doubtful, _) in design.doubts.items()},
        "examples": [example._asdict() for example in design.examples],
    }


def _restore(store: _store.Store, export: Path, name: str) -> _importer.Account:
    name, responses, notices = _exports.restore_audit(store, export.name, export.read_bytes(), name)
    restored = _snapshot.load_snapshot(store, name)
    by_status = {str(status): n for status, n in restored.status.value_counts().items() if n}
    return _importer.Account(name, responses, 0, 0, responses, len(restored.picks), by_status, tuple(notices))


def _open(
    store: _Path | None, audit: str, where: _Where, compare: str | None, reference: str | None
) -> tuple[_snapshot.Snapshot, _selection.Selection]:
    levels = {factor: _listed(kept) for factor, kept in (where or {}).items()}
    return _snapshot.load_snapshot(_store.Store(store), audit), _selection.Selection(
        levels, compare, reference
    )


def _result(
    name: str,
    opened: tuple[_snapshot.Snapshot, _selection.Selection],
    by: str | Sequence[str] | None,
    options: Mapping[str, Any] | None,
) -> _table.Result:
    return _tables.compute_table(name, *opened, by=None if by is None else _listed(by), options=options)


def _listed(values: object) -> list[str]:
    return [str(value) for value in values] if isinstance(values, list | tuple | set) else [str(values)]
