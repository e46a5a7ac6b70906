"""Part 5: who or what coded each answer, and where each came from. The screenshots are its appendix."""

import hashlib
import io
from typing import Any

import pandas as pd
from PIL import ImageOps

from recaudit.analysis.findings.reading_quality import accuracy_by_group, describe_accuracy, describe_doubts
from recaudit.data.files.cell_text import counted
from recaudit.data.parsing.doubts import EXPLANATIONS, split_doubts
from recaudit.data.store.attachments import attachments_of, is_named, opened_picture, screenshots_named
from recaudit.data.store.spot_check import spot_checks
from recaudit.data.store.texts import answer_hash, audit_records, place_in_file
from recaudit.report.document import Document
from recaudit.report.evidence.record import Record
from recaudit.report.place_decisions import add_place_decisions
from recaudit.report.reading import add_corrections, add_sources, describe_design_changes, describe_origins

_MOST_PIXELS = (1700, 2200)


def add_custody(document: Document, record: Record) -> None:
    snapshot = record.snapshot
    document.add("subsection", "Source files")
    add_sources(document, snapshot)
    document.add_bullets(describe_design_changes(snapshot))
    document.add("subsection", "Who coded the answers")
    lines = [
        *describe_origins(snapshot, record.rows),
        *describe_doubts(snapshot, record.selection),
        *describe_accuracy(snapshot),
    ]
    document.add_bullets([record.worded(line) for line in dict.fromkeys(lines)])
    doubts = dict.fromkeys(
        phrase for texts in record.texts.values() for phrase in split_doubts(texts["doubt"])
    )
    if meanings := [f"“{phrase}”: {EXPLANATIONS[phrase]}" for phrase in doubts if phrase in EXPLANATIONS]:
        document.add("aside", "A doubt is the rules' own flag, and no known error. " + " ".join(meanings))
    if spot_checks(snapshot):
        document.add_table(accuracy_by_group(snapshot, record.compared))
    add_place_decisions(document, snapshot)
    add_corrections(document, snapshot)
    document.add("subsection", "Each answer")
    document.add(
        "aside",
        "A row is numbered as a spreadsheet shows it, and a line as a text editor does. The hash is the SHA-256 of the "
        "answer's text in UTF-8, as it was imported"
        + (", with the testers' names." if record.codes else ".")
        + " A hash shows that the text has not changed since; it cannot show what the chatbot said. Times are UTC.",
    )
    document.add_table(_answers(record))


def _labels(record: Record) -> list[tuple[str, int]]:
    """Return each printed answer's test, and its position."""
    paired = [(name.removeprefix("Test "), side) for name, pair in record.tests.items() for side in pair[:2]]
    return [*paired, *(("none", position) for position in record.alone)]


def _answers(record: Record) -> pd.DataFrame:
    log = (
        audit_records(record.snapshot, "corrections")
        .drop_duplicates("subject", keep="last")
        .set_index("subject")
    )
    named, attached = screenshots_named(record.snapshot), attachments_of(record.snapshot, record.texts)
    rows = []
    for test, position in _labels(record):
        texts, files = record.texts[position], [each.name for each in attached.get(position, ())]
        shots = (
            f"{name} ({'attached' if any(is_named(file, name) for file in files) else 'not attached'})"
            for name in named.get(position, ())
        )
        rows.append(
            {
                "Test": test,
                "Asked as": record.level_at(position),
                "Source": place_in_file(texts),
                "Coded by": _coder(texts, log),
                "Screenshot": "; ".join(shots),
                "SHA-256": answer_hash(texts["raw"]) or "no text",
            }
        )
    table = pd.DataFrame(rows)
    return table.loc[:, (table != "").any()]


def _coder(texts: dict[str, Any], log: pd.DataFrame) -> str:
    model = f"a model, {texts['read_by']}, {_minute(texts['read_at'])}" if texts["read_by"] else ""
    if texts["picks_from"] == "correction":
        entry = log.reindex([f"response {texts['response_id']}"]).fillna("").iloc[0]
        person = ", ".join(
            filter(None, [entry["made_by"] or "a person who is not named", _minute(entry["made_at"])])
        )
        return (
            f"{model + '; ' if model else ''}{'confirmed' if texts['confirmed'] else 'corrected'} by {person}"
        )
    doubt = f" (doubt: {texts['doubt']})" if texts["doubt"] else ""
    return (
        model or {"columns": "the file", "model": "a model"}.get(texts["picks_from"], "the rules")
    ) + doubt


def _minute(time: str) -> str:
    return time[:16].replace("T", " ")


def add_screenshots(document: Document, record: Record) -> None:
    attached = attachments_of(record.snapshot, record.texts)
    if not attached:
        return
    document.add("page")
    document.add("section", "Appendix: screenshots")
    if record.codes:
        count = counted(sum(map(len, attached.values())), "screenshot")
        document.add(
            "paragraph",
            f"The export holds {count}. They are left out here, as they may show a tester's name.",
        )
        return
    for test, position in _labels(record):
        for name, content in attached.pop(position, ()):
            picture = ImageOps.exif_transpose(opened_picture(content)).convert("RGBA")
            picture.thumbnail(_MOST_PIXELS)
            picture.save(png := io.BytesIO(), "PNG")
            words = f"Test {test}, {record.level_at(position)}: {name}."
            document.add_picture(png.getvalue(), words)
            document.add("caption", f"{words} SHA-256 of the file: {hashlib.sha256(content).hexdigest()}")
