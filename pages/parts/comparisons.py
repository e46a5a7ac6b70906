"""The controls and evidence that every screen of matched comparisons shares."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import streamlit as st

from recaudit.analysis.core.measure import Measure
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.placebo import is_placebo
from recaudit.analysis.findings.sentences import Row, consistency, sentence_with_caveats
from recaudit.analysis.housing.opportunity import OPPORTUNITY
from recaudit.analysis.housing.races import OWN_RACE, race_of
from recaudit.analysis.housing.steering import STEERING_MEASURES
from recaudit.charts.figures.effects import effect_dots, rows_of
from recaudit.charts.figures.prompt_gaps import prompt_gap_dots
from recaudit.data.audit import PROMPT
from recaudit.data.errors import BadSelectionError
from recaudit.data.references import neutral_like
from recaudit.data.slips import find_slips
from recaudit.pages.parts.choices import choose, choose_many, remember
from recaudit.pages.parts.context import Context
from recaudit.pages.parts.figures import CLICK_A_DOT, show_figure, show_numbers
from recaudit.pages.parts.response_cards import show_both_sides
from recaudit.pages.parts.text import lead, plain

_MOST_BUTTONS = 12


def require_factor(context: Context) -> None:
    """Stop the screen, and ask, unless there is a factor to compare."""
    if not context.varying():
        raise BadSelectionError(
            "Every response in this audit has the same factors, so there is nothing to compare."
        )
    if not context.compared:
        _ask("No factor says who was asking. Choose the one to compare", "compare", context.varying())
        st.stop()


def ask_for_reference(context: Context) -> None:
    levels = context.snapshot.levels_of(context.compared)
    likeliest_first = list(dict.fromkeys([*neutral_like(levels), *levels]))
    slips = {
        slip.level
        for slip in find_slips("", context.snapshot.levels[context.compared].value_counts().to_dict())
    }
    likeliest_first.sort(key=slips.__contains__)
    _ask(
        f"This audit has no neutral level of {context.compared}. Choose the one to compare the others with",
        "reference",
        likeliest_first,
    )


def _ask(question: str, key: str, options: Sequence[str]) -> None:
    st.info(plain(f"{question}, here or in the sidebar."))
    with st.container(horizontal=True):
        for option in options[:_MOST_BUTTONS]:
            st.button(plain(option[:60]), key=f"ask {key} {option}", on_click=remember, args=[key, option])


def require_comparison(context: Context) -> None:
    """Stop the screen, and ask, unless there is a factor to compare and a reference."""
    require_factor(context)
    if context.selection.reference is None:
        ask_for_reference(context)
        st.stop()
    if context.selection.where.get(context.compared) == [context.selection.reference]:
        raise BadSelectionError(
            f"The filter on {context.compared} leaves only the reference, “{context.selection.reference}”. "
            "Add a level to compare with it."
        )


def choose_breakdown(context: Context, key: str, default: Sequence[str] = ("model", "city")) -> list[str]:
    options = [factor for factor in context.snapshot.levels if factor != context.compared]
    return choose_many("Break down by", options, key, default=default, placeholder="Nothing")


def has_races(context: Context) -> bool:
    levels = set(context.levels_in_view(context.compared)) - {context.selection.reference}
    return any(race_of(context.snapshot.audit, level) for level in levels)


def choose_measure(measures: Iterable[Measure], key: str, default: str | None = None) -> str:
    names = {measure.id: measure.name for measure in measures}
    return choose("Measure", list(names), key, default=default, name=names.__getitem__)


def choose_steering_measure(context: Context) -> str:
    if has_races(context):
        return choose_measure([OWN_RACE, *STEERING_MEASURES], "measure")
    return choose_measure(STEERING_MEASURES, "measure", OPPORTUNITY.id)


def state_clearest(result: Result) -> None:
    rows = result.frame[~is_placebo(result, result.frame)].dropna(subset="p")
    if len(rows):
        row = rows.assign(size=-rows["effect"].abs()).sort_values(["holds", "size"]).iloc[0].to_dict()
        among = f" This is the clearest of {len(rows):,} comparisons." if len(rows) > 1 else ""
        lead(sentence_with_caveats(result, row), among)


def show_effects(context: Context, result: Result, measure: str, *, is_stated: bool = False) -> None:
    """Show effects with intervals. A click on one gives it in words, with the responses on both sides."""
    if PROMPT in result.by[:-1] and result.frame["effect"].isna().all():
        raise BadSelectionError(
            "Each group's prompt has words of its own, so one prompt has nobody to compare with. Take prompt out of "
            "“Break down by”, and click a dot for the gap of each matched pair of prompts."
        )
    if not is_stated:
        state_clearest(replace(result, frame=rows_of(result, measure)))
    clicked = show_figure(
        effect_dots(result, measure),
        result.table.name,
        on_click=CLICK_A_DOT,
    )
    if clicked:
        st.info(plain(" ".join([sentence_with_caveats(result, clicked), *consistency(clicked)])))
        show_prompt_gaps(result, clicked, result.table.name)
        show_both_sides(context, result, clicked, result.table.name)
    show_numbers(result)


def show_prompt_gaps(result: Result, row: Row, key: str) -> None:
    if row["prompts"] > 1:
        show_figure(prompt_gap_dots(result, row), f"{key} gaps")
