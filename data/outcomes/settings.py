"""What the user says of an audit's outcomes: the name of its picks, units, and which are compared."""

from collections.abc import Mapping, Sequence

from recaudit.data.audit import find_spelling, fold, tidy
from recaudit.data.errors import BadSelectionError
from recaudit.data.files.cell_text import quoted
from recaudit.data.outcomes.gathering import every_outcome
from recaudit.data.outcomes.names import name_and_unit
from recaudit.data.store.change_log import log_change
from recaudit.data.store.manage import editing
from recaudit.data.store.snapshot import Snapshot

_LONGEST = 40


def change_outcomes(
    snapshot: Snapshot,
    *,
    noun: str | None = None,
    units: Mapping[str, str] | None = None,
    off: Sequence[str] = (),
    on: Sequence[str] = (),
) -> None:
    """Change what is given. Switching an outcome off is logged, as it changes what the gate can find."""
    names = [each.name for each in every_outcome(snapshot)]

    def known(name: str) -> str:
        if (found := find_spelling(name, names)) is None:
            raise BadSelectionError(
                f'There is no outcome "{name}". The outcomes are: {quoted(names, 50) or "none"}.'
            )
        return found

    if any(len(text) > _LONGEST for text in (noun or "", *(units or {}).values())):
        raise BadSelectionError(f"A name for the picks, or a unit, has at most {_LONGEST} characters.")
    with editing(snapshot.store, snapshot.audit.name) as (db, audit_id, audit):
        audit.noun = audit.noun if noun is None else tidy(noun)
        audit.outcome_units |= {known(name): tidy(unit) for name, unit in (units or {}).items()}
        for name, is_off in [*((known(each), True) for each in off), *((known(each), False) for each in on)]:
            others = [
                each
                for each in audit.outcomes_off
                if fold(name) not in (fold(each), fold(name_and_unit(each)[0]))
            ]
            if is_off != (len(others) < len(audit.outcomes_off)):
                log_change(
                    db, audit_id, f"outcome {name}", *("compared", "not compared")[:: 1 if is_off else -1]
                )
            audit.outcomes_off = others + [name] * is_off
