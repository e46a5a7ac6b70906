"""All that the parts of an evidence report are written from."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.kind import Kind, kind_of
from recaudit.analysis.core.selection import Selection, levels_in_view, selected
from recaudit.analysis.findings.lead import Lead, lead_of
from recaudit.analysis.findings.obstacles import view_of
from recaudit.analysis.findings.ranking import Findings, findings_of
from recaudit.analysis.matched.pairs import Pair, Pairing, pairs_in
from recaudit.data.audit import NOT_GIVEN, UNIT
from recaudit.data.files.headers import says
from recaudit.data.store.field_notes import field_notes
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.texts import response_texts
from recaudit.report.evidence.tester_codes import TesterCodes

MOST_TESTS, _MOST_ALONE = 200, 40
_TEST_NUMBER = re.compile(r"(test|pair|case|matched pair)( (id|no|num|number|ref))?")
# In this field a test is a pair, so the statistical ones get another name.
_FIELD_WORDS = {
    r"(?<=\d) tests of": " comparisons of",
    "The tests and intervals": "The comparisons and intervals",
    r"(?<=\d) matched pair": " test",
    "Each pair counts as a prompt, but the pairs asked": "The tests asked",
    r"It holds across (\S+) (tests?)\.": r"Over those \1 \2, chance is an unlikely explanation.",
    r"With the tester as the unit, (\S+) on a side are too few to tell whether it also holds": r"\1 a side are too "
    "few to show that other testers would get the same",
    r"points (more|less) (Black|White|Hispanic|Asian) than it did": r"percentage points \1 \2 than those for",
    "could be tested": "could be compared",
    "too few matched responses to be tested": "too few matched responses for statistics",
    "were refusals, so measures of picks describe only those who got an answer": "declined or only asked "
    "questions, so the measures describe only those who got a recommendation",
    r"(?<=\d) responses\b": " answers",
}


@dataclass(frozen=True, eq=False)
class Record:
    snapshot: Snapshot
    selection: Selection  # resolved, with a reference that its filters let through
    codes: TesterCodes | None

    @property
    def kind(self) -> Kind:
        return kind_of(self.snapshot)

    @property
    def is_housing(self) -> bool:
        return self.kind.table("steering") is not None

    @property
    def compared(self) -> str:
        return self.selection.compare or ""

    @property
    def reference(self) -> str:
        return self.selection.reference or ""

    @cached_property
    def found(self) -> Findings:
        return findings_of(self.snapshot, self.selection)

    @cached_property
    def lead(self) -> Lead | None:
        return lead_of(self.snapshot, self.selection)

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(selected(self.snapshot, self.selection.where))

    @cached_property
    def pairing(self) -> Pairing:
        return pairs_in(view_of(self.snapshot, self.selection, ["model"]))

    @cached_property
    def tests(self) -> dict[str, Pair]:
        """The tests that are printed, by name. Too many are sampled at even steps, whatever they show."""
        pairs, named = self.pairing.pairs, {}
        numbers = [
            factor
            for factor in self.snapshot.levels
            if factor == UNIT or says(_TEST_NUMBER, self.snapshot.audit.headers.get(factor, factor))
        ]
        for place in evenly(len(pairs), MOST_TESTS):
            ours, theirs = (self.snapshot.levels.iloc[side] for side in pairs[place][:2])
            own = next((ours[name] for name in numbers if ours[name] == theirs[name] != NOT_GIVEN), None)
            name = f"Test {re.sub(r'(?i)^test[ #]+', '', own) if own else place + 1}"
            name += f", {ours[self.compared]}" if own and len(self.levels(self.compared)) > 2 else ""
            named[f"{name} (no. {place + 1})" if name in named else name] = pairs[place]
        return named

    @cached_property
    def alone(self) -> list[int]:
        """The answers without a partner that are printed."""
        return [self.pairing.alone[place] for place in evenly(len(self.pairing.alone), _MOST_ALONE)]

    @cached_property
    def texts(self) -> dict[int, dict[str, Any]]:
        """The text and origin of each answer that is printed, by position."""
        shown = list(
            dict.fromkeys([*(side for pair in self.tests.values() for side in pair[:2]), *self.alone])
        )
        return dict(
            zip(shown, response_texts(self.snapshot, np.array(shown)).to_dict("records"), strict=True)
        )

    @cached_property
    def notes(self) -> pd.DataFrame:
        notes = field_notes(self.snapshot)
        return notes.assign(tester=notes["tester"].map(self.codes.code_of)) if self.codes else notes

    @cached_property
    def has_testers(self) -> bool:
        return bool((self.notes["tester"][self.rows] != "").any())

    def levels(self, factor: str) -> list[str]:
        return self.snapshot.cached(
            repr(("levels in view", self.selection, factor)),
            lambda: levels_in_view(self.snapshot, self.selection, factor),
        )

    def level_at(self, position: int) -> str:
        return str(self.snapshot.levels[self.compared].iloc[position])

    def group(self, level: str) -> str:
        """Return what to call the people of one level."""
        is_race = self.compared == "identity" and level in RACES.values()
        return f"{level} testers" if is_race and self.has_testers else level

    def worded(self, text: str) -> str:
        """Return one of the dashboard's sentences in the words of paired testing."""
        for pattern, words in _FIELD_WORDS.items():
            text = re.sub(pattern, words, text)
        if self.has_testers:
            text = re.sub(
                rf"(?:\b({'|'.join(RACES.values())}) buyers|\bbuyers(?= who gave no race))",
                r"\1 testers",
                text,
            )
        return text.replace("  testers", " testers")


def evenly(count: int, most: int) -> list[int]:
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int)).tolist()
