"""What every layout of a report starts from: its cover, and a selection that leaves something to report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from recaudit.analysis.core.selection import Selection, emptying_filter, resolve
from recaudit.analysis.core.table import SIMULATED
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.kept_work import read_kept
from recaudit.data.store.snapshot import Snapshot
from recaudit.report.document import Document, printable

Progress = Callable[[float, str], None]  # the share that is done, and what is being done


def silent(share: float, doing: str) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Cover:
    title: str = ""
    author: str = ""
    case: str = ""
    # For the evidence report.
    protocol: Mapping[str, str] = field(default_factory=dict)
    tester_codes: bool = False
    later_audits: Sequence[str] = ()  # for the standard report's trend

    def over_kept(self, snapshot: Snapshot) -> "Cover":
        """Return the cover with its blanks filled from what was typed on the Report screen."""
        kept = read_kept(snapshot, "cover", {})
        filled = {name: getattr(self, name) or kept.get(name, "") for name in ("title", "author", "case")}
        return replace(self, **filled, protocol={**read_kept(snapshot, "protocol", {}), **self.protocol})


def reportable(snapshot: Snapshot, selection: Selection) -> Selection:
    if not len(snapshot):
        raise BadSelectionError(f'"{snapshot.audit.name}" has no responses to report on.')
    selection = resolve(selection, snapshot)
    if factor := emptying_filter(snapshot, selection.where):
        raise BadSelectionError(f"No response is left after the filter on {factor}.")
    return selection


def opened_document(
    snapshot: Snapshot, cover: Cover, subject: str, redact: Callable[[str], str] = str
) -> Document:
    byline = " · ".join(
        filter(None, [cover.author, cover.case and f"Case {cover.case}", date.today().isoformat()])
    )
    title, byline = (
        redact(printable(text)) for text in (cover.title or f"{subject}: {snapshot.audit.name}", byline)
    )
    return Document(title, byline, SIMULATED if snapshot.audit.simulated else "", redact=redact)
