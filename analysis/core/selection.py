"""What the user asks for: which responses, and which levels to compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recaudit.data.audit import NOT_GIVEN, find_spelling
from recaudit.data.errors import BadSelectionError
from recaudit.data.places.cities import city_key
from recaudit.data.references import default_comparison
from recaudit.data.store.snapshot import Snapshot


@dataclass(frozen=True)
class Selection:
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)  # any of the levels, for every factor
    compare: str | None = None
    reference: str | None = None

    def narrowed(self, levels: Mapping[str, str]) -> "Selection":
        return replace(self, where={**self.where, **{factor: [level] for factor, level in levels.items()}})

    def without(self, *factors: str) -> "Selection":
        return replace(self, where={name: kept for name, kept in self.where.items() if name not in factors})

    def with_reference(self) -> "Selection":
        """Return the same, with the reference let through a filter on the compared factor."""
        if self.compare is None or self.reference is None or self.compare not in self.where:
            return self
        kept = list(dict.fromkeys([self.reference, *self.where[self.compare]]))
        return replace(self, where={**self.where, self.compare: kept})

    def describe(self) -> str:
        return "; ".join(f"{factor}: {' or '.join(levels)}" for factor, levels in self.where.items())


def resolve(selection: Selection, snapshot: Snapshot) -> Selection:
    """Return the selection in the audit's own spellings, with the defaults filled in where it has any."""
    where: dict[str, list[str]] = {}
    for name, levels in selection.where.items():
        factor = find_factor(snapshot, name)
        for level in levels:
            where.setdefault(factor, []).append(find_level(snapshot, factor, level))
    named = find_factor(snapshot, selection.compare) if selection.compare else None
    compare, reference = default_comparison(snapshot.audit, snapshot.levels, named)
    if compare is not None and selection.reference is not None:
        reference = find_level(snapshot, compare, selection.reference)
    return Selection(where, compare, reference)


def find_factor(snapshot: Snapshot, name: str) -> str:
    factor = find_spelling(name, snapshot.levels.columns)
    if factor is None:  # a column may have become the identity or the unit, and still goes by its header
        named = {
            header: factor for factor, header in snapshot.audit.headers.items() if factor in snapshot.levels
        }
        factor = named.get(find_spelling(name, named) or "")
    if factor is None:
        raise BadSelectionError(f'There is no factor "{name}". The factors are: {listed(snapshot.levels)}.')
    return factor


def find_level(snapshot: Snapshot, factor: str, name: str) -> str:
    levels = snapshot.levels_of(factor)
    level = find_spelling(name.strip() or NOT_GIVEN, levels)
    if level is None and factor == "city":
        same = [each for each in levels if _is_same_city(name, each)]
        level = same[0] if len(same) == 1 else None
    if level is None:
        raise BadSelectionError(f'{factor} has no level "{name}". Its levels are: {listed(levels)}.')
    return level


def _is_same_city(first: str, second: str) -> bool:
    """A name without a state stands for its namesake in any state."""
    (city, state), (other, other_state) = city_key(first), city_key(second)
    return city == other and (state == other_state or None in (state, other_state))


def selected(
    snapshot: Snapshot, where: Mapping[str, Sequence[str]], among: np.ndarray | slice = np.s_[:]
) -> np.ndarray:
    """Return for each response, or each of those `among`, whether it passes every filter."""
    kept = np.ones(len(snapshot.ids[among]), dtype=bool)
    for factor, levels in where.items():
        column = snapshot.levels[factor].array
        wanted = [column.categories.get_loc(level) for level in levels if level in column.categories]
        kept &= column.codes[among] == wanted[0] if len(wanted) == 1 else np.isin(column.codes[among], wanted)
    return kept


def levels_in_view(snapshot: Snapshot, selection: Selection, factor: str) -> list[str]:
    """Return the factor's levels that pass the filters, or none if the audit lacks the factor."""
    if factor not in snapshot.levels:
        return []
    column = snapshot.levels[factor].array
    return list(
        column.categories[np.flatnonzero(np.bincount(column.codes[selected(snapshot, selection.where)]))]
    )


def emptying_filter(snapshot: Snapshot, where: Mapping[str, Sequence[str]]) -> str | None:
    """Return the first filter that leaves no response, given those before it."""
    kept = np.ones(len(snapshot), dtype=bool)
    for factor, levels in where.items():
        kept &= selected(snapshot, {factor: levels})
        if not kept.any():
            return factor
    return None


def listed(names: Sequence[str], most: int = 20) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more if names else "none"
