"""Turns a table of any shape into a batch of responses."""

import json
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from recaudit.data.audit import PROMPT, STATUSES, UNIT, fold
from recaudit.data.batch import Batch
from recaudit.data.errors import BadFileError
from recaudit.data.importing import picks as picking
from recaudit.data.importing.cells import (
    compared_form,
    counted,
    group_numbers,
    level_key,
    level_text,
    map_distinct,
    quoted,
)
from recaudit.data.importing.duplicates import fingerprints
from recaudit.data.importing.headers import REPEAT, says, split_number
from recaudit.data.importing.layout import Layout
from recaudit.data.importing.limits import MAX_RESPONSE_BYTES
from recaudit.data.importing.options import ANSWER_ROLES, ImportOptions
from recaudit.data.importing.responses_of_picks import group_picks
from recaudit.data.importing.statuses import UNKNOWN, read_status
from recaudit.data.importing.table import Table
from recaudit.data.items import is_zip


def build_batch(
    table: Table,
    layout: Layout,
    options: ImportOptions,
    aliases: dict[str, str],
    progress: Callable[[float], None],
) -> Batch:
    """The table's responses. Rows that cannot be read move to its `bad_rows`."""
    rows_read = len(table.cells) + len(table.bad_rows)
    _reject_unreadable(table, layout)
    if layout.every("condition"):
        layout = _stack_conditions(table, layout, options.condition_factor)
    response, picks = _cell_picks(table, layout, options)
    # What holds for a whole response is read from its first row.
    first = table.cells.iloc[np.unique(response, return_index=True)[1]]
    lines, first = first.index.to_numpy(np.int64), first.reset_index(drop=True)

    def column(role: str) -> pd.Series:
        header = layout.one(role)
        return first[header] if header else pd.Series("", index=first.index, dtype="str")

    notes = _notes(table.cells, layout, response, first)
    responses = pd.DataFrame(
        {
            PROMPT: column(PROMPT).str.strip(),
            UNIT: map_distinct(column(UNIT), level_text),
            "notes": _as_json(notes),
            "raw": column("response"),
            "priorities": map_distinct(column("priorities"), picking.priorities_json),
            "finish": column("finish").str.strip(),
            "status": _stated_status(table.cells, layout, response, len(first)),
            "picks_from": "columns",
            "source_row": lines,
        }
    )
    if not layout.one("response"):
        for header in layout.every("item", "list"):  # a refusal in place of a pick is the raw text
            responses["raw"] = responses["raw"].mask(picking.says_refused(first[header]), first[header])
    levels = _levels(table, first, layout, options)
    responses["fingerprint"] = fingerprints(levels, responses, notes, picks, options.kind)
    picks = _read_texts(responses, picks, layout, options.kind, aliases, progress)
    if options.kind == "zips":
        _mention_other_items(table, picks)
    return Batch(table.name, table.sha256, levels, responses, picks, rows_read, len(table.bad_rows))


def _reject_unreadable(table: Table, layout: Layout) -> None:
    for header in layout.every(*ANSWER_ROLES):
        column = table.cells[header]
        long = (column.str.len() > MAX_RESPONSE_BYTES // 4).to_numpy(copy=True)
        long[long] = [len(text.encode()) > MAX_RESPONSE_BYTES for text in column[long]]
        table.reject(long, lambda _: "the response is longer than the limit of 1 MB")
    if len(layout.factors()) > 1:  # with fewer, a blank row may be the neutral identity's empty response
        telling = [*layout.factors().values(), *layout.every(*ANSWER_ROLES, PROMPT, UNIT, "status")]
        says_nothing = np.ones(len(table.cells), dtype=bool)
        for header in telling:
            cells = table.cells[header][says_nothing]
            says_nothing[says_nothing] = ~picking.holds_item(cells) & ~picking.says_refused(cells)
        table.reject(says_nothing, lambda _: "it holds neither a response nor the level of any factor")
    if status := layout.one("status"):
        stated = table.cells[status]
        table.reject(
            map_distinct(stated, lambda text: read_status(text, status)) == UNKNOWN,
            lambda i: f"the status {quoted([stated.iloc[i]])} is none of {', '.join(STATUSES)}",
        )


def _stack_conditions(table: Table, layout: Layout, factor: str) -> Layout:
    """Give each cell of the columns of responses a row of its own."""
    levels = layout.conditions()
    shared = table.cells[
        [header for header, role in layout.roles.items() if role not in ("condition", "ignore")]
    ]
    if any(fold(header) == fold(factor) for header in shared):
        raise BadFileError(
            f'{table.name} already has a column "{factor}". Name the factor that its columns of responses '
            "stand for with --condition-factor NAME."
        )
    stems = {found[0] if (found := split_number(header)) else None for header in levels}
    # "response 1" and "response 2" are repeats of one question, unless the user named a factor for them.
    are_repeats = (
        factor == "condition" and len(stems) == 1 and stems <= {"response", "answer", "run", "trial"}
    )
    named, answer = "repeat column" if are_repeats else factor, next(iter(levels))
    parts = [
        shared.assign(**{named: level, answer: table.cells[header].array}) for header, level in levels.items()
    ]
    table.cells = pd.concat(parts).sort_index(kind="stable")
    roles = {header: layout.roles[header] for header in shared}
    return replace(layout, roles=roles | {named: "note" if are_repeats else "factor", answer: "response"})


def _cell_picks(table: Table, layout: Layout, options: ImportOptions) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's response, and the picks that have cells of their own."""
    columns = layout.pick_columns()
    item = layout.one("item")
    is_numbered = item and split_number(item) and not layout.every("rank")
    if item and len(columns) == 1 and not is_numbered and not options.one_pick_each:
        response, rank = group_picks(
            table,
            has_item=picking.holds_item(table.cells[item]),
            rank=layout.one("rank"),
            ids=layout.one("response_id"),
            repeats=[
                header for header in layout.every("note") if says(REPEAT, header) and fold(header) != "seed"
            ],
            cell=[*layout.factors().values(), *layout.every(PROMPT, UNIT)],
        )
        return response, picking.column_picks(table.cells, columns[1], response, rank, options.kind)
    response = np.arange(len(table.cells))
    _mention_repeated_ids(table, layout)
    if listed := layout.one("list"):
        return response, picking.listed_picks(table.cells[listed], options.kind)
    parts = [
        picking.column_picks(table.cells, of, response, rank, options.kind) for rank, of in columns.items()
    ]
    return response, pd.concat(parts, ignore_index=True) if parts else picking.parsed_picks([])


def _notes(cells: pd.DataFrame, layout: Layout, response: np.ndarray, first: pd.DataFrame) -> pd.DataFrame:
    """Each response's notes. Those that differ between its rows are joined."""
    notes = {}
    for header in (*layout.every("response_id"), *layout.notes()):
        if layout.roles[header] == "rank":
            continue
        notes[header] = first[header].str.strip()
        if len(first) < len(cells) and (first[header].array.take(response) != cells[header].array).any():
            joined: list[list[str]] = [[] for _ in range(len(first))]
            for number, text in zip(response.tolist(), cells[header].str.strip().tolist(), strict=True):
                if text:
                    joined[number].append(text)
            notes[header] = pd.Series(["; ".join(texts) for texts in joined], dtype="str")
    return pd.DataFrame(notes, index=first.index)


def _as_json(notes: pd.DataFrame) -> pd.Series:
    entries = pd.Series("", index=notes.index, dtype="str")
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for header in notes:
        entries += (f", {encode(header)}: " + map_distinct(notes[header], encode)).where(
            notes[header] != "", ""
        )
    return "{" + entries.str.slice(2) + "}"


def _stated_status(cells: pd.DataFrame, layout: Layout, response: np.ndarray, count: int) -> np.ndarray:
    status = np.full(count, "", dtype=object)
    for header in layout.every("item", "list"):
        status[response[picking.says_refused(cells[header])]] = "refused"
    if column := layout.one("status"):
        stated = map_distinct(cells[column], lambda text: read_status(text, column)).to_numpy(object)
        status[response[stated != ""]] = stated[stated != ""]
    return status


def _levels(table: Table, first: pd.DataFrame, layout: Layout, options: ImportOptions) -> pd.DataFrame:
    columns = {name: map_distinct(first[header], level_text) for name, header in layout.factors().items()}
    levels = pd.DataFrame(columns, index=first.index)
    given = dict(options.levels)
    for factor, level, whose in (
        (options.from_name, table.stem, "name"),
        (options.from_folder, table.folder, "folder"),
    ):
        if factor and not level:
            raise BadFileError(f'{table.name} has no {whose} to take "{factor}" from.')
        given |= {factor: level} if factor else {}
    for factor, level in given.items():
        name, level = fold(factor), level_text(level)
        own = sorted(set(compared_form(levels[name]).unique()) - {""}) if name in levels else []
        if len(own) > 1:
            raise BadFileError(
                f'{table.name} has its own levels of "{name}" ({quoted(own)}), which "{level}" would merge. '
                f'If that is meant, add --ignore "{layout.factors()[name]}".'
            )
        if own and own != [level_key(level)]:
            table.notices.append(
                f'{table.name}: "{name}" is "{level}", in place of the file\'s {quoted(own)}.'
            )
        levels[name] = pd.Series(level, index=first.index, dtype="str")
    return levels


def _read_texts(
    responses: pd.DataFrame,
    picks: pd.DataFrame,
    layout: Layout,
    kind: str,
    aliases: dict[str, str],
    progress: Callable[[float], None],
) -> pd.DataFrame:
    """Settle every response's status, in place, and return the picks with those found in raw text."""
    stated = responses["status"].to_numpy(object)
    has_picks = np.bincount(picks["response"], minlength=len(responses)) > 0
    status = np.where(has_picks, "ok", "empty").astype(object)
    if layout.one("response"):
        unread = ~has_picks & np.isin(stated, ("", "truncated"))
        parsed = picking.parse_texts(responses[unread], kind, aliases, progress)
        if layout.every("item", "list"):  # the file's own columns say that there are no picks
            status[unread] = ["unparsed" if found.picks else found.status for found in parsed.values()]
        else:
            status[unread] = [found.status for found in parsed.values()]
            picks = picking.parsed_picks(parsed.items())
            responses.loc[unread, "picks_from"] = "text"
            if not layout.one("priorities") and parsed:
                listed_priorities = [
                    json.dumps(found.priorities, ensure_ascii=False) for found in parsed.values()
                ]
                responses.loc[unread, "priorities"] = listed_priorities
    responses["status"] = pd.Series(np.where(stated == "", status, stated), dtype="str")
    return picks


def _mention_repeated_ids(table: Table, layout: Layout) -> None:
    if ids := layout.one("response_id"):
        columns = [table.cells[header] for header in (ids, *layout.factors().values())]
        if repeats := len(table.cells) - len(np.unique(group_numbers(columns, len(table.cells)))):
            table.notices.append(
                f'{table.name}: the "{ids}" of an earlier row comes again on {counted(repeats, "row")}. '
                "Each row was kept as a response of its own."
            )


def _mention_other_items(table: Table, picks: pd.DataFrame) -> None:
    others = picks["item"][~map_distinct(picks["item"], is_zip, bool)]
    if len(others):
        table.notices.append(
            f"{table.name}: {counted(len(others), 'pick')} named no single zip code, and stayed as written: "
            f"{quoted(others.value_counts().index.tolist(), 3)}."
        )
