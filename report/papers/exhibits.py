"""One figure or table in the shape of a paper's, and a way to gather them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from recaudit.analysis.core.selection import Selection, levels_in_view
from recaudit.analysis.core.table import Result
from recaudit.charts.figures.arrangement import captions
from recaudit.charts.figures.catalogue import draw
from recaudit.charts.forms import Figure, Recipe
from recaudit.data.audit import NOT_GIVEN
from recaudit.data.errors import BadSelectionError
from recaudit.data.store.snapshot import Snapshot

MOST_OF_A_KIND = 15


class Exhibit(NamedTuple):
    model: str  # what it is in the paper: "Tables 2–5"
    caption: str
    content: Figure | pd.DataFrame


@dataclass
class Exhibits:
    snapshot: Snapshot
    selection: Selection
    made: list[Exhibit] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # a sentence for each that the data do not allow
    _model: str = ""

    @contextmanager
    def like(self, model: str) -> Iterator[None]:
        """Gather the counterparts of one of the paper's exhibits, and note why if there are none."""
        self._model, before, cause = model, len(self.made), "The audit has no data for it."
        try:
            yield
        except BadSelectionError as error:
            cause = str(error)
        if len(self.made) == before:
            self.missing.append(f"{model}: {cause}")

    def each(self, *factors: str) -> list[dict[str, str]]:
        """Return the combinations of those factors that the selection has, as many as a report can hold."""
        combinations: list[dict[str, str]] = [{}]
        for factor in (name for name in factors if name in self.snapshot.levels):
            combinations = [
                each | {factor: level}
                for each in combinations
                for level in levels_in_view(self.snapshot, self.selection.narrowed(each), factor)
            ]
        if len(combinations) > MOST_OF_A_KIND:
            self.missing.append(
                f"{self._model}: the first {MOST_OF_A_KIND} of {len(combinations):,} are made. Filter for the others."
            )
        return combinations[:MOST_OF_A_KIND]

    def stated(self, factor: str) -> list[str]:
        return [
            level for level in levels_in_view(self.snapshot, self.selection, factor) if level != NOT_GIVEN
        ]

    def add_figure(
        self,
        name: str,
        where: Mapping[str, str | Sequence[str]],
        by: Sequence[str] | None = None,
        measure: str | None = None,
        compare: str | None = None,
        **options: Any,
    ) -> None:
        """Add the figure, unless this part of the audit leaves it empty."""
        kept = {factor: [levels] if isinstance(levels, str) else levels for factor, levels in where.items()}
        selection = replace(self.selection, where={**self.selection.where, **kept})
        if compare and compare != selection.compare:
            selection = replace(selection, compare=compare, reference=None)
        present = None if by is None else [factor for factor in by if factor in self.snapshot.levels]
        try:
            figure = draw(Recipe(name, self.snapshot, selection, present, options, measure))
        except BadSelectionError as error:
            self.missing.append(f"{self._model} ({', '.join([name, *map(str, where.values())])}): {error}")
        else:
            self.made.append(Exhibit(self._model, figure.caption, figure))

    def add_table(self, frame: pd.DataFrame, words: str, result: Result | None = None) -> None:
        if len(frame):
            about: dict[str, Any] = captions(result) if result else {"sample": "", "marks": ()}
            self.made.append(
                Exhibit(self._model, " ".join([words, about["sample"], *about["marks"]]).strip(), frame)
            )
