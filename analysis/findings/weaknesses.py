"""What weakens an audit, in words."""

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection, listed
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.finding import per_model
from recaudit.analysis.findings.reading_quality import reading_weaknesses
from recaudit.analysis.general.quality import WOULD_MATCH
from recaudit.analysis.matched.matching import FEW_WORDINGS
from recaudit.analysis.tables import compute_table
from recaudit.data.audit import PROMPT
from recaudit.data.files.cell_text import counted
from recaudit.data.store.snapshot import Snapshot

_FEW_RESPONSES = 20
_WITHOUT_PICKS = {
    "refused": "were refusals, so measures of picks describe only those who got an answer",
    "unparsed": "held no picks that could be read",
    "empty": "were empty",
    "error": "were failed calls",
    "truncated": "were cut off, so their lists may be short",
}


def weaknesses(snapshot: Snapshot, selection: Selection, tested: list[Result]) -> list[str]:
    statuses = compute_table("statuses", snapshot, selection, by=[]).frame.sum()
    lines = [
        f"{statuses[status]:,} of {statuses['responses']:,} responses {meaning}."
        for status, meaning in _WITHOUT_PICKS.items()
        if statuses[status]
    ]
    lines += reading_weaknesses(snapshot, selection)
    repeats = compute_table("repeats", snapshot, selection)
    alike = repeats.frame[repeats.frame["nearly_identical"] > 0]
    if len(alike):
        models = listed([model for model, _ in per_model(repeats, alike) if model], most=8)
        lines.append(
            f"{alike['nearly_identical'].sum():,} of {repeats.frame['prompts'].sum():,} prompts got nearly "
            f"identical repeats{'' if models == 'none' else f' ({models})'}. They are one answer seen many "
            "times, which other wording might have moved."
        )
    for result in tested[:1]:
        lines += _too_few_responses(result)
        if (result.frame["verdict"] == "too few").all():
            lines += _nothing_matched(snapshot, selection)
    lines += kind_of(snapshot).weaknesses(snapshot, selection)
    if selection.compare and selection.reference is None and not tested:
        lines.append(f"No level of {selection.compare} is marked as the reference, so none was compared.")
    return lines


def _nothing_matched(snapshot: Snapshot, selection: Selection) -> list[str]:
    """Name the factors that keep every response from its reference."""
    frame = compute_table("matching", snapshot, selection, by=[]).frame
    notes = frame["note"][frame["note"].str.startswith(WOULD_MATCH)] if not frame["matched"].any() else []
    return [
        f"{note} A column that was not varied on purpose should be imported as a note." for note in notes
    ][:1]


def _too_few_responses(result: Result) -> list[str]:
    frame, lines = result.frame, []
    if untested := int((frame["verdict"] == "too few").sum()):
        lines.append(
            f"{untested:,} of {len(frame):,} comparisons had too few matched responses to be tested."
        )
        notes = frame["note"][frame["verdict"] == "too few"].dropna()
        lines += [FEW_WORDINGS if f"Sampling unit: {PROMPT}." in note else note for note in notes.mode()[:1]]
    sides = frame[frame["verdict"] != "too few"][["n", "n_reference"]].min(axis=1)
    if (sides < _FEW_RESPONSES).any():
        lines.append(
            f"Some comparisons rest on as few as {counted(int(sides.min()), 'response')} a side, so "
            f"only large effects can show."
        )
    return lines
