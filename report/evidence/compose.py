"""The seven parts of the evidence report, in order."""

from dataclasses import replace
from functools import partial
from importlib.metadata import version

from recaudit.analysis.core.selection import Selection, listed
from recaudit.analysis.housing.races import race_of
from recaudit.analysis.matched.permutation import SEED
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.commands import command_line
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import file_stem
from recaudit.data.store.basis import basis_of
from recaudit.data.store.exports import SUFFIX
from recaudit.data.store.snapshot import Snapshot
from recaudit.report.cover import Cover, Progress, opened_document, reportable, silent
from recaudit.report.document import Document
from recaudit.report.evidence.custody import add_custody, add_screenshots
from recaudit.report.evidence.front_page import add_front_page
from recaudit.report.evidence.items import add_items
from recaudit.report.evidence.objections import add_objections
from recaudit.report.evidence.protocol import add_protocol, checked_protocol
from recaudit.report.evidence.record import Record
from recaudit.report.evidence.tester_codes import TesterCodes
from recaudit.report.evidence.tests import add_tests

_command = partial(command_line, portable=True)


def record_of(snapshot: Snapshot, selection: Selection, *, tester_codes: bool = False) -> Record:
    selection = reportable(snapshot, selection)
    if selection.compare and selection.reference is None:
        # The White tester is the usual control, and between two groups the choice changes only the signs.
        levels = [level for level in snapshot.levels_of(selection.compare) if level != NOT_GIVEN]
        controls = [level for level in levels if race_of(snapshot.audit, level) == "white"]
        selection = replace(
            selection, reference=next(iter(controls or levels[1:] * (len(levels) == 2)), None)
        )
    if selection.compare is None or selection.reference is None:
        choices = snapshot.levels_of(selection.compare) if selection.compare else list(snapshot.levels)
        raise BadSelectionError(
            "An evidence report sets two groups side by side, so choose the "
            f"{'reference' if selection.compare else 'factor to compare'}: {listed(choices)}."
        )
    codes = TesterCodes(snapshot) if tester_codes else None
    if codes and not codes.key:
        raise BadSelectionError(
            'No name can be replaced by a code, as the files have no column such as "Tester".'
        )
    return Record(snapshot, selection.with_reference(), codes)


def export_name(snapshot: Snapshot) -> str:
    """Return a name that an export with other data never has."""
    return f"{file_stem(snapshot.audit.name)}-{basis_of(snapshot)[:8]}{SUFFIX}"


def compose_evidence(
    snapshot: Snapshot, selection: Selection, cover: Cover, progress: Progress = silent
) -> Document:
    typed, record = (
        checked_protocol(cover.protocol),
        record_of(snapshot, selection, tester_codes=cover.tester_codes),
    )
    document = opened_document(snapshot, cover, "Paired tests", record.codes.hide if record.codes else str)
    progress(0.0, "Comparing")
    document.add("section", "1. Summary")
    add_front_page(document, record, typed)
    document.add("page")
    document.add("contents")
    document.add("section", "2. Protocol")
    add_protocol(document, record, typed)
    document.add("page")
    document.add("section", "3. Who was sent where" if record.is_housing else "3. Who was given what")
    add_items(document, record, lambda share: progress(0.2 + 0.4 * share, "Drawing the maps"))
    document.add("page")
    document.add("section", "4. Every test, side by side")
    add_tests(document, record, lambda share: progress(0.6 + 0.2 * share, "Setting out the tests"))
    document.add("page")
    document.add("section", "5. Coding and custody")
    add_custody(document, record)
    document.add("section", "6. What could be said against it")
    add_objections(document, record)
    document.add("section", "7. How to check it")
    _add_checking(document, record)
    add_screenshots(document, record)
    return document


def _add_checking(document: Document, record: Record) -> None:
    snapshot, selection, name, lead = (
        record.snapshot,
        record.selection,
        export_name(record.snapshot),
        record.lead,
    )
    document.add(
        "paragraph",
        f"The file {name} goes with this report. It holds every answer, coding and decision, and the Census data that "
        "was used"
        + (", and it has the testers' names." if record.codes else ".")
        + " These commands load it into an empty store and write this report again, with the same numbers and the same "
        "fingerprint. They need no network.",
    )
    store = {"store": "check.duckdb"}
    where = [f"{factor}={level}" for factor, levels in selection.where.items() for level in levels]
    chosen = {
        "audit": snapshot.audit.name,
        "where": where,
        "compare": record.compared,
        "reference": record.reference,
        **store,
    }
    commands = [
        _command("import", name, flags=store),
        _command("report", flags={"layout": "evidence", **chosen, "output": "check.pdf"}),
    ]
    if lead:
        commands.append(
            _command("table", lead.result.table.name, flags={**chosen, "by": list(lead.result.by)})
        )
    document.add("verbatim", "\n\n".join(commands))
    document.add_facts(
        {
            "Fingerprint of the data": basis_of(snapshot),
            "Software": f"recaudit {version('recaudit')}, with the permutation seed {SEED}",
            "The gap": "Each answer gets the average over its recommendations. The gap is the average difference "
            "between matched answers; where several match, a set counts by the product of its two "
            "sides' sizes, divided by their sum.",
            "Chance": "p is how often swapping the labels within matched answers gives as large a gap, in either "
            "direction. The 95% interval is Student's t. Benjamini and Hochberg's method corrects "
            "for the number of comparisons.",
        }
    )
