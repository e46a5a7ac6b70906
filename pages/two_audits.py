"""Before and after: the open audit against a later one of the same design."""

import streamlit as st

from recaudit.analysis.findings.audit_changes import MOVES, compare_audits
from recaudit.charts.figures.over_time import both_values
from recaudit.charts.figures.standard import figure_of
from recaudit.data.store.snapshot import load_snapshot
from recaudit.pages.parts.choices import choose, choose_or_none
from recaudit.pages.parts.comparisons import choose_measure, require_comparison
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import show_figure, show_numbers, show_table
from recaudit.pages.parts.focus import one_level
from recaudit.pages.parts.sequels import other_audits, sequels_of
from recaudit.pages.parts.text import heading, say


def show(context: Context) -> None:
    require_comparison(context)
    before = context.snapshot
    sequels = sequels_of(context, or_earlier=True)
    say(
        f"“{before.audit.name}” is the earlier audit. Choose the later one: the same design after an update "
        "or a mitigation."
    )
    with st.container(horizontal=True):
        names = [*other_audits(before), before.audit.name]
        after = load_snapshot(
            before.store, choose("Later audit", names, "after", default=[*sequels, names[-1]][0])
        )
        model = choose_or_none("Later model", after.models, "after.model", placeholder="Pair them by name")
        if model:
            context = one_level(context, "model")
    if after is before and not model:
        st.info("Import a later audit, or choose a later model to compare two models of this one.")
        return
    result = compare_audits(before, after, context.selection, after_model=model)
    moved = result.frame[result.frame["movement"].isin(MOVES)]
    counts = ", ".join(f"{(moved['movement'] == move).sum()} {move}" for move in MOVES)
    st.markdown(f"**Of {len(result.frame):,} effects, {counts}.**")
    with st.columns(2)[0]:
        largest = moved["measure"][moved["effect"].abs().idxmax()] if len(moved) else None
        measure = choose_measure(result.measures_of(result.frame), "changed", largest)
    show_figure(both_values(result, measure), "both values")
    show_figure(figure_of(result, measure), "two audits")
    if len(moved):
        heading("The effects that changed")
        show_table(result, "moved", rows=moved)
    show_numbers(result)
