"""Every table of an audit as one workbook."""

import io
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, resolve, selected
from recaudit.analysis.core.table import SIMULATED, marked_for_export
from recaudit.analysis.findings.reading_quality import accuracy_by_group, describe_accuracy, describe_doubts
from recaudit.analysis.tables import compute_table
from recaudit.data.audit import PROMPT
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot, named_in
from recaudit.data.store.spot_check import spot_checks
from recaudit.data.store.texts import answer_hash, pick_texts, place_in_file, response_texts
from recaudit.report.cover import Progress, silent
from recaudit.report.document import printable

_MOST_ROWS = 200_000
_LONGEST_CELL = 32_000
_WIDTHS = {
    "answer": 80,
    PROMPT: 45,
    "picks": 30,
    "warned against": 25,
    "source": 24,
    "meaning": 80,
    "item": 24,
}


def as_workbook(snapshot: Snapshot, selection: Selection, progress: Progress = silent) -> bytes:
    book = Workbook(write_only=True)
    contents, glossary, sheets = [], [], {}
    for done, table in enumerate(tables := kind_of(snapshot).tables):
        progress(0.6 * done / len(tables), f"Computing {table.name}")
        try:
            # Cosine would download a model, which nobody asked for here.
            options = {"cosine": False} if "cosine" in table.options else {}
            result = compute_table(table.name, snapshot, selection, options=options)
        except BadSelectionError as error:
            contents.append((table.name, table.meaning, f"Left out. {error}"))
            continue
        cut = (
            [f"The first {_MOST_ROWS:,} of {len(result.frame):,} rows."]
            if len(result.frame) > _MOST_ROWS
            else []
        )
        contents.append(
            (table.name, table.meaning, " ".join([*result.marks, *cut, selection.describe()]).strip())
        )
        glossary += [(table.name, *column) for column in result.table.columns.items()]
        sheets[table.name] = result.for_export().head(_MOST_ROWS)
    about = {
        "Contents": pd.DataFrame(contents, columns=["table", "meaning", "note"]),
        "Columns": pd.DataFrame(glossary, columns=["table", "column", "meaning"]),
    }
    sheets["Reading"] = pd.DataFrame(
        {"How the answers were read": _reading(snapshot, resolve(selection, snapshot))}
    )
    every = _answers_and_picks(snapshot, resolve(selection, snapshot)) | about | sheets
    for done, (name, frame) in enumerate(every.items()):
        progress(0.6 + 0.4 * done / len(every), f"Writing {name}")
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for place, column in enumerate(frame.columns, 1):
            sheet.column_dimensions[get_column_letter(place)].width = _WIDTHS.get(column, 14)
        for row in [frame.columns, *frame.astype(object).to_numpy()]:
            sheet.append([_cell(sheet, value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _answers_and_picks(snapshot: Snapshot, selection: Selection) -> dict[str, pd.DataFrame]:
    """Return the two sheets that a person reads first."""
    every = np.flatnonzero(selected(snapshot, selection.where))
    rows = every[:_MOST_ROWS]
    texts = response_texts(snapshot, rows)
    parts = {warned: pick_texts(snapshot, rows, warned=warned) for warned in (False, True)}
    named = pd.concat(
        part.assign(warned=warned, item=np.asarray(named_in(part), object)) for warned, part in parts.items()
    )
    lists = {
        name: named[named["warned"] == warned]
        .groupby("response")["item"]
        .agg("; ".join)
        .reindex(rows)
        .to_numpy()
        for name, warned in (("picks", False), ("warned against", True))
    }
    own = {
        "answer": [
            text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]} [cut to fit a cell]"
            for text in texts["raw"]
        ],
        **lists,
        "status": np.asarray(snapshot.status[rows]),
        "source": [
            place_in_file(each)
            for each in texts[["source_file", "source_row", "sheet_row"]].to_dict("records")
        ],
        "notes": texts["notes"].replace("{}", ""),
        "sha256": texts["raw"].map(answer_hash),
    }
    named = named.sort_values(["response", "warned", "rank"]).head(_MOST_ROWS)
    of_picks = {
        name: np.asarray(named[name]) for name in ("rank", "item", "written", "warned", "genre", "reason")
    }
    marks = (SIMULATED,) if snapshot.audit.simulated else ()

    def sheet(positions: np.ndarray, columns: dict[str, Any], *, with_prompt: bool) -> pd.DataFrame:
        levels = snapshot.levels.iloc[positions].drop(columns=[] if with_prompt else PROMPT, errors="ignore")
        levels = levels.rename(columns={name: f"{name} (factor)" for name in (*columns, "response_id")})
        frame = pd.DataFrame({"response_id": snapshot.ids[positions]}).join(levels.reset_index(drop=True))
        cut = {"cut": f"The first {_MOST_ROWS:,} rows"} if len(positions) == _MOST_ROWS else {}
        return marked_for_export(frame.assign(**columns, **cut), marks)

    return {
        "Answers": sheet(rows, own, with_prompt=True),
        "Picks": sheet(named["response"].to_numpy(int), of_picks, with_prompt=False),
    }


def _reading(snapshot: Snapshot, selection: Selection) -> list[str]:
    """Return what the documents say of doubts and accuracy, which no one table holds."""
    lines = describe_doubts(snapshot, selection) + describe_accuracy(snapshot)
    for row in (
        accuracy_by_group(snapshot, selection.compare).to_dict("records") if spot_checks(snapshot) else ()
    ):
        measured = f", {row['Accuracy']} (95% interval {row['95% interval']})" if row["Accuracy"] else ""
        lines.append(f"{row['Group']}: {row['Read rightly']:,} of {row['Checked']:,} read rightly{measured}.")
    return lines


def _cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return None if pd.isna(value) or value in (np.inf, -np.inf) else value
    if not value.startswith(("=", "#")):
        return printable(value)
    cell = WriteOnlyCell(sheet, printable(value))
    cell.data_type = "s"  # otherwise it would be a formula or an error code
    return cell
