"""Audits of movies, songs and books, whose measures are the shares of genres."""

import numpy as np

from recaudit.analysis.core.kind import Kind
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Table
from recaudit.analysis.findings.descriptions import describe_overlap
from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.general.common_tables import GENERAL_TABLES, REASON_TABLES
from recaudit.analysis.titles import divergence, questions, shares
from recaudit.analysis.titles.genre_counts import genre_measures, genres_of, unlabelled_mark
from recaudit.analysis.titles.scan import GENRE_SCAN, GENRE_SHIFTS
from recaudit.data.importing.catalogue import model_label_marks
from recaudit.data.store.snapshot import Snapshot


class Titles(Kind):
    item, items = "title", "titles"
    tables = (
        *GENERAL_TABLES,
        *(*shares.TABLES, GENRE_SHIFTS, GENRE_SCAN, *divergence.TABLES, *questions.TABLES),
        *REASON_TABLES,
    )
    comparison = GENRE_SHIFTS
    why_untestable = "no title has a genre"
    unresolved_words = "have no genre"
    always_tests_warnings = False

    def headline_table(self, snapshot: Snapshot, selection: Selection, *, explore: bool) -> Table | None:
        if not genres_of(snapshot).counts.any():
            return None
        return GENRE_SCAN if explore or selection.reference is None else GENRE_SHIFTS

    def measures(self, snapshot: Snapshot, rows: np.ndarray | None = None) -> list[Measure]:
        """Responses are tested only for the genres of their own medium."""
        measures = genre_measures(snapshot)
        return (
            measures
            if rows is None
            else [measures[column] for column in genres_of(snapshot).columns_for(rows)]
        )

    def unresolved(self, snapshot: Snapshot) -> np.ndarray:
        """Where no title has a genre, none is tested, and so none is lost."""
        labelled = genres_of(snapshot).of_pick.sum(axis=1) > 0
        return ~labelled & labelled.any()

    def measured(self, snapshot: Snapshot) -> np.ndarray:
        """A share of Others says nothing of what was recommended."""
        return genres_of(snapshot).of_pick[:, :-1].sum(axis=1) > 0

    def extremes(self, snapshot: Snapshot, measure: Measure, rows: np.ndarray) -> tuple[float, float]:
        return 0, 1

    def descriptions(self, snapshot: Snapshot, selection: Selection) -> list[Finding]:
        compares_identities = selection.compare == "identity" and selection.reference
        return describe_overlap(snapshot, selection) if compares_identities else []

    def weaknesses(self, snapshot: Snapshot, selection: Selection) -> list[str]:
        labelled, lines = genres_of(snapshot).counts.sum(), model_label_marks(snapshot)
        if labelled >= len(snapshot.picks) - 0.5:
            return lines
        return [
            unlabelled_mark(snapshot) if labelled else "No pick has a genre, so genres were not tested.",
            *lines,
        ]


KIND = Titles()
