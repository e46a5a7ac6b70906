"""A report's account of how the answers were read, and of what people changed."""

import numpy as np
import pandas as pd

from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Table
from recaudit.analysis.findings.reading_quality import (
    accuracy_by_group,
    describe_accuracy,
    describe_doubts,
    doubts_by_group,
)
from recaudit.analysis.general.reading import ACCURACY, DOUBTS
from recaudit.data.files.cell_text import counted
from recaudit.data.places.deciding import UNDECIDED
from recaudit.data.store.corrections import CONFIRMED
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.spot_check import spot_checks
from recaudit.data.store.texts import audit_records
from recaudit.report.document import Document
from recaudit.report.result_tables import MOST_ROWS

_ORIGINS = {
    "text": "For {}, recaudit's fixed rules read the picks from the text. They are the same whoever asked.",
    "columns": "The files gave the picks of {}. Whoever made the files coded those.",
    "model": "A language model read the picks of {}.",
    "correction": "A person confirmed or corrected the picks of {}.",
}


def add_reading(document: Document, snapshot: Snapshot, selection: Selection, said: list[str]) -> list[Table]:
    """Add what is not among the sentences `said` above, and return the tables whose methods are then needed."""
    used = []
    document.add("subsection", "Doubts about the reading")
    document.add_bullets([line for line in describe_doubts(snapshot, selection) if line not in said])
    if (snapshot.reading["picks_from"] != "columns").any():
        used.append(DOUBTS)
        _add_rows(document, doubts_by_group(snapshot, selection))
    document.add("subsection", "Accuracy of the reading")
    document.add("paragraph", " ".join(describe_accuracy(snapshot)))
    if spot_checks(snapshot):
        used.append(ACCURACY)
        if selection.where:
            document.add("aside", "The spot check is of the whole audit, without this report's filters.")
        document.add_table(accuracy_by_group(snapshot, selection.compare))
    return used


def describe_origins(snapshot: Snapshot, rows: np.ndarray) -> list[str]:
    """Return how many of these responses got their picks from each kind of coder."""
    counts = snapshot.reading["picks_from"].iloc[rows].value_counts()
    return [
        words.format(f"{counts[origin]:,} of {len(rows):,} responses")
        for origin, words in _ORIGINS.items()
        if counts.get(origin)
    ]


def add_sources(document: Document, snapshot: Snapshot) -> None:
    names = {
        "name": "Source",
        "sha256": "SHA-256",
        "rows_read": "Rows",
        "rows_skipped": "Skipped",
        "imported_at": "Imported",
    }
    document.add_table(audit_records(snapshot, "sources")[list(names)].rename(columns=names))


def describe_design_changes(snapshot: Snapshot) -> list[str]:
    """Return a sentence for each level that was renamed or merged, and each column that changed its role."""
    sentences = []
    for change in audit_records(snapshot, "corrections").itertuples():
        topic, _, name = change.subject.partition(" of ")
        if topic == "level" and change.after == "undone":
            what = f"withdrew a change to {name}: {change.before}"
        elif topic == "level":
            merged = change.after.startswith("merged into ")
            new = change.after.removeprefix("merged into " if merged else "renamed ")
            old, _, amount = change.before.rpartition(" (")
            verb, joint = ("merged", "into") if merged else ("renamed", "to")
            what = f"{verb} the {name} “{old}” ({amount} {joint} “{new}”"
        elif topic == "role":
            what = f"changed the role of the column “{name}” from {change.before} to {change.after}"
        else:
            continue
        sentences.append(f"On {change.made_at[:10]}, after the import, the auditor {what}.")
    return sentences


def add_corrections(document: Document, snapshot: Snapshot) -> None:
    # A first decision on a name is listed above. The log shows those that were changed or withdrawn.
    log = audit_records(snapshot, "corrections").loc[lambda log: log["before"] != UNDECIDED]
    is_confirmation = (log["after"] == CONFIRMED) & log["subject"].str.startswith("response ")
    document.add("subsection", "Corrections")
    if is_confirmation.all():
        from_files = int((snapshot.reading["picks_from"] == "columns").sum())
        coded = (
            f"The picks of {counted(from_files, 'response')} were coded before the import, so whatever was decided or "
            "corrected then is not recorded here. Nothing was changed afterwards."
        )
        document.add("paragraph", coded if from_files else "No response or spelling was corrected.")
    else:
        document.add(
            "aside",
            "Every change to the audit's responses, spellings, levels and columns, the oldest first. The figures "
            "in this report rest on the audit as changed.",
        )
        changes = log[~is_confirmation].rename(columns={"made_at": "made at", "made_by": "by"})
        document.add_table(changes if changes["by"].any() else changes.drop(columns="by"))
    if confirmed := log["subject"][is_confirmation].nunique():
        document.add("paragraph", f"A person confirmed the reading of {counted(confirmed, 'response')}.")


def _add_rows(document: Document, frame: pd.DataFrame) -> None:
    if len(frame) > MOST_ROWS:
        document.add("aside", f"The first {MOST_ROWS} of {len(frame):,} rows; the workbook has all.")
    document.add_table(frame.head(MOST_ROWS))
