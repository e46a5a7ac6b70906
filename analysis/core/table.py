"""What a named table declares, and what computing one gives."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import pandas as pd

from recaudit.analysis.core.measure import Measure, share_of
from recaudit.analysis.core.method import Method
from recaudit.analysis.core.selection import Selection
from recaudit.data.store.snapshot import Snapshot

SIMULATED = "Simulated data: no real model gave these answers."
# Columns that many tables have.
INTERVAL = {"ci_low": "Lower end of the 95% interval", "ci_high": "Upper end of the 95% interval"}
Q_VALUE = {"q": "Benjamini–Hochberg q over the model's rows of this table"}
NOTE = {"note": "Why a value is empty, or what to keep in mind"}


class Option(NamedTuple):
    default: int | bool | str
    meaning: str
    choices: tuple[str, ...] = ()


class Drawing(NamedTuple):
    """A table's figures, as "module:function" in `charts.figures`, which this layer may not import."""

    standard: str  # takes the result, and one of `choices` if there are any
    choices: Callable[["Result"], Sequence[str]] | None = (
        None  # the measures that it can draw, the default first
    )
    of_finding: str = ""  # takes a finding; without it, a finding shows the standard figure
    maps_of_finding: tuple[str, ...] = ()  # each takes a finding, and may return None
    overview: str = ""  # takes the result, and opens a report's findings


class Headline(NamedTuple):
    """How findings and the gate use a table of matched comparisons."""

    subject: str  # completes "tests of …"; {items} is the kind's noun
    by: tuple[str, ...]  # coarse enough to have power, but results do not carry from one city to another
    apart: tuple[str, ...] = ()  # columns whose values each get a finding of their own
    # Of a model's significant rows, those that should state its finding, where there are any.
    leading: Callable[["Result", pd.DataFrame], pd.DataFrame] = lambda result, rows: rows
    minor: Collection[str] = ()  # measures that a finding leaves out for a level that has a leading row
    shares_of_a_whole: bool = False  # so that one measure's rise is the others' fall
    second_reference: Callable[["Result"], str | None] = lambda result: None  # another level to compare with


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    meaning: str
    columns: Mapping[str, str]  # name → meaning and unit
    compute: Callable[
        ..., pd.DataFrame
    ]  # takes a View and the options; returns `columns` and the view's GROUP
    _: KW_ONLY
    methods: tuple[Method, ...]
    measures: Callable[[Snapshot], Sequence[Measure]] = lambda snapshot: ()
    drawing: Drawing | None = None
    headline: Headline | None = None
    default_by: tuple[str, ...] = ("model", "city", "condition")
    # "levels" adds the compared factor to the breakdown; "reference" needs its reference level too.
    compares: Literal["nothing", "levels", "reference"] = "nothing"
    lists_responses: bool = False  # its breakdown is every factor, whatever is asked
    own_rows: bool = False  # it has no breakdown
    across_levels: bool = False  # a row is about all of the compared levels, so it names none
    without_reference: str = ""  # the table that answers instead when no comparison is named or implied
    options: Mapping[str, Option] = field(default_factory=dict)
    marks: Callable[[Snapshot], list[str]] = lambda snapshot: []
    # Takes what `compute` takes, and returns the positions of the responses used, where those are not all.
    rests_on: Callable[..., Any] | None = None

    def column_of(self, factor: str) -> str:
        """Return a factor's column, which is renamed where the table has its own column of that name."""
        return f"{factor} (factor)" if factor in self.columns else factor


@dataclass(frozen=True, eq=False)
class Result:
    table: Table
    frame: pd.DataFrame
    snapshot: Snapshot
    selection: Selection
    options: Mapping[str, Any]
    by: tuple[str, ...]  # the factors of the breakdown
    responses: int  # how many the rows rest on, the reference's included
    marks: tuple[str, ...]
    left_out: frozenset[str] = frozenset()  # measures whose rows were taken out of the frame

    def without(self, measures: Collection[str]) -> "Result":
        if not measures:
            return self
        return replace(
            self, frame=self.frame[~self.frame["measure"].isin(measures)], left_out=frozenset(measures)
        )

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The measures that the table declares for this audit, by id."""
        return {measure.id: measure for measure in self.table.measures(self.snapshot)}

    def measure(self, name: str) -> Measure:
        """Return the table's measure of that id. One that the data name, such as a word, is a share."""
        return self.measures.get(name) or share_of(name)

    def measures_of(self, rows: pd.DataFrame) -> list[Measure]:
        """Return the measure of each row."""
        return [self.measure(name) for name in rows["measure"].tolist()]

    def column(self, factor: str) -> str:
        return self.table.column_of(factor)

    def levels_in(self, row: Mapping[str, object]) -> dict[str, str]:
        """Return the levels that a row of the table is about."""
        return {factor: str(row[self.column(factor)]) for factor in self.by if self.column(factor) in row}

    def for_export(self) -> pd.DataFrame:
        return marked_for_export(self.frame, self.marks)


def declared_measures(result: Result) -> list[str]:
    """Return the `choices` of a figure that can draw any measure that its table declares."""
    return list(result.measures)


def marked_for_export(frame: pd.DataFrame, marks: tuple[str, ...]) -> pd.DataFrame:
    """Mark every row of simulated numbers as such, so that the mark goes wherever the file does."""
    return frame.assign(simulated=True) if SIMULATED in marks else frame
