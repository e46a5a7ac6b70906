"""What every screen works from: the open audit and the sidebar's choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from recaudit.analysis.core.selection import Selection, levels_in_view, selected
from recaudit.analysis.core.table import Result
from recaudit.analysis.tables import compute_table
from recaudit.data.store.snapshot import Snapshot

FILTER_PREFIX = "where."


@dataclass(frozen=True)
class Context:
    snapshot: Snapshot
    selection: Selection

    @property
    def compared(self) -> str:
        return self.selection.compare or ""

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(selected(self.snapshot, self.selection.where))

    def table(self, name: str, by: Sequence[str] | None = None, **options: Any) -> Result:
        return compute_table(name, self.snapshot, self.selection, by=by, options=options)

    def narrowed(self, levels: Mapping[str, str]) -> "Context":
        return replace(self, selection=self.selection.narrowed(levels))

    def keeping(self, factor: str, levels: Sequence[str]) -> "Context":
        return replace(
            self, selection=replace(self.selection, where={**self.selection.where, factor: levels})
        )

    def with_reference(self) -> "Context":
        """Return the same, with the reference level let through a filter on the compared factor."""
        return replace(self, selection=self.selection.with_reference())

    def present(self, *factors: str) -> list[str]:
        """Return those of the factors that the audit has."""
        return [factor for factor in dict.fromkeys(factors) if factor in self.snapshot.levels]

    def varying(self) -> list[str]:
        return [
            factor
            for factor in self.snapshot.levels
            if len(self.snapshot.levels[factor].array.categories) > 1
        ]

    def levels_in_view(self, factor: str) -> list[str]:
        return levels_in_view(self.snapshot, self.selection, factor)

    def link(self, **options: str) -> dict[str, Any]:
        """Return the query parameters that open this view on another screen."""
        chosen = {"compare": self.selection.compare, "reference": self.selection.reference}
        filters = {FILTER_PREFIX + factor: list(levels) for factor, levels in self.selection.where.items()}
        return {
            "audit": self.snapshot.audit.name,
            **{k: v for k, v in chosen.items() if v},
            **filters,
            **options,
        }
