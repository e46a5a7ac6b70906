"""The named tables. Screens, the command line and the Python API all read results from here."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.core.kind import kind_named, kind_of
from recaudit.analysis.core.method import COUNTING, POOLED_AND_TESTERS, Method
from recaudit.analysis.core.sampling import sampling_mark, with_repeats_sampled
from recaudit.analysis.core.selection import Selection, find_factor, listed, resolve, selected
from recaudit.analysis.core.table import SIMULATED, Option, Result, Table
from recaudit.analysis.core.view import GROUP, View
from recaudit.analysis.matched.across_prompts import PROMPTS_DIFFER
from recaudit.data.errors import BadSelectionError
from recaudit.data.kinds import KINDS
from recaudit.data.store.snapshot import Snapshot


def all_tables() -> dict[str, Table]:
    """Return every kind's tables by name."""
    return {table.name: table for name in KINDS for table in kind_named(name).tables}


def methods_of(tables: Iterable[Table]) -> list[Method]:
    """Return the paragraphs that explain these tables, each once."""
    methods = {COUNTING}
    for table in tables:
        methods.update(table.methods, [POOLED_AND_TESTERS] if table.headline else [])
    return sorted(methods, key=lambda method: (method.place, method.title))


def compute_table(
    name: str,
    snapshot: Snapshot,
    selection: Selection | None = None,
    *,
    by: Sequence[str] | None = None,
    options: Mapping[str, Any] | None = None,
) -> Result:
    """Compute a named table. Filters on its breakdown only hide rows, so they change no figure and no q."""
    table = _find_table(name, snapshot)
    named = selection is not None and selection.compare is not None
    selection = resolve(selection or Selection(), snapshot)
    if table.without_reference and not named and selection.reference is None:
        table = _find_table(table.without_reference, snapshot)
    chosen = _checked_options(table, options or {})
    breakdown = _breakdown(table, snapshot, selection, by, chosen)
    named_by = breakdown[:-1] if table.across_levels else breakdown
    only_selects = table.lists_responses or chosen.get("among_shown")
    hiding = {} if only_selects else {f: v for f, v in selection.where.items() if f in named_by}
    selecting = {factor: levels for factor, levels in selection.where.items() if factor not in hiding}
    # Tests are corrected per model, so models that are hidden need not be computed.
    if "model" in hiding and selection.compare != "model":
        selecting["model"] = hiding["model"]
    compare = (selection.compare or "") if table.compares != "nothing" else ""
    reference = (selection.reference or "") if table.compares == "reference" else ""

    if reference and compare in selecting:
        selecting[compare] = [*selecting[compare], reference]

    used = snapshot if chosen.pop("every_response", True) else with_repeats_sampled(snapshot)

    def compute() -> tuple[pd.DataFrame, np.ndarray | slice]:
        view = View(used, np.flatnonzero(selected(used, selecting)), breakdown, compare, reference)
        if not len(view.rows):
            columns = [*(table.column_of(factor) for factor in named_by), *table.columns]
            return pd.DataFrame(columns=columns), view.rows
        frame = _labelled(table, table.compute(view, **chosen), view, named_by)
        return frame, table.rests_on(view, **chosen) if table.rests_on else np.s_[:]

    frame, rows = used.cached(repr((table.name, selecting, breakdown, compare, reference, chosen)), compute)
    for factor, levels in hiding.items():
        frame = frame[frame[table.column_of(factor)].isin(levels)]
    counted = dict(selection.where)
    if reference and compare in counted:
        counted[compare] = [*counted[compare], reference]
    marks = [SIMULATED] if snapshot.audit.simulated else []
    marks += sampling_mark(snapshot, used) + table.marks(snapshot)
    if "holds" in table.columns and (frame["holds"] == PROMPTS_DIFFER).any():
        marks.append(
            "The prompts differ: some groups were asked different questions, which may explain a gap."
        )
    responses = int(np.count_nonzero(selected(used, counted, among=rows)))
    return Result(
        table, frame.reset_index(drop=True), snapshot, selection, chosen, named_by, responses, tuple(marks)
    )


def spelled_table_name(name: str) -> str:
    return name.lower().replace("_", "-")


def _find_table(name: str, snapshot: Snapshot) -> Table:
    kind = kind_of(snapshot)
    table = kind.table(spelled_table_name(name))
    if table is None:
        fitting = ", ".join(each.name for each in kind.tables)
        raise BadSelectionError(f'An audit of {kind.items} has no table "{name}". Its tables are: {fitting}.')
    return table


def _breakdown(
    table: Table, snapshot: Snapshot, selection: Selection, by: Sequence[str] | None, options: dict[str, Any]
) -> tuple[str, ...]:
    factors = [find_factor(snapshot, name) for name in by or ()]
    if table.own_rows:
        return ()
    if table.lists_responses:
        return tuple(snapshot.levels.columns)
    if by is None:
        factors = [name for name in table.default_by if name in snapshot.levels]
    if "across" in options:
        options["across"] = find_factor(snapshot, options["across"])
        factors.append(options["across"])
    if table.compares != "nothing":
        compare = _compared_factor(table, snapshot, selection)
        factors = [*(name for name in factors if name != compare), compare]
    return tuple(dict.fromkeys(factors))


def _compared_factor(table: Table, snapshot: Snapshot, selection: Selection) -> str:
    if selection.compare is None:
        raise BadSelectionError(
            f"This audit has no identity, so choose the factor to compare: {listed(snapshot.levels)}."
        )
    if table.compares == "reference" and selection.reference is None:
        raise BadSelectionError(
            f'{selection.compare} has no level "neutral", so choose the reference to compare with: '
            f"{listed(snapshot.levels_of(selection.compare))}."
        )
    return selection.compare


def _checked_options(table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
    for name in given.keys() - table.options.keys():
        known = listed(list(table.options))
        raise BadSelectionError(f'The table {table.name} has no option "{name}". Its options are: {known}.')
    return {name: _value(name, each, given.get(name, each.default)) for name, each in table.options.items()}


def _value(name: str, option: Option, given: Any) -> Any:
    text = str(given).strip()
    if isinstance(option.default, bool):
        if text.lower() not in ("true", "false"):
            raise BadSelectionError(f'The option {name} is true or false, not "{text}".')
        return text.lower() == "true"
    if isinstance(option.default, int):
        if not text.isdecimal() or int(text) < 1:
            raise BadSelectionError(f'The option {name} is a whole number from 1, not "{text}".')
        return int(text)
    if option.choices and text not in option.choices:
        raise BadSelectionError(f'The option {name} is one of {listed(option.choices)}, not "{text}".')
    return text


def _labelled(table: Table, frame: pd.DataFrame, view: View, by: Sequence[str]) -> pd.DataFrame:
    """Return the table's columns, after those that name each row's group."""
    if frame.empty:
        frame = frame.reindex(columns=[GROUP, *table.columns])
    own = frame[list(table.columns)].reset_index(drop=True)  # a column that was not computed is a fault
    if "note" in own:
        own["note"] = own["note"].where(own["note"] != "")
    if not by:
        return own
    groups = frame[GROUP].to_numpy(dtype=np.int64)
    labels = {table.column_of(factor): view.level_of_groups(factor)[groups] for factor in by}
    return pd.concat([pd.DataFrame(labels, dtype="str"), own], axis=1)
