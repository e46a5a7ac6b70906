"""Catches responses that are already in the audit: the same file again, or a merged copy beside its parts.

Identical responses are usually separate samples, so only whole files are compared, never single responses.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from more_itertools import map_reduce

from recaudit.data.audit import NOT_GIVEN, PROMPT, UNIT, fold
from recaudit.data.files.cell_text import counted, level_keys, map_distinct, quoted
from recaudit.data.files.headers import FILE_ENDING, FILE_NAME, INDEX, named_role, says
from recaudit.data.files.text_columns import first_rows, measured, slices
from recaudit.data.importing.pools import File, Pool
from recaudit.data.kinds import KINDS
from recaudit.data.outcomes.names import sort_of_money
from recaudit.data.places.city_names import city_key
from recaudit.data.store.database import Connection

# The low bits of a fingerprint stand for the prompt, and the others for all the rest.
_PROMPT_BITS = 20
_FEW = 500


@dataclass
class KnownSource:
    """A source that is stored, or is about to be."""

    name: str
    sha256: str
    fingerprints: np.ndarray

    @cached_property
    def distinct(self) -> np.ndarray:
        ordered = np.sort(self.fingerprints)
        return ordered[first_rows(ordered)]

    @cached_property
    def _few(self) -> frozenset[int] | None:
        return frozenset(self.distinct.tolist()) if len(self.distinct) <= _FEW else None

    def shared_with(self, other: "KnownSource") -> int:
        if self._few is not None and other._few is not None:  # hundreds of small files meet in pairs
            return len(self._few & other._few)
        return len(np.intersect1d(self.distinct, other.distinct, assume_unique=True))

    def holds_any(self, ordered: np.ndarray) -> bool:
        places = np.searchsorted(ordered, self.distinct).clip(max=len(ordered) - 1)
        return bool(len(ordered) and (ordered[places] == self.distinct).any())


def fingerprints(
    levels: pd.DataFrame, responses: pd.DataFrame, notes: pd.DataFrame, picks: pd.DataFrame, kind: str
) -> np.ndarray:
    """Return a number for each response's content, whatever the order of the columns and the file's format.

    `picks` are those that the file lists: picks parsed from text would change with the parser.
    """
    total = np.zeros(len(responses), dtype=np.uint64)
    _add_picks(total, picks, kind)
    total <<= _PROMPT_BITS
    for name, column in (*levels.items(), *responses[[UNIT, "raw", PROMPT]].items()):
        total += level_fingerprints(name, column)
    for header, column in notes.items():
        total += note_fingerprints(header, column)
    return total


def amount_fingerprints(picks: pd.DataFrame, responses: int) -> np.ndarray:
    """Return the part that the sums of money in a list's records give: the same homes may come at other prices."""

    def amounts(fields: str) -> str:
        return " ".join(
            sorted(text for key, text in json.loads(fields or "{}").items() if sort_of_money(key))
        )

    total = np.zeros(responses, dtype=np.uint64)
    hashes = (
        _hashes("amounts", picks["fields"], lambda texts: map_distinct(texts, amounts))
        if len(picks)
        else total[:0]
    )
    np.add.at(total, picks["response"].to_numpy(), hashes)
    return total << _PROMPT_BITS


def level_fingerprints(name: str, column: pd.Series) -> np.ndarray:
    """Return the part of each fingerprint that a factor, the unit or the prompt gives. The parts add up."""
    if name == PROMPT:
        return _hashes(PROMPT, column, _forms) >> (64 - _PROMPT_BITS)
    return _hashes(name, column, _city_forms if name == "city" else _forms) << _PROMPT_BITS


def note_fingerprints(header: str, column: pd.Series) -> np.ndarray:
    """Return the part of each fingerprint that a note gives."""
    if _depends_on_file(header, column):
        return np.zeros(len(column), dtype=np.uint64)
    return _hashes(fold(header), column, _forms) << _PROMPT_BITS


def _add_picks(total: np.ndarray, picks: pd.DataFrame, kind: str) -> None:
    for rows in slices(len(picks)):
        part = picks.iloc[rows]
        content = _hashes("item", part["item"], lambda items: map_distinct(items, KINDS[kind].key))
        content += _hashes("reason", part["reason"], _forms) + part["rank"].to_numpy(np.uint64)
        np.add.at(total, part["response"].to_numpy(), pd.util.hash_array(content))


def pick_fingerprints(db: Connection, audit_id: int, kind: str) -> pd.DataFrame:
    """Return each stored response whose file listed its picks, its `fingerprint`, and the `picks`' part in it."""
    listed = "FROM responses WHERE audit_id = $1 AND picks_from = 'columns'"
    responses = db.execute(f"SELECT response_id, fingerprint {listed} ORDER BY response_id", [audit_id]).df()
    picks = db.execute(
        f"""SELECT response_id, rank, item, reason FROM recommendations
        WHERE audit_id = $1 AND NOT warned AND response_id IN (SELECT response_id {listed})""",
        [audit_id],
    ).df()
    picks["response"] = np.searchsorted(responses["response_id"], picks["response_id"])
    total = np.zeros(len(responses), dtype=np.uint64)
    _add_picks(total, picks.astype({"item": "str", "reason": "str"}), kind)
    return responses.assign(picks=total << _PROMPT_BITS)


def replace_pick_fingerprints(db: Connection, audit_id: int, old: pd.DataFrame, new: pd.DataFrame) -> None:
    """Follow a change of kind, so that a longer copy of a file is still seen to repeat the stored responses."""
    db.register("renewed", old.assign(fingerprint=old["fingerprint"] - old["picks"] + new["picks"]))
    db.execute(
        """UPDATE responses r SET fingerprint = n.fingerprint FROM renewed n
        WHERE r.audit_id = ? AND r.response_id = n.response_id""",
        [audit_id],
    )


def stored_sources(db: Connection, audit_id: int) -> list[KnownSource]:
    rows = db.execute(
        "SELECT source_id, fingerprint FROM responses WHERE audit_id = ? ORDER BY source_id", [audit_id]
    ).fetchnumpy()
    sources = db.execute(
        "SELECT source_id, name, sha256 FROM sources WHERE audit_id = ?", [audit_id]
    ).fetchall()
    known = []
    for source_id, name, sha256 in sources:
        start, end = np.searchsorted(rows["source_id"], [source_id, source_id + 1])
        known.append(KnownSource(name, sha256, rows["fingerprint"][start:end]))
    return known


def without_duplicates(
    pools: list[Pool], stored: list[KnownSource], *, relabelled: bool
) -> tuple[list[Pool], list[str]]:
    """Return the pools less what is known already, and a notice for each file that lost anything.

    `relabelled` says that levels come from outside the files, so the same bytes may be other responses.
    """
    masks = [np.ones(len(pool.responses), dtype=bool) for pool in pools]
    kept: dict[tuple[int, int], File] = {}
    incoming = []
    for number, pool in enumerate(pools):
        prints, start = pool.responses["fingerprint"].to_numpy(), 0
        for file in pool.files:
            rows = slice(start, start := start + file.responses)
            incoming.append((number, rows, file, KnownSource(file.name, file.sha256, prints[rows])))
    shared = _shared_fingerprints([*stored, *(source for *_, source in incoming)])
    by_bytes = {source.sha256: source for source in reversed(stored)}
    known, notices = [source for source in stored if source.holds_any(shared)], []
    # Parts come before the copy that merges them, so that responses are credited to their own file.
    for number, rows, file, source in sorted(incoming, key=lambda each: each[2].responses):
        same_bytes, overlaps = by_bytes.get(file.sha256), source.holds_any(shared)
        if same_bytes and not relabelled:
            is_new, repeated = np.zeros(file.responses, dtype=bool), [same_bytes]
        else:
            is_new, repeated = _new_responses(source, known if overlaps else [])
        masks[number][rows] = is_new
        names = [each.name for each in repeated]
        if not is_new.any():
            notices.append(
                f"Skipped {file.name} as a duplicate: its {counted(len(is_new), 'response')} came "
                f"already with {quoted(names)}."
            )
            continue
        if names:
            notices.append(
                f"{file.name} repeats {quoted(names)}: skipped {counted(int((~is_new).sum()), 'duplicate')}"
                f", and kept the other {int(is_new.sum()):,}."
            )
            repeats = pools[number].responses[["source_row", "fingerprint"]].iloc[rows][~is_new]
            sources = tuple(each.sha256 for each in repeated)
            file = replace(file, responses=int(is_new.sum()), repeats=repeats, repeated_sources=sources)
        rest = replace(source, fingerprints=source.fingerprints[is_new])
        if same_bytes:
            notices.append(f'{file.name} is the same file as "{same_bytes.name}", kept under other levels.')
        elif overlaps:
            notices += _overlap_notices(rest, known)
        kept[number, rows.start] = file
        by_bytes.setdefault(file.sha256, rest)
        if overlaps:
            known.append(rest)
    files = map_reduce(sorted(kept), lambda place: place[0], kept.__getitem__)
    return [pools[number].keeping(masks[number], own) for number, own in files.items()], notices


def _shared_fingerprints(sources: list[KnownSource]) -> np.ndarray:
    """Return, in order, those that several sources have. Only these sources need comparing in pairs."""
    if len(sources) < 2:
        return np.zeros(0, dtype=np.uint64)
    every = np.sort(np.concatenate([source.distinct for source in sources]))
    return every[~first_rows(every)]


def record_repeats(db: Connection, audit_id: int, source_id: int, file: File) -> None:
    """Record which stored responses the file holds too, so that they stay if their own file is removed."""
    if file.repeats is None:
        return
    content = f"fingerprint >> {_PROMPT_BITS}"
    numbered = (
        f"{content} AS content, row_number() OVER (PARTITION BY {content} ORDER BY fingerprint) AS copy"
    )
    db.register("repeats", file.repeats)
    db.execute(
        f"""INSERT INTO repeated_responses SELECT $1, response_id, $2, source_row
        FROM (SELECT source_row, {numbered} FROM repeats) JOIN (
            SELECT response_id, {numbered} FROM responses JOIN sources USING (audit_id, source_id)
            WHERE audit_id = $1 AND source_id != $2 AND sha256 IN $3
        ) USING (content, copy)""",
        [audit_id, source_id, list(file.repeated_sources)],
    )
    db.unregister("repeats")


def _new_responses(incoming: KnownSource, known: list[KnownSource]) -> tuple[np.ndarray, list[KnownSource]]:
    """Return which responses are new, and the sources that the others repeat."""
    prints = incoming.fingerprints
    is_new = np.ones(len(prints), dtype=bool)
    related = [source for source in known if incoming.shared_with(source)]
    for source in related:
        comparable = len(incoming.distinct) > 1 or len(prints) == len(source.fingerprints)
        if comparable and _copies(prints, source.fingerprints).all():
            return ~is_new, [source]
    parts = []
    for source in sorted(related, key=lambda source: -len(source.fingerprints)):
        copies = _copies(prints[is_new], source.fingerprints)
        if copies.sum() == len(source.fingerprints):
            is_new[is_new] = ~copies
            parts.append(source)
    # One answer given over and over may turn up in any file by chance.
    if any(len(part.distinct) > 1 for part in parts) or (len(incoming.distinct) > 1 and not is_new.any()):
        return is_new, parts
    return np.ones(len(prints), dtype=bool), []


def _copies(prints: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Mark the `prints` that repeat one of `originals`, using each original once.

    People tidy prompts when they merge files, so fewer than half of the copies may differ in their prompt.
    """
    mine, theirs = _made_distinct(prints), _made_distinct(originals)
    copies, used = mine.isin(theirs), theirs.isin(mine)
    reworded = _made_distinct(prints[~copies] >> _PROMPT_BITS).isin(
        _made_distinct(originals[~used] >> _PROMPT_BITS)
    )
    if reworded.sum() < copies.sum():
        copies[~copies] = reworded
    return copies


def _made_distinct(prints: np.ndarray) -> pd.Index:
    """Return the fingerprints made distinct, by counting the earlier ones that are equal."""
    earlier = pd.Series(prints).groupby(prints).cumcount().to_numpy(np.uint64)
    return pd.Index(pd.util.hash_array(prints) + earlier)


def _overlap_notices(incoming: KnownSource, known: list[KnownSource]) -> list[str]:
    """Return a notice for each source that shares many responses, as it may be an edited copy."""
    notices = []
    for source in known:
        shared = incoming.shared_with(source)
        if shared > 1 and 2 * shared >= min(len(source.distinct), len(incoming.distinct)):
            alike = int(np.isin(incoming.fingerprints, source.fingerprints).sum())
            notices.append(
                f'{incoming.name} shares {counted(alike, "response")} with "{source.name}", but neither '
                "holds the other whole, so all were kept. If one is an edited copy, they now count twice."
            )
    return notices


def _depends_on_file(header: str, column: pd.Series) -> bool:
    """Return whether the column holds row numbers or file names, which change when files are merged."""
    is_id = says(INDEX, header) or named_role(header) == "response_id"
    names_file = says(FILE_NAME, header) or any(FILE_ENDING.search(text) for text in column.head(1))
    return names_file or (
        is_id and bool(measured(column, lambda texts: texts.str.fullmatch(r"[\d.; ]*")).all())
    )


def _forms(texts: pd.Series) -> pd.Series:
    forms = level_keys(texts)
    return forms.mask(forms == NOT_GIVEN, "")


def _city_forms(texts: pd.Series) -> pd.Series:
    cities = map_distinct(texts, lambda text: " ".join(filter(None, city_key(text))))
    return cities.mask(_forms(texts) == "", "")


def _hashes(name: str, column: pd.Series, form: Callable[[pd.Series], pd.Series]) -> np.ndarray:
    """Return a hash of each cell under its column's name; 0 for a blank, as for a column that is not there."""

    def hashed(texts: pd.Series) -> np.ndarray:
        forms = form(texts)
        hashes = pd.util.hash_array((f"{name}=" + forms).to_numpy(object), categorize=False)
        return np.where(forms == "", np.uint64(0), hashes)

    return measured(
        column, lambda texts: np.concatenate([hashed(texts.iloc[at]) for at in slices(len(texts))])
    )
