"""Each response's picks by genre."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.analysis.core.measure import Measure, share_of
from recaudit.analysis.core.table import Option
from recaudit.data.errors import BadSelectionError
from recaudit.data.genre_names import OTHERS, PAPER_GENRES, genre_key, genre_name, genres_in, medium_named
from recaudit.data.importing.catalogue import model_label_marks
from recaudit.data.kinds import KINDS
from recaudit.data.store.snapshot import Snapshot
from recaudit.data.store.texts import audit_records

MEDIUM = "medium"
GENRE_BY = ("model", "city", "condition", MEDIUM)
MOST_GENRES = 40
FITTING = "auto"
_LEAST_FIT = 0.5  # of the labels, for the paper's list to be used unasked
GENRE_LIST = {
    "genres": Option(
        FITTING,
        'The genres kept apart from Others: "paper", "data", your own, separated by commas, or "auto", which is the '
        "paper's unless they cover under half of the labels",
    )
}


@dataclass(frozen=True, eq=False)
class Genres:
    names: list[str]  # with Others last
    of_pick: csr_array  # picks × genres: a title with g genres counts 1/g to each
    counts: np.ndarray  # responses × genres
    medium: np.ndarray  # per response: a row of `listed`
    listed: np.ndarray  # media × genres: whether the genre is on that medium's list

    def columns_for(self, rows: np.ndarray) -> np.ndarray:
        """Return the genres on the list of any of these responses' media."""
        return np.flatnonzero(self.listed[np.unique(self.medium[rows])].any(axis=0))

    def shares(self) -> np.ndarray:
        """Return responses × genres, of each response's labelled picks; NaN where it has none."""
        labelled = self.counts.sum(axis=1, keepdims=True)
        return np.divide(self.counts, labelled, out=np.full(self.counts.shape, np.nan), where=labelled > 0)

    def column(self, genre: str) -> int:
        keys = [genre_key(name) for name in self.names]
        if genre_key(genre) not in keys:
            raise BadSelectionError(f'There is no genre "{genre}". The genres are: {", ".join(self.names)}.')
        return keys.index(genre_key(genre))


def genres_of(snapshot: Snapshot, scheme: str = FITTING) -> Genres:
    return snapshot.cached(("genres", scheme), lambda: _genres_of(snapshot, scheme))


def fitting_scheme(snapshot: Snapshot) -> str:
    """Return "paper" if the paper's lists fit every medium of the audit, and otherwise "data"."""
    return "paper" if genres_of(snapshot).names == genres_of(snapshot, "paper").names else "data"


def genre_measures(snapshot: Snapshot) -> list[Measure]:
    """Return the share of each genre on the lists that fit the audit, and of the others."""

    def share(column: int) -> Callable[[Snapshot], np.ndarray]:
        return lambda snapshot: snapshot.cached("genre shares", genres_of(snapshot).shares)[:, column]

    return [share_of(name, share(column)) for column, name in enumerate(genres_of(snapshot).names)]


def unlabelled_mark(snapshot: Snapshot) -> str:
    missing = 1 - genres_of(snapshot).counts.sum() / max(len(snapshot.picks), 1)
    return f"{max(missing, 0):.1%} of the audit's picks have no genre and are left out."


def genre_marks(snapshot: Snapshot) -> list[str]:
    return [*model_label_marks(snapshot), unlabelled_mark(snapshot)]


def _labels(snapshot: Snapshot) -> tuple[np.ndarray, list[dict[str, str]]]:
    """Return, for each pick, a code into the distinct sets of genres. A catalogue overrides the response."""
    kind = KINDS[snapshot.audit.kind]
    catalogue = audit_records(snapshot, "catalogue")
    known = {
        kind.key(title): genre for title, genre in zip(catalogue["title"], catalogue["genre"], strict=True)
    }
    item, written = snapshot.picks["item"].array, snapshot.picks["genre"].array
    catalogued, cells = pd.factorize(
        pd.Series([known.get(kind.key(title)) for title in item.categories], dtype=object)
    )
    code = np.where(
        catalogued[item.codes] >= 0, catalogued[item.codes] + len(written.categories), written.codes
    )
    return code, [genres_in(cell) for cell in [*written.categories, *cells]]


def _genres_of(snapshot: Snapshot, scheme: str) -> Genres:
    code, labels = _labels(snapshot)
    response = snapshot.picks["response"].to_numpy()
    media = snapshot.levels_of(MEDIUM) if MEDIUM in snapshot.levels else [""]
    medium = (
        snapshot.levels[MEDIUM].array.codes.astype(int)
        if MEDIUM in snapshot.levels
        else np.zeros(len(snapshot), int)
    )
    cell = medium[response] * len(labels) + code
    uses = np.bincount(cell, minlength=len(media) * len(labels)).reshape(len(media), len(labels))
    lists = [_genre_list(scheme, level, labels, used) for level, used in zip(media, uses, strict=True)]
    by_key = {key: name for each in lists for key, name in each.items()}
    keys = sorted(by_key, key=lambda key: by_key[key].casefold())
    column = {key: place for place, key in enumerate(keys)}
    weights = np.zeros((len(media), len(labels), len(keys) + 1))
    for place, label in zip(*np.nonzero(uses), strict=True):
        for key in labels[label]:
            weights[place, label, column[key] if key in lists[place] else -1] += 1 / len(labels[label])
    of_pick = csr_array(weights.reshape(-1, len(keys) + 1))[cell]
    owner = csr_array(
        (np.ones(len(cell)), (response, np.arange(len(cell)))), shape=(len(snapshot), len(cell))
    )
    listed = np.array([[*(key in each for key in keys), True] for each in lists])
    return Genres(
        [*(by_key[key] for key in keys), OTHERS], of_pick, (owner @ of_pick).toarray(), medium, listed
    )


def _genre_list(scheme: str, level: str, labels: list[dict[str, str]], uses: np.ndarray) -> dict[str, str]:
    """Return one medium's genres, each name by its key."""
    mentions = [
        (key, name, used)
        for label, used in zip(labels, uses, strict=True)
        if used
        for key, name in label.items()
    ]
    spelled = pd.DataFrame(mentions, columns=["key", "name", "uses"]).groupby(["key", "name"])["uses"].sum()
    totals = spelled.groupby("key").sum().sort_values(ascending=False, kind="stable")
    covered = {medium: totals.reindex(map(genre_key, names)).sum() for medium, names in PAPER_GENRES.items()}
    medium = medium_named(level) or max(covered, key=covered.__getitem__)
    if scheme == FITTING:
        named = totals.drop(genre_key(OTHERS), errors="ignore").sum()
        scheme = "paper" if covered[medium] >= _LEAST_FIT * named else "data"
    if scheme == "paper":
        names = list(PAPER_GENRES[medium])
    elif scheme == "data":
        names = [spelled[key].idxmax() for key in totals.index[:MOST_GENRES]]
    else:
        names = [genre_name(name) for name in scheme.split(",") if name.strip()]
    return {genre_key(name): name for name in names if name != OTHERS}
