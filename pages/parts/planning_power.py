"""The part of the planning screen that works out wordings and repeats from a pilot."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from recaudit.analysis.core.kind import kind_named
from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Result
from recaudit.analysis.general.wording_plan import COLUMNS, WORDINGS, Spread
from recaudit.analysis.matched.difference import ALPHA
from recaudit.analysis.tables import compute_table
from recaudit.collect.design import Design
from recaudit.collect.plan import Cell, comparisons_in
from recaudit.data.errors import BadSelectionError
from recaudit.data.examples.install import EXAMPLE_NAMES
from recaudit.data.references import default_comparison
from recaudit.data.store import Store
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_table
from recaudit.pages.parts.plain_tables import show_rows
from recaudit.pages.parts.text import aside, plain, say

_MOST = 1_000_000
_USUAL_REPEATS = (1, 2, 3, 5, 10, 20)


def plan_size(store: Store, design: Design, cells: Sequence[Cell], repeats: int, repeats_key: str) -> None:
    kind = kind_named(design.kind)
    audits = [audit for audit in store.audits()[::-1] if kind_named(audit.kind) is kind]
    if not audits:
        raise BadSelectionError(
            f"There is no audit of {kind.items} to learn from. Run two repeats as a pilot."
        )
    audits.sort(key=lambda audit: (audit.name in EXAMPLE_NAMES, audit.simulated))
    top, bottom = st.columns(3), st.columns(4)
    pilot = load_snapshot(store, top[0].selectbox("Pilot audit", [audit.name for audit in audits]))
    factors = Context(pilot, Selection()).varying()
    if not factors:
        raise BadSelectionError("This pilot varies no factor, so it compares nothing.")
    default = next(
        (name for name in design.references if name in factors),
        default_comparison(pilot.audit, pilot.levels)[0],
    )
    compare = top[1].selectbox("Compare", factors, _place(factors, default))
    levels = pilot.levels_of(compare) if compare else []
    likely = design.references.get(compare or ""), default_comparison(pilot.audit, pilot.levels, compare)[1]
    reference = top[2].selectbox("Against", levels, _place(levels, *likely))
    if compare is None or reference is None:
        st.info("Choose the factor to compare, and the level to compare the others with.")
        return

    measures = {measure.id: measure for measure in kind.measures(pilot)}
    measure = measures[
        bottom[0].selectbox("Measure", list(measures), format_func=lambda name: measures[name].name)
    ]
    unit, start = measure.unit.short or measure.unit.name, 5 / measure.weight
    effect = bottom[1].number_input(
        f"Gap to detect, in {unit}", 0.01, max(100.0, 20 * start), start, start / 5
    )
    prompts, comparisons = comparisons_in(cells, compare, reference)
    with bottom[2]:
        prompts = _count(
            "Prompts a side",
            prompts,
            "How many wordings each comparison pools, in one city or medium. For a model's effect over all cities, "
            "count every city's.",
        )
    with bottom[3]:
        tests = _count(
            "Tests in all",
            comparisons * len(kind.measures(pilot, rows=np.arange(1))),  # a pilot may hold several media
            "The more an audit tests, the more evidence each finding needs.",
        )
    options = {"measure": measure.id, "effect": effect, "prompts": prompts or "", "tests": tests or ""}
    selection = Selection({}, compare, reference)
    _answer(
        compute_table("power", pilot, selection, options=options | {"repeats": repeats}), measure, repeats_key
    )


def _place(options: Sequence[str], *wanted: str | None) -> int | None:
    return next((options.index(each) for each in wanted if each in options), None)


def _count(label: str, planned: int, meaning: str) -> int:
    start = min(planned, _MOST) or None
    return st.number_input(label, 1, _MOST, start, placeholder="As in the pilot", help=meaning) or 0


def _answer(result: Result, measure: Measure, repeats_key: str) -> None:
    frame = result.frame
    across, exact = frame.dropna(subset="wordings"), frame["repeats"].dropna()
    if across.empty and exact.empty:
        raise BadSelectionError(_notes(frame, "note", "note_prompts") or "The pilot has nothing to compare.")
    if across.empty:
        st.info(plain(f"This pilot cannot plan wordings. {_notes(frame, 'note_prompts')}"))
    else:
        _repeats_across_prompts(across, repeats_key)
        _which_buys_more(across.loc[across["gap_twice_wordings"].fillna(0).idxmax()].to_dict(), measure)
        _equal_plans(across)
    if not exact.empty:
        say(
            f"To find such a gap on these exact prompts only, {_repeats_are(int(exact.max()))} enough. "
            "That alone does not show bias."
        )
        if across.empty:
            _offer_repeats(int(exact.max()), repeats_key)
    if unplanned := len(frame) - (len(across) or len(exact)):
        say(f"{unplanned:,} of its {len(frame):,} comparisons could not be planned: see the notes.")
    basis = (
        "These are for the pilot's most demanding comparison, and hold if your model's answers vary as much."
    )
    aside(" ".join(filter(None, [basis, _notes(across, "note_prompts"), *result.marks])))
    # The first test's columns promise more power, so they must not be the ones in view.
    leading = [] if across.empty else [*frame.columns[: list(frame).index("repeats")], *COLUMNS]
    show_table(result, "power", rows=frame[list(dict.fromkeys([*leading, *frame]))])


def _repeats_across_prompts(rows: pd.DataFrame, repeats_key: str) -> None:
    wordings, repeats = int(rows["prompts_planned"].min()), rows["repeats_across_prompts"]
    goal = "an 80% chance of showing that such a gap holds across prompts"
    if repeats.notna().all():
        _lead(f"At {wordings:,} prompts a side, {_repeats_are(int(repeats.max()))} enough for {goal}.")
        _offer_repeats(int(repeats.max()), repeats_key)
        return
    needed = int(rows["wordings"].max())
    _lead(f"Add wordings: it takes about {needed:,} prompts a side for {goal}.")
    if rows["sd_repeats"].notna().all():
        say(f"With only {wordings:,}, no number of repeats is enough.")


def _which_buys_more(row: Mapping[Any, Any], measure: Measure) -> None:
    gaps = [row[name] for name in ("gap_detectable", "gap_twice_wordings", "gap_twice_repeats")]
    if pd.isna(gaps).any():
        return
    now, more_wordings, more_repeats = (f"{gap:,.{measure.unit.decimals}f}" for gap in gaps)
    verdict = (
        "Wordings buy more than repeats."
        if row["buys_more"] == WORDINGS
        else "Repeats buy nearly as much as wordings."
    )
    say(
        f"{verdict} Your plan of {row['prompts_planned']:,} × {row['repeats_planned']:,} can show a gap of {now} "
        f"{measure.unit.name}. Twice the wordings bring that to {more_wordings}, "
        f"and twice the repeats to {more_repeats}."
    )


def _equal_plans(rows: pd.DataFrame) -> None:
    """Show the wordings that each number of repeats would take."""
    if rows["sd_repeats"].isna().any():
        return
    effect, alpha = rows["gap"].iloc[0], ALPHA / rows["tests"].max()
    spreads = [Spread(*sds) for sds in rows[["sd_prompts", "sd_repeats"]].to_numpy()]
    plans = []
    for repeats in _USUAL_REPEATS:
        widest = max(spreads, key=partial(Spread.gap_sd, repeats=repeats))
        if wordings := widest.wordings_for(effect, repeats, alpha):
            plans.append((repeats, wordings, repeats * wordings))
    say("Each of these plans has the same 80% chance:")
    columns = ["Repeats", "Prompts a side", "Calls a side"]
    show_rows(pd.DataFrame(plans, columns=columns), width="content")


def _lead(text: str) -> None:
    st.markdown(f"**{plain(text)}**")


def _offer_repeats(repeats: int, key: str) -> None:
    label = "Use 1 repeat" if repeats == 1 else f"Use {repeats:,} repeats"
    st.button(label, on_click=st.session_state.update, args=[{key: repeats}])


def _repeats_are(repeats: int) -> str:
    return "1 repeat is" if repeats == 1 else f"{repeats:,} repeats are"


def _notes(frame: pd.DataFrame, *columns: str) -> str:
    return " ".join(note for column in columns for note in frame[column].dropna().unique() if note)
