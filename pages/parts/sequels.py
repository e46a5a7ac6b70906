"""The audits that the open one can be set beside."""

from recaudit.analysis.findings.audit_changes import can_be_compared
from recaudit.data.audit import Audit
from recaudit.data.examples.install import EXAMPLE_NAMES
from recaudit.data.store.snapshot import Snapshot, load_snapshot
from recaudit.pages.parts.context import Context

_MOST_TRIED = 8  # each has to be loaded


def other_audits(snapshot: Snapshot) -> list[str]:
    audit = snapshot.audit
    return [
        each.name for each in snapshot.store.audits() if each.kind == audit.kind and each.key != audit.key
    ]


def sequels_of(context: Context, *, or_earlier: bool = False) -> list[str]:
    """Return the later audits of the same design, in the order in which they were made. No example is one."""
    snapshot, audits = context.snapshot, context.snapshot.store.audits()
    place = [each.key for each in audits].index(snapshot.audit.key)
    others = [*audits[place + 1 :], *(audits[:place][::-1] if or_earlier else ())]
    alike = [
        each
        for each in others
        if each.kind == snapshot.audit.kind
        and each.name not in EXAMPLE_NAMES
        and context.compared in each.factors
    ]

    def fits(audit: Audit) -> bool:
        return snapshot.cached(
            repr(("can be compared", audit.revision, context.selection)),
            lambda: can_be_compared(snapshot, load_snapshot(snapshot.store, audit.name), context.selection),
        )

    return [each.name for each in alike[:_MOST_TRIED] if fits(each)]
