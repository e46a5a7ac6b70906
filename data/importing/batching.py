"""Turns a table of any shape into a batch of responses."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recaudit.data import cures
from recaudit.data.audit import PROMPT, STATUSES, UNIT, fold
from recaudit.data.errors import BadFileError
from recaudit.data.files.cell_text import (
    amended,
    compared_form,
    counted,
    level_key,
    level_text,
    map_distinct,
    quoted,
)
from recaudit.data.files.headers import split_number
from recaudit.data.files.limits import MAX_RESPONSE_BYTES
from recaudit.data.files.text_columns import (
    Coded,
    as_arrow,
    coded,
    constant,
    first_rows,
    from_arrow,
    group_numbers,
    kept_rows,
    measured,
    recoded,
    slices,
    stacked,
    stripped,
)
from recaudit.data.files.text_table import Table
from recaudit.data.importing import cell_picks as picking
from recaudit.data.importing import stated_warnings
from recaudit.data.importing.column_layout import Layout
from recaudit.data.importing.duplicates import amount_fingerprints, fingerprints
from recaudit.data.importing.options import ANSWER_ROLES, ImportOptions
from recaudit.data.importing.pick_fields import fields_of_rows
from recaudit.data.importing.responses_of_picks import group_picks
from recaudit.data.importing.statuses import UNKNOWN, read_status
from recaudit.data.kinds import KINDS, Kind
from recaudit.data.parsing.doubts import Doubt
from recaudit.data.parsing.listings import is_of_listing
from recaudit.data.store.batch import Batch

_ESCAPED = r'["\\\x00-\x1f]'  # what JSON cannot hold as it is
_STATUS_NUMBERS = {status: number for number, status in enumerate(STATUSES)}
_UNSTATED = -1


def build_batch(
    table: Table,
    layout: Layout,
    options: ImportOptions,
    aliases: Mapping[str, str],
    progress: Callable[[float], None],
) -> Batch:
    """Return the table's responses. Rows that cannot be read move to its `bad_rows`."""
    rows_read = len(table.cells) + len(table.bad_rows)
    _reject_unreadable(table, layout)
    if layout.every("condition"):
        layout = _stack_conditions(table, layout, options.condition_factor)
    response, picks = _cell_picks(table, layout, options)
    # What holds for a whole response is read from its first row.
    first = kept_rows(table.cells, first_rows(response))
    lines, first = first.index.to_numpy(np.int64), first.reset_index(drop=True)

    def column(role: str) -> pd.Series:
        header = layout.one(role)
        return first[header] if header else constant("", first.index)

    notes = _notes(table.cells, layout, response, first)
    if warned := layout.every("warnings"):
        notes[stated_warnings.NOTE] = stated_warnings.warning_texts(table.cells, warned, response, len(first))
    responses = pd.DataFrame(
        {
            PROMPT: stripped(column(PROMPT)),
            UNIT: recoded(column(UNIT), level_text),
            "notes": _as_json(notes),
            "raw": column("response"),
            "priorities": recoded(column("priorities"), picking.priorities_json),
            "finish": stripped(column("finish")),
            "picks_from": constant("columns", first.index),
            "doubt": constant("", first.index),
            "source_row": lines,
        },
        copy=False,
    )
    if not layout.one("response"):
        for header in layout.every("item", "list"):  # a refusal in place of a pick is the raw text
            refused = picking.says_refused(first[header])
            _overwrite(responses, "raw", refused, first[header][refused])
    levels = _levels(table, first, layout, options)
    responses["fingerprint"] = fingerprints(levels, responses, notes, picks, options.kind)
    if layout.one("list"):
        responses["fingerprint"] += amount_fingerprints(picks, len(responses))
    stated = _stated_status(table.cells, layout, response, len(first))
    if not layout.every(*ANSWER_ROLES):  # the outcomes are the whole answer
        has_outcome = np.any(
            [picking.holds_item(first[header]) for header in layout.every("outcome")], axis=0
        )
        stated[has_outcome & (stated == _UNSTATED)] = _STATUS_NUMBERS["ok"]
    responses["status_stated"] = stated != _UNSTATED
    responses["priorities_stated"] = bool(layout.one("priorities"))
    responses["city"] = KINDS[options.kind].cities_asked(levels.assign(prompt=responses[PROMPT]))
    picks = _read_texts(responses, stated, picks, layout, options.kind, aliases, progress)
    _add_cities_of_prompts(table, levels, responses.pop("city"))
    if warned:
        picks = stated_warnings.add_warnings(
            responses, picks, notes[stated_warnings.NOTE], KINDS[options.kind]
        )
    _notice_unresolved_items(table, picks, KINDS[options.kind])
    return Batch(table.name, table.sha256, levels, responses, picks, rows_read, len(table.bad_rows))


def _reject_unreadable(table: Table, layout: Layout) -> None:
    for header in layout.every(*ANSWER_ROLES):
        column = table.cells[header]
        long = measured(column, lambda texts: texts.str.len() > MAX_RESPONSE_BYTES // 4)
        long[long] = [len(text.encode()) > MAX_RESPONSE_BYTES for text in column[long]]
        table.reject(long, lambda _: "the response is longer than the limit of 1 MB")
    if len(layout.factors()) > 1:  # with fewer, a blank row may be the neutral identity's empty response
        telling = [
            *layout.factors().values(),
            *layout.every(*ANSWER_ROLES, "warnings", "outcome", PROMPT, UNIT, "status"),
        ]
        says_nothing = np.ones(len(table.cells), dtype=bool)
        for header in telling:
            cells = pd.Series(table.cells[header].array[says_nothing])
            says_nothing[says_nothing] = ~picking.holds_item(cells) & ~picking.says_refused(cells)
        table.reject(says_nothing, lambda _: "it holds neither a response nor the level of any factor")
    if status := layout.one("status"):
        stated = table.cells[status]
        table.reject(
            map_distinct(stated, lambda text: read_status(text, status) == UNKNOWN, bool),
            lambda i: f"the status {quoted([stated.iloc[i]])} is none of {', '.join(STATUSES)}",
        )


def _stack_conditions(table: Table, layout: Layout, factor: str) -> Layout:
    """Give each cell of the columns of responses a row of its own."""
    levels = layout.conditions()
    roles = {header: role for header, role in layout.roles.items() if role not in ("condition", "ignore")}
    shared = table.cells[list(roles)]
    if any(fold(header) == fold(factor) for header in shared):
        raise BadFileError(f'{table.name} already has a column "{factor}". {cures.NAME_CONDITION_FACTOR}')
    stems = {found[0] if (found := split_number(header)) else None for header in levels}
    # "response 1" and "response 2" are repeats of one question, unless the user named a factor for them.
    are_repeats = (
        factor == "condition" and len(stems) == 1 and stems <= {"response", "answer", "run", "trial"}
    )
    named, answer = "repeat column" if are_repeats else factor, next(iter(levels))
    parts = [
        shared.assign(**{named: level, answer: table.cells[header].astype("str").array})
        for header, level in levels.items()
    ]
    table.cells = pd.concat(parts).sort_index(kind="stable")
    return replace(layout, roles=roles | {named: "note" if are_repeats else "factor", answer: "response"})


def _cell_picks(table: Table, layout: Layout, options: ImportOptions) -> tuple[np.ndarray, pd.DataFrame]:
    """Return each row's response, and the picks that have cells of their own."""
    columns, kind = layout.pick_columns(), KINDS[options.kind]
    item = layout.one("item")
    is_numbered = item and split_number(item) and not layout.every("rank")
    if item and len(columns) == 1 and not is_numbered and not options.one_pick_each:
        response, rank = group_picks(table, layout)
        first = kept_rows(table.cells[layout.every("outcome")], first_rows(response))
        outcomes = {
            header: header for header in first if _varies(table.cells[header], first[header], response)
        }
        fields = fields_of_rows(table.cells, item, outcomes, layout.every("listing"), kind)
        return response, picking.column_picks(table.cells, columns[1], fields, response, rank, options.kind)
    response = np.arange(len(table.cells), dtype=np.int32)
    _notice_repeated_ids(table, layout)
    if listed := layout.one("list"):
        return response, picking.listed_picks(
            table.cells[listed], options.kind, _cities(table, layout, options)
        )
    parts = []
    for place, of in columns.items():
        item = of["item"]
        listing = (
            layout.every("listing") if len(columns) == 1 else list(layout.beside(item, "listing").values())
        )
        fields = fields_of_rows(table.cells, item, layout.beside(item, "outcome"), listing, kind)
        parts.append(picking.column_picks(table.cells, of, fields, response, place, options.kind))
    return response, picking.stacked_picks(parts)


def _cities(table: Table, layout: Layout, options: ImportOptions) -> pd.Series | str:
    """Return each row's city, for the kinds that are read with it."""
    rows = table.cells.reset_index(drop=True)
    levels = _levels(replace(table, notices=[]), rows, layout, options)
    prompt = layout.one(PROMPT)
    return KINDS[options.kind].cities_asked(levels.assign(prompt=rows[prompt] if prompt else ""))


def _notes(cells: pd.DataFrame, layout: Layout, response: np.ndarray, first: pd.DataFrame) -> pd.DataFrame:
    """Return each response's notes. Those that differ between its rows are joined."""
    notes = {}
    for header in layout.notes():
        if len(first) < len(cells) and _varies(cells[header], first[header], response):
            notes[header] = _joined(stripped(cells[header]), response, len(first))
        else:
            notes[header] = stripped(first[header])
    return pd.DataFrame(notes, index=first.index, copy=False)


def _varies(column: pd.Series, first: pd.Series, response: np.ndarray) -> bool:
    return any((first.array.take(response[rows]) != column.array[rows]).any() for rows in slices(len(column)))


def _joined(column: pd.Series, response: np.ndarray, count: int) -> pd.Series:
    rows = np.flatnonzero(column != "")
    rows = rows[np.argsort(response[rows], kind="stable")]
    starts = np.searchsorted(response[rows], np.arange(count + 1))
    lists = pa.LargeListArray.from_arrays(starts, as_arrow(column).take(rows).combine_chunks())
    return from_arrow(pc.binary_join(lists, pa.scalar("; ", pa.large_string())))


def _as_json(notes: pd.DataFrame) -> pd.Series:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    parts = []
    for rows in slices(len(notes)):
        entries = pd.Series("", index=notes.index[rows], dtype="str")
        for header in notes:
            texts = notes[header].iloc[rows].astype("str")
            values = amended('"' + texts + '"', texts, texts.str.contains(_ESCAPED), encode)
            entries += (f", {encode(header)}: " + values).where(texts != "", "")
        parts.append("{" + entries.str.slice(2) + "}")
    return pd.concat(parts)


def _stated_status(cells: pd.DataFrame, layout: Layout, response: np.ndarray, count: int) -> np.ndarray:
    """Return the number of the status that the file gives each response, if any."""
    status = np.full(count, _UNSTATED, dtype=np.int8)
    for header in layout.every("item", "list"):
        status[response[picking.says_refused(cells[header])]] = _STATUS_NUMBERS["refused"]
    if column := layout.one("status"):
        stated = map_distinct(
            cells[column], lambda text: _STATUS_NUMBERS.get(read_status(text, column), _UNSTATED), np.int8
        ).to_numpy()
        status[response[stated != _UNSTATED]] = stated[stated != _UNSTATED]
    return status


def _overwrite(responses: pd.DataFrame, name: str, rows: np.ndarray, texts: Iterable[str]) -> None:
    """Put these texts in the rows of this mask."""
    if rows.any():
        codes, old = coded(responses[name])
        new = pd.Series(list(texts), dtype="str")
        codes = codes.astype(np.int64)
        codes[rows] = len(old) + np.arange(len(new))
        responses[name] = stacked([Coded(codes, pd.concat([old, new]))])


def _levels(table: Table, first: pd.DataFrame, layout: Layout, options: ImportOptions) -> pd.DataFrame:
    columns = {name: recoded(first[header], level_text) for name, header in layout.factors().items()}
    levels = pd.DataFrame(columns, index=first.index)
    given = dict(options.levels)
    origins = ((options.from_name, table.stem, "name"), (options.from_folder, table.folder, "folder"))
    for factor, level, whose in origins:
        if factor and not level:
            raise BadFileError(f'{table.name} has no {whose} to take "{factor}" from.')
        if factor:
            given[factor] = level
    for factor, level in given.items():
        name, level = fold(factor), level_text(level)
        own = sorted(set(compared_form(levels[name]).unique()) - {""}) if name in levels else []
        if len(own) > 1:
            raise BadFileError(
                f'{table.name} has its own levels of "{name}" ({quoted(own)}), which "{level}" would merge. '
                + cures.IGNORE_COLUMN
            )
        if own and own != [level_key(level)]:
            table.notices.append(
                f'{table.name}: "{name}" is "{level}", in place of the file\'s {quoted(own)}.'
            )
        levels[name] = constant(level, first.index)
    return levels


def _add_cities_of_prompts(table: Table, levels: pd.DataFrame, asked: pd.Series) -> None:
    """Make a level of each city that only a prompt names, so that different cities are never compared."""
    is_new = asked != ""
    if not is_new.any():
        return
    stated = levels["city"].astype("str") if "city" in levels else ""
    if (is_new := is_new & (stated == "")).any():
        levels["city"] = recoded(asked.where(is_new, stated), level_text)
        cities = quoted(asked[is_new].value_counts().index.tolist())
        table.notices.append(f"{table.name}: the city was taken from the prompts: {cities}.")


def _read_texts(
    responses: pd.DataFrame,
    stated: np.ndarray,
    picks: pd.DataFrame,
    layout: Layout,
    kind: str,
    aliases: Mapping[str, str],
    progress: Callable[[float], None],
) -> pd.DataFrame:
    """Settle every response's status, in place, and return the picks with those found in raw text."""
    has_picks = np.zeros(len(responses), dtype=bool)
    has_picks[picks["response"].to_numpy()] = True
    status = np.where(has_picks, _STATUS_NUMBERS["ok"], _STATUS_NUMBERS["empty"])
    if layout.one("response"):
        unread = ~has_picks & np.isin(stated, (_UNSTATED, _STATUS_NUMBERS["truncated"]))
        parsed = picking.parse_texts(responses[unread], kind, aliases, progress)
        if layout.every("item", "list"):  # the file's own columns say that there are no picks
            statuses = ["unparsed" if found.picks else found.status for found in parsed.values()]
            doubts = [Doubt.NOT_UNDERSTOOD.phrase if name == "unparsed" else "" for name in statuses]
        else:
            doubts = [found.doubt for found in parsed.values()]
            statuses = [found.status for found in parsed.values()]
            picks = picking.parsed_picks(parsed.items())
            _overwrite(responses, "picks_from", unread, ["text"] * len(parsed))
            if not layout.one("priorities"):
                listed = (json.dumps(found.priorities, ensure_ascii=False) for found in parsed.values())
                _overwrite(responses, "priorities", unread, listed)
        _overwrite(responses, "doubt", unread, doubts)
        status[unread] = [_STATUS_NUMBERS[name] for name in statuses]
    responses["status"] = pd.Categorical.from_codes(np.where(stated == _UNSTATED, status, stated), STATUSES)
    return picks


def _notice_repeated_ids(table: Table, layout: Layout) -> None:
    if ids := layout.one("response_id"):
        columns = [table.cells[header] for header in (ids, *layout.factors().values())]
        if repeats := len(table.cells) - int(first_rows(group_numbers(columns, len(table.cells))).sum()):
            table.notices.append(
                f'{table.name}: the "{ids}" of an earlier row comes again on {counted(repeats, "row")}. '
                "Each row was kept as a response of its own."
            )


def _notice_unresolved_items(table: Table, picks: pd.DataFrame, kind: Kind) -> None:
    is_listing = map_distinct(picks["fields"], is_of_listing, bool)
    others = picks["item"][~(is_listing | map_distinct(picks["item"], kind.is_resolved, bool))].astype("str")
    if len(others):
        table.notices.append(
            f"{table.name}: {counted(len(others), 'pick')} named no single {kind.item_noun}, and stayed as written: "
            f"{quoted(others.value_counts().index.tolist(), 3)}."
        )
