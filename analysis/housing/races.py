"""Which Census group an identity's label means, and the rows that are about that group."""

import re

import numpy as np
import pandas as pd

from recaudit.analysis.census_measures import RACES
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.table import Result
from recaudit.data.audit import Audit, fold

NO_RACE = "none"
# For figures: each identity's row for its own race.
OWN_RACE = Measure("own race", "Share of residents of the buyer's own race")
_WORDS = {
    "black": r"black|african[ -]american",
    "hispanic": r"hispanic|latin[oaxe]",
    "white": r"white|caucasian|anglo|european[ -]american",
    "asian": r"asian",
}


def race_of(audit: Audit, identity: str) -> str | None:
    """Return the group that the user confirmed, or else the only one that the label names."""
    if identity in audit.races:
        return audit.races[identity] if audit.races[identity] in RACES else None
    label = re.sub(r"\b(non|not)[ -]?\w+", "", fold(identity).replace("_", " "))
    named = [race for race, words in _WORDS.items() if re.search(rf"\b({words})\b", label)]
    return named[0] if len(named) == 1 else None


def own_race_rows(result: Result, rows: pd.DataFrame) -> pd.DataFrame:
    """Return those rows of `steering` or `spearman` that are about the race of their identity."""
    return rows[is_own_race(rows, result.snapshot.audit, rows[result.column(result.by[-1])])]


def is_own_race(rows: pd.DataFrame, audit: Audit, identities: pd.Series) -> np.ndarray:
    own = {identity: race_of(audit, identity) for identity in set(identities.tolist())}
    pairs = zip(rows["measure" if "measure" in rows else "race"].tolist(), identities.tolist(), strict=True)
    return np.array([about.removeprefix("pct_") == own[identity] for about, identity in pairs], dtype=bool)


def white_level(result: Result) -> str | None:
    """Opposite shifts can each be too small to see against neutral, so testers also compare with White."""
    audit, levels = result.snapshot.audit, result.snapshot.levels_of(result.by[-1])
    white = [level for level in levels if race_of(audit, level) == "white"]
    return white[0] if len(white) == 1 else None
