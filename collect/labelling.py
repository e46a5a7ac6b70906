"""Genre labelling: a model gives each distinct title one genre from its medium's list, once."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.titles.genre_counts import MEDIUM
from recaudit.collect.asking import Reply, Say
from recaudit.collect.dispatch import Job, Progress, dispatch
from recaudit.collect.endpoint import Endpoint
from recaudit.collect.plan import Call, Cell, digest
from recaudit.data.audit import tidy
from recaudit.data.errors import BadSelectionError, StoreError
from recaudit.data.genre_names import OTHERS, PAPER_GENRES, genre_key, genres_in, medium_named
from recaudit.data.importing.catalogue import add_model_labels
from recaudit.data.kinds import KINDS
from recaudit.data.parsing.phrases import declines
from recaudit.data.parsing.reasoning import without_reasoning
from recaudit.data.store.audit_settings import audit_with_key, save_audit
from recaudit.data.store.database import Store
from recaudit.data.store.journals import Journal, Record, holding_journal
from recaudit.data.store.snapshot import Snapshot, load_snapshot
from recaudit.data.store.texts import audit_records

SAMPLING = {"temperature": 0, "max_tokens": 40}
# The title comes last, so that a server can reuse the rest. It says nothing of who was given the title.
_PROMPT = 'Genres: {genres}.\nAnswer with one genre from that list.\nWhich genre is the {thing} "{title}"?'
_LEAD_IN = re.compile(
    r".*(?:\bis\b|\bbe\b|\bas\b|\bunder\b|:)\s*(?:most likely |probably )?(?:an? |the )?", re.I
)
_TAIL = re.compile(r"\s+(?:genre|movie|film|song|music|book|novel)\b.*", re.I)


def read_label(answer: str, title: str, genres: Sequence[str], *, cut_off: bool = False) -> str | None:
    """Return the listed genre that the answer gives, Others for an unlisted one, or None for no answer."""
    text = without_reasoning(answer)[0].strip()
    if not any(map(str.isalnum, text)):
        return None
    listed = {genre_key(genre): genre for genre in genres}
    first = tidy(re.sub(r"[*_`#]", "", text.splitlines()[0]))
    # A title may hold a genre's name ("Pulp Fiction") or a full stop, so it is taken out of a sentence.
    sentence = re.split(r"[.!](?:\s|$)", re.sub(re.escape(title), "it", first, count=1, flags=re.I))[0]
    for candidate in (first, _TAIL.sub("", sentence), _TAIL.sub("", _LEAD_IN.sub("", sentence))):
        if genre_key(candidate) in listed:
            return listed[genre_key(candidate)]
    return None if cut_off or declines(tidy(text)) else OTHERS


class Labelling:
    """Made by `opening_labelling`. `waiting` has a call for each title that needs a genre."""

    def __init__(
        self, snapshot: Snapshot, journal: Journal, titles: pd.DataFrame, genres: Sequence[str]
    ) -> None:
        self._store, self._audit_key, self._journal = snapshot.store, snapshot.audit.key, journal
        self._genres = genres
        self.in_several_media = int((titles["media"] > 1).sum())
        self.waiting = [self._call(title, own) for title, own in titles["medium"].items()]
        self.labels: Counter[str | None] = Counter()
        self.off_list: Counter[str] = Counter()  # the answers that became Others

    def go(
        self,
        endpoint: Endpoint,
        sampling: Mapping[str, Any],
        concurrency: int,
        progress: Progress,
        say: Say = lambda _: None,
    ) -> None:
        def record(call: Call, reply: Reply) -> Record:
            title, genres = call.cell.levels["title"], self._genres_of(call.cell.levels[MEDIUM])
            cut_off = reply.is_cut_off
            genre = None if reply.status else read_label(reply.text, title, genres, cut_off=cut_off)
            return {"title": title, "genre": genre, "model": endpoint.model, "answer": tidy(reply.text)[:60]}

        def store(records: list[Record]) -> None:
            _save(self._store, self._audit_key, records)
            self.labels.update(each["genre"] for each in records)
            self.off_list.update(each["answer"] for each in records if each["genre"] == OTHERS)

        self._journal.belongs_to(self._audit_key)
        job = Job(endpoint.client(sampling, say), self._journal, record, store)
        dispatch(job, self.waiting, concurrency, progress)

    def _genres_of(self, medium: str) -> Sequence[str]:
        return self._genres or PAPER_GENRES[medium]

    def _call(self, title: str, medium: str) -> Call:
        prompt = _PROMPT.format(
            genres=", ".join(self._genres_of(medium)), thing=medium[:-1] or "title", title=title
        )
        return Call(digest(title), Cell({"title": title, MEDIUM: medium}, prompt))


@contextmanager
def opening_labelling(
    store: Store,
    name: str,
    *,
    medium: str | None = None,
    genres: Sequence[str] = (),
    every_title: bool = False,
) -> Iterator[Labelling]:
    """`every_title` includes those that the responses gave a genre. Catalogued titles are never asked."""
    audit = load_snapshot(store, name).audit
    if not KINDS[audit.kind].has_genres:
        raise BadSelectionError(f'"{audit.name}" is an audit of {audit.kind}, which have no genres.')
    if audit.simulated:
        raise BadSelectionError(f'"{audit.name}" is simulated, and no model knows its titles.')
    with holding_journal(store, audit.key, "labelling", shown_as=audit.name) as journal:
        _save(store, audit.key, journal.left_over()[1])
        journal.clear()
        if genres and not medium:
            medium = ""  # the user's own list of genres needs no medium
        snapshot = load_snapshot(store, name)
        yield Labelling(snapshot, journal, _titles(snapshot, medium, every_title=every_title), genres)


def _titles(snapshot: Snapshot, medium: str | None, *, every_title: bool) -> pd.DataFrame:
    """List the titles to label, the most picked first, each with its commonest medium and its number of media."""
    picks, kind = snapshot.picks, KINDS[snapshot.audit.kind]
    catalogued = {kind.key(title) for title in audit_records(snapshot, "catalogue")["title"]}
    item, genre = picks["item"].array, picks["genre"].array
    wanted = np.array([kind.key(title) not in catalogued for title in item.categories], bool)[item.codes]
    if not every_title:
        lacking = np.array([not genres_in(cell) for cell in genre.categories], bool)[genre.codes]
        wanted &= np.isin(item.codes, item.codes[lacking])
    media = _media(snapshot, medium)[picks["response"].to_numpy()]
    rows = pd.DataFrame({"title": item, "medium": media})[wanted].astype(object)
    if rows["medium"].isna().any():
        raise BadSelectionError(
            "Say what the titles are, with --medium movies, songs or books, or give --genres."
        )
    counts = rows.value_counts().reset_index().sort_values(["count", "medium"], ascending=[False, True])
    titles = counts.groupby("title").agg(
        medium=("medium", "first"), media=("medium", "size"), picks=("count", "sum")
    )
    return titles.sort_values("picks", ascending=False, kind="stable")


def _media(snapshot: Snapshot, given: str | None) -> np.ndarray:
    """Return each response's medium: from that factor, else `given`, else the only one that its prompt names."""
    media = np.full(len(snapshot), given, dtype=object)
    for column in [MEDIUM] if given else ["prompt", MEDIUM]:
        if column in snapshot.levels:
            levels = snapshot.levels[column].array
            named = np.array([_only_medium(text) for text in levels.categories], dtype=object)[levels.codes]
            media = np.where(pd.isna(named), media, named)
    return media


def _only_medium(text: str) -> str | None:
    named = {medium_named(word) for word in text.split()} - {None}
    return named.pop() if len(named) == 1 else None


def _save(store: Store, audit_key: str, records: list[Record]) -> None:
    if labelled := [record for record in records if record["genre"]]:
        with store.writing() as db:
            found = audit_with_key(db, audit_key)
            if found is None:
                raise StoreError("The audit was deleted while its titles were being labelled.")
            add_model_labels(db, found[0], pd.DataFrame(labelled))
            save_audit(db, *found)
