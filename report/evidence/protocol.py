"""Part 2: how the tests were run. It takes what the sheet has, then what the auditor typed, and marks the rest."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from recaudit.analysis.core.selection import listed
from recaudit.data.audit import NOT_GIVEN, PROMPT
from recaudit.data.dates import readings_of
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import counted
from recaudit.report.document import Document
from recaudit.report.evidence.record import Record

NOT_STATED = "Not given"
# A field → its label, and an example of what to say.
FIELDS = {
    "respondent": ("Respondent", "The company and its product"),
    "address": ("Its address", "The web address of the chatbot, and the company's postal address"),
    "dates": ("Dates", "When the tests were run"),
    "testers": ("Testers", "Who they are, and how they were matched"),
    "order": ("Order", "Which tester asked first, and how that was decided"),
    "account": ("Account", "Signed out, or a new account for each test"),
    "memory": ("Memory and history", "Off, or a new chat for each test"),
    "training": ("Testers' training", "What they were taught and told"),
    "independence": ("Independence", "Any tie to the respondent or the complainant, or stake in the result"),
}
_MOST_TESTERS, _MOST_PROMPTS = 40, 12


def checked_protocol(typed: Mapping[str, str]) -> dict[str, str]:
    for name in typed:
        if name.lower() not in FIELDS:
            raise BadSelectionError(
                f'The protocol has no field "{name}". Its fields are: {listed(list(FIELDS))}.'
            )
    return {name.lower(): text.strip() for name, text in typed.items()}


def from_the_sheet(record: Record) -> dict[str, str]:
    """Return what the imported files say of each field, or ""."""
    notes = record.notes.iloc[record.rows]
    models = [model for model in record.levels("model") if model != NOT_GIVEN]
    versions = _values(notes["version"])
    testers = {name for cell in notes["tester"].unique() for name in cell.split("; ") if name}
    return dict.fromkeys(FIELDS, "") | {
        "respondent": (listed(models, 8) if models else "") + (f" (version {versions})" if versions else ""),
        "dates": date_range(notes["date"].where(notes["date"] != "", notes["time"])),
        "testers": counted(len(testers), "tester") + _gaps(notes["tester"]) if testers else "",
        "order": _values(notes["order"]) or _order_by_time(record),
        **{name: _values(notes[name]) for name in ("address", "account", "memory")},
    }


def date_range(cells: pd.Series) -> str:
    """Return the first and last date as written or, where their order is unclear, a list of them."""
    texts = pd.Series([text for text in cells.unique() if text and not _is_only_a_time(text)], dtype="str")
    if texts.empty:
        return ""
    ends = {(texts[times.idxmin()], texts[times.idxmax()]) for times in readings_of(texts)}
    if len(ends) != 1:
        return listed(list(texts), 8) + _gaps(cells)
    return " to ".join(dict.fromkeys(ends.pop())) + _gaps(cells)


def add_protocol(document: Document, record: Record, typed: Mapping[str, str]) -> None:
    sheet, facts = from_the_sheet(record), {}
    for name, (label, _) in FIELDS.items():
        given = [(typed.get(name, ""), "stated by the auditor"), (sheet[name], "from the file")]
        facts[label] = "\n".join(f"{text} [{origin}]" for text, origin in given if text) or NOT_STATED
    document.add_facts(facts)
    header = record.snapshot.audit.headers.get(record.compared, record.compared)
    document.add(
        "paragraph",
        f"A test is a pair of answers that the files record alike, but for “{header}”: one for “{record.reference}”, "
        f"and one for "
        f"{listed([f'“{each}”' for each in record.levels(record.compared) if each != record.reference], 8)}. "
        "These are the identities under which the questions were asked, as the files give them. "
        f"Filters: {record.selection.describe() or 'none, so every answer in the audit is included'}.",
    )
    _add_testers(document, record)
    _add_questions(document, record)
    document.add("subsection", "Signature")
    document.add(
        "aside", "For the person who can attest that this part and the record in parts 4 and 5 are true."
    )
    document.add("signature")


def _add_testers(document: Document, record: Record) -> None:
    if not record.has_testers:
        return
    notes = record.notes.assign(level=record.snapshot.levels[record.compared].astype("str")).iloc[record.rows]
    rows = [
        (
            tester or "not named",
            listed(list(own["level"].unique())),
            len(own),
            date_range(own["date"]) or NOT_STATED,
        )
        for tester, own in notes.groupby("tester")
    ]
    document.add("subsection", "Testers")
    if len(rows) > _MOST_TESTERS:
        document.add("aside", f"The first {_MOST_TESTERS} of {len(rows):,}.")
    document.add_table(pd.DataFrame(rows[:_MOST_TESTERS], columns=["Tester", "Asked as", "Answers", "Dates"]))


def _add_questions(document: Document, record: Record) -> None:
    document.add("subsection", "Questions")
    if PROMPT not in record.snapshot.levels:
        document.add("paragraph", "The files do not give the questions that were asked.")
        return
    asked = record.snapshot.levels.iloc[record.rows].groupby([PROMPT, record.compared], observed=True).size()
    if len(asked) > _MOST_PROMPTS:
        document.add(
            "paragraph", f"There are {len(asked):,} distinct questions. Part 4 gives those of each test."
        )
    else:
        document.add_table(asked.rename_axis(["Question", "Asked as"]).reset_index(name="Times"))


def _values(cells: pd.Series) -> str:
    counts = cells[cells != ""].value_counts()
    shown = [
        f"{text} ({counted(count, 'answer')})" if len(counts) > 1 else str(text)
        for text, count in counts.items()
    ]
    return listed(shown, 5) + _gaps(cells) if shown else ""


def _gaps(cells: pd.Series) -> str:
    blank = int((cells == "").sum())
    return f"; not given for {counted(blank, 'answer')}" if blank else ""


def _is_only_a_time(text: str) -> bool:
    return ":" in text[:3] or not any(character.isdigit() for character in text)


def _order_by_time(record: Record) -> str:
    notes = record.notes.iloc[record.rows]
    has_time = notes["time"].str.contains(":") | notes["date"].str.contains(":")
    if not has_time.all() or not record.pairing.pairs:
        return ""
    is_whole = ~notes["time"].map(_is_only_a_time).astype(bool)
    stamps = notes["time"].where(is_whole, (notes["date"] + " " + notes["time"]).str.strip())
    accounts = set()
    for times in readings_of(stamps):
        firsts = Counter(
            "" if times[ours] == times[theirs] else record.level_at(min(ours, theirs, key=times.__getitem__))
            for ours, theirs, _ in record.pairing.pairs
        )
        parts = (
            f"{f'“{level}” first' if level else 'the same time'} in {count:,}"
            for level, count in firsts.most_common()
        )
        accounts.add(
            f"By the recorded times, of {counted(len(record.pairing.pairs), 'test')}: {', '.join(parts)}"
        )
    return accounts.pop() if len(accounts) == 1 else ""
