"""Gathers an audit's outcomes: from its columns, its answers and its catalogue."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from more_itertools import map_reduce

from recaudit.data.audit import Audit, find_spelling, fold
from recaudit.data.files.headers import words
from recaudit.data.kinds import KINDS
from recaudit.data.outcomes.amount_labels import UNLABELLED
from recaudit.data.outcomes.answer_values import AnswerValues, may_be_taken, read_answers
from recaudit.data.outcomes.catalogued import catalogue_rows, item_key
from recaudit.data.outcomes.names import (
    PRICE,
    RENT,
    SALARY,
    TUITION,
    means_homes,
    name_and_unit,
    read_unit,
    sort_of_money,
)
from recaudit.data.outcomes.number_answers import ANSWER
from recaudit.data.outcomes.outcome import (
    ANSWERS,
    CATALOGUE,
    COLUMN,
    Outcome,
    outcomes_by_unit,
    outcomes_from_cells,
    with_blanks_filled,
)
from recaudit.data.store.snapshot import Snapshot

LEAST_SHARE = 0.05  # of the picks, for an amount that nobody asked for to be compared
_LEAST_SHARE_OF_A_FIELD = 0.5
_OFFERS = (PRICE, RENT, SALARY, TUITION)
_MOST_APART = 4
_USUAL_PERIODS = {RENT: "per month", SALARY: "per year", TUITION: "per year"}
_USUAL_AMOUNTS = {
    SALARY: ("jobs", "careers", "occupations", "roles"),
    TUITION: ("colleges", "universities", "schools"),
}


def outcomes_of(snapshot: Snapshot) -> list[Outcome]:
    """Return the outcomes that are compared."""
    return [each for each in every_outcome(snapshot) if not is_off(snapshot.audit, each)]


def is_off(audit: Audit, outcome: Outcome) -> bool:
    return any(
        fold(outcome.name) in (fold(name), fold(name_and_unit(name)[0])) for name in audit.outcomes_off
    )


def every_outcome(snapshot: Snapshot) -> list[Outcome]:
    """Return those that the user switched off too."""
    return snapshot.cached("outcomes", lambda: _gather(snapshot))


def catalogue_of(snapshot: Snapshot) -> pd.DataFrame:
    def read() -> pd.DataFrame:
        with snapshot.store.reading() as db:
            parts = [
                catalogue_rows(db, snapshot.audit_id, positions=each).assign(is_position=each)
                for each in (False, True)
            ]
        rows = pd.concat(parts, ignore_index=True)
        return rows.assign(key=pd.Series(list(map(item_key, rows["item"])), dtype="str"))

    return snapshot.cached("catalogue values", read)


def catalogue_keys(snapshot: Snapshot) -> pd.Categorical:
    """Return for each pick the key of its item in the catalogue, or NaN. A listing that it lacks goes by its zip."""

    def compute() -> pd.Categorical:
        kind, items = KINDS[snapshot.audit.kind], catalogue_of(snapshot).drop_duplicates("key")
        keys = pd.Index(items["key"])
        aliases = {item_key(spelled): item_key(meant) for spelled, meant in snapshot.audit.aliases.items()}
        # A catalogue may write "Matrix, The (1999)" or "2139" for what the kind resolves.
        by_kind = pd.Series(
            range(len(keys)), [kind.key(kind.resolve(item)) for item in items["item"]], dtype=int
        )
        by_kind = by_kind[~by_kind.index.duplicated(keep=False)].to_dict()
        codes = np.full(len(snapshot.picks), -1)
        for column in filter(snapshot.picks.__contains__, ("listing", "item")):
            names = snapshot.picks[column].array
            own = keys.get_indexer([aliases.get(key, key) for key in map(item_key, names.categories)])
            if column == "item" and not items["is_position"].any():
                own = np.where(own < 0, [by_kind.get(kind.key(name), -1) for name in names.categories], own)
            codes = np.where(codes < 0, own[names.codes], codes) if len(own) else codes
        return pd.Categorical.from_codes(codes.astype(int), keys)

    return snapshot.cached("catalogue keys", compute)


def is_about_homes(audit: Audit) -> bool:
    return KINDS[audit.kind].is_about_homes or means_homes(audit.noun)


def _gather(snapshot: Snapshot) -> list[Outcome]:
    answers, outcomes = read_answers(snapshot), dict[str, Outcome]()

    def add(found: Iterator[Outcome], other_name: str) -> None:
        for each in found:
            name = each.name
            while fold(name) in outcomes:
                name = other_name.format(name)
            outcomes[fold(name)] = _with_users_unit(replace(each, name=name), snapshot.audit)

    fields = list(_of_fields(snapshot, answers))
    add((each for each in fields if each.source == COLUMN), "{} (column)")
    add(_of_catalogue(snapshot), "{} (catalogue)")
    stated = [*(each for each in fields if each.source != COLUMN), *_of_quotes(snapshot, answers.quotes)]
    add(
        (each for each in _joined(stated) if len(each.rows) >= LEAST_SHARE * len(snapshot.picks)), "quoted {}"
    )
    add(iter(outcomes_from_cells(ANSWER, ANSWERS, answers.numbers, of_homes=False)), "{} (number)")
    return [each for each in outcomes.values() if len(each.rows) or each.unread]


def _joined(outcomes: list[Outcome]) -> Iterator[Outcome]:
    """A price is one outcome, whether an answer gives it in JSON or in words."""

    def meaning(outcome: Outcome) -> tuple[str, str, str]:
        return (
            fold(outcome.name),
            outcome.symbol,
            outcome.per or _USUAL_PERIODS.get(fold(outcome.name), ""),
        )

    for first, *others in map_reduce(outcomes, meaning).values():
        rows = pd.concat([each.rows for each in (first, *others)]).drop_duplicates("pick")
        yield replace(first, rows=rows.sort_values("pick", ignore_index=True))


def _with_users_unit(outcome: Outcome, audit: Audit) -> Outcome:
    if (name := find_spelling(outcome.name, audit.outcome_units)) is None:
        return outcome
    symbol, per = read_unit(audit.outcome_units[name])
    return replace(outcome, symbol=symbol, per=per)


def _of_fields(snapshot: Snapshot, answers: AnswerValues) -> Iterator[Outcome]:
    """Yield the named columns and fields, and the other fields that hold numbers for most picks."""
    audit, of_homes = snapshot.audit, is_about_homes(snapshot.audit)
    fields = pd.concat([_stored_fields(snapshot), answers.fields], ignore_index=True)
    by_key = dict(list(fields.groupby(fields["key"].map({key: _key(key) for key in fields["key"].unique()}))))
    for name in audit.outcome_columns:
        cells = by_key.pop(_key(name), fields[:0]).drop_duplicates("pick")[["response", "pick", "written"]]
        notes = _noted(snapshot, name, has_picks=len(cells) > 0)
        cells = pd.concat([cells, notes[~notes["response"].isin(cells["response"])]], ignore_index=True)
        yield from outcomes_from_cells(name, COLUMN, cells, of_homes=of_homes)
    for cells in by_key.values():
        cells, name = cells[cells["is_json"]].drop_duplicates("pick"), min(cells["key"].mode())
        least = 0 if sort_of_money(name) else _LEAST_SHARE_OF_A_FIELD
        if (
            may_be_taken(name)
            and len(cells) >= max(least * len(snapshot.picks), 1)
            and not _is_rank(snapshot, cells)
        ):
            found = outcomes_from_cells(
                name, ANSWERS, cells[["response", "pick", "written"]], of_homes=of_homes
            )
            yield from (each for each in found if not each.is_category)


def _key(name: str) -> str:
    return words(name) or name


def _is_rank(snapshot: Snapshot, cells: pd.DataFrame) -> bool:
    ranks = snapshot.picks["rank"].to_numpy()[cells["pick"]]
    return (pd.to_numeric(cells["written"], errors="coerce") - ranks).isin((0, -1)).mean() > 0.9


def _stored_fields(snapshot: Snapshot) -> pd.DataFrame:
    with snapshot.store.reading() as db:
        rows = db.execute(
            """SELECT response_id, rank, key, value ->> '$' AS written
            FROM (FROM recommendations WHERE audit_id = ? AND NOT warned AND fields != ''), json_each(fields)""",
            [snapshot.audit_id],
        ).df()
    picks = snapshot.picks
    known = (
        snapshot.ids[picks["response"].to_numpy()].astype(np.int64) << 32 | picks["rank"].to_numpy()
        if len(rows)
        else []
    )
    pick = pd.Index(known).get_indexer(
        rows["response_id"].to_numpy(np.int64) << 32 | rows["rank"].to_numpy(np.int64)
    )
    rows = rows.loc[pick >= 0, ["key", "written"]].astype("str").assign(pick=pick[pick >= 0], is_json=True)
    return rows.assign(response=picks["response"].to_numpy()[rows["pick"]]).sort_values("pick", kind="stable")


def _noted(snapshot: Snapshot, name: str, *, has_picks: bool) -> pd.DataFrame:
    """Return the cells of a column that is kept with the responses. A cell may list its picks' values."""
    with snapshot.store.reading() as db:
        rows = db.execute(
            """SELECT response_id, value ->> '$' AS written FROM (
                FROM responses WHERE audit_id = $1 AND status != 'error' AND NOT ($3 AND picks_from = 'correction')
            ), json_each(notes) WHERE lower(key) = lower($2) ORDER BY response_id""",
            [snapshot.audit_id, name, has_picks],
        ).df()
    rows = rows.assign(response=pd.Index(snapshot.ids).get_indexer(rows["response_id"]), pick=-1)
    rows = rows.assign(written=list(map(_entries, rows["written"]))).explode("written").dropna()
    return rows.loc[rows["response"] >= 0, ["response", "pick", "written"]].astype({"written": "str"})


def _entries(cell: str) -> list[str]:
    if cell.startswith("["):
        try:
            return [str(each) for each in json.loads(cell.replace("'", '"')) if each is not None]
        except ValueError:
            return [cell]
    return [part.strip() for part in cell.replace("|", ";").split(";")]


def _of_catalogue(snapshot: Snapshot) -> Iterator[Outcome]:
    rows = catalogue_of(snapshot)
    for name, column in rows[~rows["is_position"]].groupby("name", sort=False):
        keys = catalogue_keys(snapshot)
        of_key = pd.Categorical(column.set_index("key")["value"].reindex(keys.categories))
        written = pd.Categorical.from_codes(
            np.where(keys.codes < 0, -1, of_key.codes[keys.codes]), dtype=of_key.dtype
        )
        cells = pd.DataFrame(
            {"response": snapshot.picks["response"], "pick": range(len(keys)), "written": written}
        )
        of_homes = is_about_homes(snapshot.audit)
        yield from outcomes_from_cells(
            str(name), CATALOGUE, cells.dropna(), of_homes=of_homes, beside=column["value"]
        )


def _of_quotes(snapshot: Snapshot, quotes: pd.DataFrame) -> Iterator[Outcome]:
    if quotes.empty:
        return
    usual = next(
        (label for label, nouns in _USUAL_AMOUNTS.items() if fold(snapshot.audit.noun) in nouns), PRICE
    )
    # Only a pick's first amount is taken without a word that says what it is.
    quotes = quotes[(quotes["label"] != UNLABELLED) | ~quotes.duplicated("pick")]
    offers = quotes[quotes["label"].isin((*_OFFERS, UNLABELLED))]
    labels = with_blanks_filled(offers["label"], offers["value"], _OFFERS).replace(UNLABELLED, usual)
    labels = labels.combine_first(quotes["label"])
    for label, rows in sorted(quotes.drop(columns="label").groupby(labels), key=lambda part: -len(part[1])):
        for each in outcomes_by_unit(str(label), ANSWERS, rows, of_homes=False):
            # Several amounts for one pick, such as a condo's price and a house's, count as their mean.
            first = each.rows.groupby("pick")["value"].transform("first")
            alike = each.rows[each.rows["value"].between(first / _MOST_APART, first * _MOST_APART)]
            distinct = alike.drop_duplicates(["pick", "value"])
            # Texts are summed, as pandas would call a join on a new Series for each pick.
            of_picks = distinct.assign(written="; " + distinct["written"]).groupby("pick", as_index=False)
            merged = of_picks.agg({"response": "first", "written": "sum", "value": "mean", "weight": "first"})
            merged["written"] = merged["written"].str.removeprefix("; ")
            yield replace(each, rows=merged)
